# @package _global_
# The paper's parts, or the nearest that have public weights. It joins ImageNet's VGG16 with a
# Places one: give that with backbone.places=FILE.
defaults:
  - override /backbone: vgg16
  - override /parser: benepar
  - override /detector: faster_rcnn
  - override /predictor: ssvm
  - override /retriever: cca
  - override /mir: pcti
  - override /protocol: paper

backbone:
  places_architecture: vgg16

notice: Without backbone.places=FILE, experiment=paper uses ImageNet's VGG16 alone.
