# The data's own tags; but where they come from boxes, and so are true, as `simulated`.
_target_: tagimp.experiments.stages.concepts_tags.AutomaticTags
captions: 1
wrong_share: 0.5
