"""The cache, the saved model's format and atomic writes. Imports no torch."""
