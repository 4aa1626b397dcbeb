"""Search by tags or by image, in a space learned from importance."""
