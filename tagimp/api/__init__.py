"""What Python users call: a loaded model and a photo index."""
