"""Speed beside the fastest peer. `python -m benchmarks DATA` runs them all."""
