"""`python -m benchmarks [--quick] [NAME …]` prints the figures of docs/performance.md, as Markdown tables."""

import argparse
from importlib import import_module

NAMES = (
    "command",
    "graphs",
    "paths",
    "schedules",
    "readers",
    "updates",
    "repository",
    "verify",
    "agents",
    "page",
    "reviews",
    "hard_input",
)

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(NAMES))
parser.add_argument("--quick", action="store_true", help="smaller inputs")
options = parser.parse_args()
for name in options.names or NAMES:
    rows = import_module(f"benchmarks.{name}").run(options.quick)
    print(
        f"### {name}\n\n| Measure | Figure |\n|---|---|", *(f"| {a} | {b} |" for a, b in rows), "", sep="\n", flush=True
    )
