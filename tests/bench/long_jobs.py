"""Long jobs: a soak under --last, snapshots and kills at random moments, and what a part costs."""

import argparse
import pathlib
import random
import statistics
import sys
import tempfile
import time

sys.path.append(str(pathlib.Path(__file__).resolve().parents[1] / "recorder"))

from harness import BUILD, CLGANTT, RECORDER, clgantt, value
from serving import Service, check_whole, size_of_spool

WORKLOAD = BUILD / "bench-workload"


def timed(*arguments: object) -> float:
    begin = time.perf_counter()
    clgantt(*arguments)
    return time.perf_counter() - begin


def resident_mib(pid: int) -> float:
    return int(pathlib.Path(f"/proc/{pid}/statm").read_text().split()[1]) * 4096 / 2**20


def soak(folder: pathlib.Path, minutes: int) -> None:
    trace, copy = folder / "soak.db", folder / "copy.db"
    with Service(folder, CLGANTT, "record", "-qo", trace, "--last=10s", pause_us=0) as service:
        begin = time.monotonic()
        pid = next(folder.glob("soak.db.spool/*.spool")).name.split("-")[0]
        print("minute  requests  spool MiB  program MiB  record MiB  snapshot s  its commands")
        for minute in range(1, minutes + 1):
            time.sleep(max(0, begin + 60 * minute - time.monotonic()))
            served = service.served()
            seconds = timed("snapshot", trace, "-fo", copy)
            print(
                f"{minute:6} {served:9} {size_of_spool(trace) / 2**20:10.1f}",
                f"{resident_mib(int(pid)):12.1f} {resident_mib(service.process.pid):11.1f}",
                f"{seconds:11.2f} {value(copy, 'SELECT count(*) FROM commands'):13}",
                flush=True,
            )
            check_whole(copy, served, 10)


def kills(folder: pathlib.Path, count: int) -> None:
    """Each job runs until its chunks are being used again, or is killed before."""
    chance = random.Random(1)
    trace, copy = folder / "run.db", folder / "copy.db"
    for number in range(count):
        trace.unlink(missing_ok=True)
        env = {"CLGANTT_LAST": "300ms", "CLGANTT_SAMPLED": number // 2 % 2}
        prefix = (CLGANTT, "record", "-qo", trace) if number % 2 else ()
        if not prefix:
            env |= {"LD_PRELOAD": RECORDER, "CLGANTT_OUTPUT": trace}
        with Service(folder, *prefix, env=env, pause_us=chance.choice([0, 0, 100])) as service:
            time.sleep(chance.uniform(0, 3.5))
            served = service.served()
            clgantt("snapshot", trace, "-fo", copy)
            time.sleep(chance.uniform(0, 0.5))
        check_whole(copy, served, 0.3)
        check_whole(trace, service.served(), 0.3)
    print(f"{count} snapshots and {count} kills: all valid and whole")


def window(folder: pathlib.Path) -> None:
    trace = folder / "large.db"
    clgantt("record", "-qo", trace, WORKLOAD, "batch", 10_000_000, timeout=900)
    middle = value(trace, "SELECT wall_ns / 2 FROM trace_info")
    part = "--from", f"{middle}ns", "--to", f"{middle + 10**9}ns"
    count = value(
        trace, f"SELECT count(*) FROM commands WHERE start_ns - {middle} BETWEEN 0 AND 1e9"
    )
    seconds = statistics.median(timed("report", trace, *part) for _ in range(5))
    print(f"report on one second ({count} commands) of ten million: {seconds:.2f} s")
    print(f"report on all of them: {timed('report', trace):.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["window", "kills", "soak"])
    parser.add_argument("--minutes", type=int, default=15)
    parser.add_argument("--kills", type=int, default=200)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = pathlib.Path(scratch)
        if "window" in options.parts:
            window(folder)
        if "kills" in options.parts:
            kills(folder, options.kills)
        if "soak" in options.parts:
            soak(folder, options.minutes)


main()
