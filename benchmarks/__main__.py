"""Every measurement of speed, on simulated cases from a fresh seed. It prints the tables of docs/speed.md."""

import secrets
import subprocess
import sys
from argparse import ArgumentParser
from importlib import import_module

PARTS = ("features", "wide", "load", "predicting", "importing", "learning", "intervals")

parser = ArgumentParser("python -m benchmarks", description=__doc__)
parser.add_argument("part", nargs="?", choices=PARTS, help="default: all of them")
parser.add_argument("--seed", type=int, default=10_000 + secrets.randbelow(90_000))
options = parser.parse_args()
if options.part:
    print(f"\n## {options.part.capitalize()}, from seed {options.seed}\n", flush=True)
    import_module(f"benchmarks.{options.part}").main(options.seed)
else:
    for part in PARTS:  # each in a process and an installation of its own
        subprocess.run([sys.executable, "-m", "benchmarks", part, "--seed", str(options.seed)], check=True)
