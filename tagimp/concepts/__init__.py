"""Concepts learned from noisy tags, and their boxes (the second paper, section 2)."""
