"""Hydra entry points, DataModules, the stage runner, evaluation and reports."""
