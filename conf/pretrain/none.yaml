# The captioner pre-trains on the collection at `data`, if given, and then fine-tunes on the run's.
data: null
format: coco  # or table, voc, karpathy, folder
reader: {_target_: "tagimp.data.${..format}.read_${..format}", _partial_: true}
small_set: null  # train, or fine-tune, on only so many of the training photos
on_the_rest: false  # and pre-train on the others
