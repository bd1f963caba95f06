"""The time that looking up source lines takes, for one large C++ file on opencl.hpp.

It is at most the time to record the program. A stripped copy shows how much of that is the rest."""

import pathlib
import statistics
import sys
import tempfile
import time

sys.path.append(str(pathlib.Path(__file__).resolve().parents[1] / "recorder"))

import many_functions
from harness import clgantt, run, value

FUNCTIONS = 1000
ROUNDS = 5


def seconds_to_record(program, trace):
    begin = time.perf_counter()
    clgantt("record", "-qf", "-o", trace, program, timeout=900)
    return time.perf_counter() - begin


def measure(folder, flags):
    program = many_functions.build(folder, FUNCTIONS, *flags.split())
    stripped, trace = folder / "stripped", folder / "trace.db"
    run("strip", "-o", stripped, program)
    rounds = [[seconds_to_record(p, trace) for p in (stripped, program)] for _ in range(ROUNDS)]
    without, whole = map(statistics.median, zip(*rounds))
    stacks = value(trace, "SELECT count(DISTINCT stack_id) FROM calls")
    print(f"{flags:8} {stacks} stacks: {whole:.2f} s in all, {without:.2f} s stripped")


with tempfile.TemporaryDirectory() as scratch:
    for compiler_flags in ("-g -O0", "-g -O2"):
        measure(pathlib.Path(scratch), compiler_flags)
