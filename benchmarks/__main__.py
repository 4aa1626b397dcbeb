"""Print each ratio, and exit non-zero if one misses its target."""

import argparse
import os
import pkgutil
from importlib import import_module
from pathlib import Path

for pool in ("OMP", "MKL", "OPENBLAS", "NUMBA"):
    os.environ[f"{pool}_NUM_THREADS"] = "1"  # both sides get one core

modules = pkgutil.iter_modules([str(Path(__file__).parent)])
names = sorted({module.name for module in modules} - {"__main__", "comparison"})
parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("data", type=Path, help="a folder with coco-photos/ and coco-annotations/")
parser.add_argument("--only", nargs="+", choices=names, default=names)
arguments = parser.parse_args()

missed = 0
for name in arguments.only:
    for result in import_module(f"benchmarks.{name}").run(arguments.data):
        short = result.ratio < result.target
        missed += short
        print(
            f"{result.job}: {result.ours_seconds:.3g} s;"
            f" {result.peer}: {result.peer_seconds:.3g} s;"
            f" {result.ratio:.2f}× (target {result.target:.3g}×){' MISSED' * short}",
            flush=True,
        )
raise SystemExit(1 if missed else 0)
