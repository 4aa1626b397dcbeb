"""One `Collection` type, a reader for each format, and splits."""
