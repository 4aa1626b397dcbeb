defaults:
  - csv

wandb:
  _target_: pytorch_lightning.loggers.WandbLogger
  save_dir: ${hydra:runtime.output_dir}
  project: tagimp
  offline: true  # false uploads as the run goes, and needs `wandb login`
