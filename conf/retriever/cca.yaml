_target_: tagimp.retrieval.cca.Cca
dimension: 128
power: 4
# Multiples of each view's mean variance. The best pair is chosen on a validation split.
image_ridges: [0.01, 0.1, 0.3, 1, 3, 10]
tag_ridges: [0.01, 0.3, 3]
tuned_for: null  # the mean of the tasks; or one of i2i, t2i, i2t
