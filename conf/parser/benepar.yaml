_target_: tagimp.language.parsers.BeneparParser
model: benepar_en3  # a name or a folder
