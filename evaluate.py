"""Evaluate a task: `python evaluate.py task=t2i`. `conf/` holds the options."""

from tagimp.experiments.main import evaluate

if __name__ == "__main__":
    evaluate()
