# What the first caption names, and as many false tags again.
_target_: tagimp.experiments.stages.concepts_tags.CaptionTags
captions: 1
wrong_share: 0.5
