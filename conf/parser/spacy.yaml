_target_: tagimp.language.parsers.SpacyParser
