"""Measure, predict and search by how much each tag matters to a photo."""
