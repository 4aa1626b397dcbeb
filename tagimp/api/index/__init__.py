"""An index of one's photos: building it, and searching it."""
