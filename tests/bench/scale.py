"""What large traces cost: writing one, every command that reads one, and the slowest views.

Each shape is recorded at COUNT commands and at a quarter of that. A time that grows by much more
than four times is marked. Memory is the peak of the resident set.
"""

import argparse
import contextlib
import os
import pathlib
import sqlite3
import subprocess
import tempfile
import time

from harness import BUILD, CLGANTT, environment, value

SHAPES = {
    "batch": ([], "bench-workload", "batch"),
    "sampled": (["--sampled"], "bench-workload", "batch"),
    "threads": ([], "bench-workload", "threads"),
    "queues": ([], "bench-shapes", "queues"),
    "buffers": ([], "bench-shapes", "buffers"),
    "ranges": ([], "bench-shapes", "ranges"),
    "ranks": ([], "bench-workload", "batch"),
}
RANKS = 32
SLOWEST_VIEWS = 3
SUSPECT_GROWTH = 7
LEAST_JUDGED_S = 0.2

Costs = dict[str, tuple[float, int]]  # seconds and MiB


def cost(*arguments: object) -> tuple[float, int]:
    command = [str(word) for word in (CLGANTT, *arguments)]
    began = time.perf_counter()
    quiet = subprocess.DEVNULL
    with subprocess.Popen(command, env=environment(), stdout=quiet, stderr=quiet) as child:
        _, status, usage = os.wait4(child.pid, 0)
    if status != 0:
        raise SystemExit(f"{command} failed")
    return time.perf_counter() - began, usage.ru_maxrss // 1024


def record(trace: pathlib.Path, shape: str, count: int) -> tuple[float, int]:
    """The time is that after the program has ended."""
    flags, program, mode = SHAPES[shape]
    whole_s, peak = cost("record", "-qf", "-o", trace, *flags, "--", BUILD / program, mode, count)
    return whole_s - value(trace, "SELECT wall_ns FROM trace_info") / 1e9, peak


def write(trace: pathlib.Path, shape: str, count: int) -> Costs:
    if shape != "ranks":
        return {"writing": record(trace, shape, count)}
    ranks = [trace.with_name(f"rank-{rank}.db") for rank in range(RANKS)]
    for rank in ranks:
        record(rank, shape, count // RANKS)
    return {"merge": cost("merge", "-f", "-o", trace, *ranks)}


def open_trace(trace: pathlib.Path) -> Costs:
    picture = trace.with_suffix(".png")
    picture.unlink(missing_ok=True)
    return {"report": cost("report", trace), "render": cost("render", trace, "-o", picture)}


def read_trace(trace: pathlib.Path) -> Costs:
    middle = value(trace, "SELECT wall_ns FROM trace_info") // 2
    part = f"--from={middle}ns", f"--to={middle + 10_000_000}ns"
    return {
        "report --json": cost("report", "--json", trace),
        "report of 10 ms": cost("report", *part, trace),
        "check": cost("check", trace, "errors=0"),
        "diff": cost("diff", trace, trace),
        "export": cost("export", trace, "-o", "-"),
    }


def read_views(trace: pathlib.Path) -> Costs:
    """Every column of every row is computed."""
    costs = {}
    with contextlib.closing(sqlite3.connect(trace)) as database:
        views = database.execute(
            r"SELECT name FROM sqlite_master WHERE type = 'view' AND name NOT LIKE 'stored\_%' "
            r"ESCAPE '\'"
        ).fetchall()
        for (view,) in views:
            columns = [row[1] for row in database.execute(f"PRAGMA table_info({view})")]
            counts = ", ".join(f'count("{column}")' for column in columns)
            costs[f"view {view}"] = cost("sql", trace, f"SELECT {counts} FROM {view}")
    return costs


def print_costs(costs: Costs, of_quarter: Costs) -> None:
    views = sorted((name for name in costs if name.startswith("view ")), key=costs.get)
    for name, (seconds, peak) in costs.items():
        growth = seconds / of_quarter[name][0] if of_quarter else 0
        is_suspect = growth > SUSPECT_GROWTH and seconds > LEAST_JUDGED_S
        if name not in views[:-SLOWEST_VIEWS] or is_suspect:
            remark = f"  grew {growth:.0f} times" if is_suspect else ""
            print(f"  {name:24}{seconds:8.2f} s{peak:7} MiB{remark}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", metavar="SHAPE", help=f"of {', '.join(SHAPES)} (all)")
    parser.add_argument("--count", type=int, default=1_000_000)
    parser.add_argument("--open-only", action="store_true", help="write, report and render, once")
    parser.add_argument("--keep", type=pathlib.Path, help="a folder for the traces")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=BUILD) as folder:
        for shape in options.shapes or SHAPES:
            trace = pathlib.Path(options.keep or folder, f"{shape}.db")
            costs: list[Costs] = [{}]
            for count in [options.count // 4, options.count][options.open_only :]:
                costs.append(write(trace, shape, count) | open_trace(trace))
                if not options.open_only:
                    costs[-1] |= read_trace(trace) | read_views(trace)
            size = trace.stat().st_size / options.count
            print(f"{shape}: {options.count:,} commands, {size:.0f} bytes each")
            print_costs(costs[-1], costs[-2])


if __name__ == "__main__":
    main()
