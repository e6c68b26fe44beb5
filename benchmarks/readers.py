"""Bytes to a plan, in each format."""

from functools import partial
from random import Random

from benchmarks import outline_plans, table_plans, tool_plans
from benchmarks.timing import Rows, fastest
from workgraph.formats import read_bytes


def run(quick: bool) -> Rows:
    rows = []
    outlines = {name: partial(generate, Random(1)) for name, generate in outline_plans.GENERATORS.items()}
    for name, generate in {**table_plans.GENERATORS, **outlines, **tool_plans.GENERATORS}.items():
        times = []
        for size in (1000,) if quick else (1000, 10_000):
            files = {file: data if isinstance(data, bytes) else data.encode() for file, data in generate(size).items()}
            times.append(f"{fastest(read_bytes, files, times=2):.2f} s")
        rows.append((name, ", ".join(times)))
    return rows
