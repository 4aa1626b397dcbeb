"""Quality measures: a pure function under each torchmetrics class."""
