"""Train a stage: `python train.py stage=predictor`. `conf/` holds the options."""

from tagimp.experiments.main import train

if __name__ == "__main__":
    train()
