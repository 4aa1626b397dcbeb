# What any caption names.
_target_: tagimp.experiments.stages.concepts_tags.CaptionTags
captions: null
wrong_share: 0
