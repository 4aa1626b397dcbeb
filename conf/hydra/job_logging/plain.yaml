version: 1
formatters:
  plain: {format: "%(message)s"}
  dated: {format: "%(asctime)s %(name)s %(message)s"}
handlers:
  console: {class: logging.StreamHandler, formatter: plain, stream: "ext://sys.stderr"}
  file:
    class: logging.FileHandler
    formatter: dated
    encoding: utf-8
    filename: ${hydra.runtime.output_dir}/run.log
root: {level: WARNING, handlers: [console, file]}
loggers:
  tagimp: {level: INFO}
disable_existing_loggers: false
