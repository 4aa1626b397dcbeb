"""Measuring tag importance from captions, and predicting it without them."""
