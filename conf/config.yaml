# Shared by train.py and evaluate.py. Each folder here is a group of options: `predictor=berg`.
defaults:
  - _self_
  - stage: retrieval
  - task: t2i
  - protocol: paper
  - backbone: siglip
  - parser: spacy
  - scenes: none
  - detector: true_boxes
  - predictor: ssvm
  - mir: tip
  - retriever: cca
  - captioner: guided
  - pretrain: none
  - rerank: none
  - comparison: none
  - noisy_tags: auto
  - positives: hierse
  - negatives: bootstrap
  - localizer: patches
  - logger: wandb
  - data: demo
  - experiment: null
  - override hydra/job_logging: plain
  - override hydra/hydra_logging: plain

seed: 0
out: outputs/${now:%Y-%m-%d}/${now:%H-%M-%S-%f}

# What the tags mean, where the automatic choice is wrong:
# +vocabulary.senses.mouse=mouse.n.04  '+vocabulary.aliases.couch=[settee,divan]'
vocabulary:
  senses: {}
  aliases: {}

concepts:
  names: null  # words or WordNet senses, [dog,basin.n.01]; by default, every tag
  sources: []  # more folders or tables of tagged photos: each trains a model, and all are averaged
  imagenet: null  # HierSE's and the regions' timm network: the backbone if it suits, or ResNet-50
  words: sentence-transformers/all-MiniLM-L6-v2  # HierSE's word vectors

# Lightning's Trainer. Others of its arguments take a plus: +trainer.gradient_clip_val=1
trainer:
  accelerator: auto
  devices: 1
  precision: 32-true
  max_epochs: null  # each learner's own

# The least time between the checkpoints that an interrupted run resumes from.
checkpoint_seconds: 30

hydra:
  run:
    dir: ${out}
  sweep:
    dir: ${out}
  job:
    chdir: false
    name: tagimp
  callbacks:
    sweep_report:
      _target_: tagimp.experiments.reporting.sweep.SweepReport
