"""store.py sql|merge: the speed of the store, on made-up loops that wait for each kernel."""

import json
import pathlib
import re
import statistics
import sys
import tempfile
import time

from harness import BUILD, SOURCE, clgantt, run

RUNS = 3
COMMANDS = 1_000_000
COMMANDS_PER_RANK = 10_000
PLAIN_QUERIES = [
    "SELECT name, sum(end_ns - start_ns) FROM commands GROUP BY name",
    "SELECT cause, sum(end_ns - begin_ns) FROM gaps GROUP BY cause",
    "SELECT count(*) FROM commands k JOIN calls c ON c.id = k.call_id WHERE c.line > 0",
]


def make_sample(trace: pathlib.Path, seed: int, commands: int) -> dict[str, float]:
    return json.loads(run(BUILD / "tests/store/make-sample", trace, seed, commands).stdout)


def seconds(*arguments: object) -> float:
    start = time.perf_counter()
    clgantt(*arguments)
    return time.perf_counter() - start


def named_queries() -> list[str]:
    schema = (SOURCE / "libtrace/store/queries.sql").read_text(encoding="utf-8")
    return re.findall(r"CREATE VIEW (\w+)", schema)


def bench_sql(folder: pathlib.Path) -> None:
    trace = folder / "trace.db"
    runs = [make_sample(trace, 1, COMMANDS) for _ in range(RUNS)]
    print(f"{COMMANDS:,} commands, {trace.stat().st_size / COMMANDS:.1f} bytes each; median s")
    print(f"{statistics.median(each['save_s'] for each in runs):7.3f}  analysing and saving")
    print(f"{statistics.median(each['load_s'] for each in runs):7.3f}  loading")
    for query in named_queries() + PLAIN_QUERIES:
        median = statistics.median(seconds("sql", trace, query) for _ in range(RUNS))
        print(f"{median:7.3f}  {query}")


def bench_merge(folder: pathlib.Path) -> None:
    times: dict[int, list[float]] = {count: [] for count in (16, 32, 64, 128, 256)}
    traces = [folder / f"run-{rank}.db" for rank in range(max(times))]
    for rank, trace in enumerate(traces):
        make_sample(trace, rank, COMMANDS_PER_RANK)
    for _ in range(RUNS):
        for count, taken in times.items():
            taken.append(seconds("merge", "-o", folder / "all.db", *traces[:count]))
            (folder / "all.db").unlink()
    print(f"Traces of {COMMANDS_PER_RANK:,} commands that overlap in time; medians")
    print("traces  seconds  ms a trace")
    for count, taken in times.items():
        median = statistics.median(taken)
        print(f"{count:6}  {median:7.2f}  {1000 * median / count:10.1f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        {"sql": bench_sql, "merge": bench_merge}[sys.argv[1]](pathlib.Path(scratch))
