"""What recording costs. Interleaves the tools and prints medians.

$PEER is another tracer's command, put in front of the program; it runs in a scratch folder.
Needs clgantt, libclgantt.so, bench-workload, bench-growth and bench-transfers in
$CLGANTT_BUILD_DIR, or beside this file.
"""

import argparse
import contextlib
import dataclasses
import os
import pathlib
import shlex
import sqlite3
import statistics
import subprocess
import tempfile
import time

BUILD = pathlib.Path(os.environ.get("CLGANTT_BUILD_DIR", pathlib.Path(__file__).parent)).resolve()
PEER = shlex.split(os.environ.get("PEER", ""))
RECORD = [str(BUILD / "clgantt"), "record", "-q", "-o", "trace.db"]
PREFIXES = {
    "untraced": [],
    "clgantt": [*RECORD, "--"],
    "sampled": [*RECORD, "--sampled", "--"],
    "host-only": [*RECORD, "--host-only", "--"],
    "no-contents": [*RECORD, "--no-contents", "--"],
    "no-samples": [*RECORD, "--no-host-samples", "--"],
    "paused": [*RECORD, "--paused", "--"],
    "floor": [],
    "preload": ["env", f"LD_PRELOAD={BUILD / 'libclgantt.so'}"],
    # The spool cannot be made, so recording stops at the first call.
    "stopped": ["env", f"LD_PRELOAD={BUILD / 'libclgantt.so'}", "CLGANTT_SPOOL=missing"],
    "peer": PEER,
}
LOOPS = {
    "batch": ("empty, wait after 1,000", 100_000),
    "each": ("empty, wait after each", 20_000),
    "long": ("100 µs kernels", 4_000),
    "threads": ("eight threads", 96_000),
    "flush": ("clFlush alone", 1_000_000),
}
# For each shape of bench-growth: a title, the smaller size, and the steps that are timed.
SHAPES = {
    "backlog": ("a wait beside N pending commands", 1_600, 4_000),
    "references": ("an event's reference count, beside N pending commands", 1_600, 100_000),
    "queues": ("a command and a wait, on N queues in turn", 1_000, 20_000),
    "buffers": ("a buffer made and released, beside N busy queues", 1_000, 10_000),
    "new-queues": ("a queue made and released, beside N busy queues", 1_000, 10_000),
    "new-threads": ("a thread that makes one call, beside N that have", 100, 2_000),
    "sites": ("clFlush from N call stacks at one depth", 400, 400_000),
}
# The loops of bench-transfers: a title, the mode, the bytes of a transfer, and the rounds.
TRANSFERS = (
    ("the same 16 MiB written again", "reupload", 16 << 20, 200),
    ("8 MiB read and written back", "round-trip", 8 << 20, 200),
    ("the same 256 KiB written again", "reupload", 256 << 10, 5_000),
    ("512 bytes written, a wait after 1,000", "stream", 512, 50_000),
)
PROGRAMS = {
    **dict.fromkeys(SHAPES, "bench-growth"),
    **{mode: "bench-transfers" for _, mode, _, _ in TRANSFERS},
}
CALL_LOOPS = {
    "flush": "clFlush alone",
    "batch": "empty, wait after 500",
    "each": "empty, wait after each",
    "event": "empty, wait for its event",
}
CLOCK_SOURCE = pathlib.Path("/sys/devices/system/clocksource/clocksource0/current_clocksource")
PARTS = (*LOOPS, "calls", "samples", "growth", "transfers", "whole", "tiny", "memory")


@dataclasses.dataclass
class Run:
    loop_s: float
    whole_s: float
    written_bytes: int
    program_peak_bytes: int
    recorder_share: float  # its own time, as a share of the loop's


def recorder_seconds(trace: pathlib.Path) -> float:
    if not trace.exists():
        return 0
    with contextlib.closing(sqlite3.connect(trace)) as database:
        return (
            float(database.execute("SELECT total(recorder_ns) FROM processes").fetchone()[0]) / 1e9
        )


@dataclasses.dataclass
class Bench:
    device: str
    rounds: int
    scale: float

    def run(self, tool: str, mode: str, count: int, steps: int = 1000) -> Run:
        name = PROGRAMS.get(mode, "bench-workload")
        program = [str(BUILD / name), mode, str(count), self.device, str(steps)]
        command = PREFIXES[tool] + program + (["floor"] if tool == "floor" else [])
        with tempfile.TemporaryDirectory() as folder:
            start = time.perf_counter()
            child = subprocess.run(command, cwd=folder, capture_output=True, text=True)
            whole_s = time.perf_counter() - start
            if child.returncode != 0:
                raise SystemExit(f"{shlex.join(command)} failed: {child.stderr}")
            files = [path for path in pathlib.Path(folder).rglob("*") if path.is_file()]
            written = sum(path.stat().st_size for path in files)
            recorder_s = recorder_seconds(pathlib.Path(folder, "trace.db"))
        result, program_peak_kib = child.stdout.split()
        return Run(
            float(result),
            whole_s,
            written,
            int(program_peak_kib) * 1024,
            recorder_s / float(result),
        )

    def interleave(
        self, tools: list[str], mode: str, count: int, steps: int = 1000, rounds: int = 0
    ) -> dict[str, Run]:
        """The median of each figure for each tool. Each round starts with another tool."""
        tools = [tool for tool in tools if tool != "peer" or PEER]
        runs: dict[str, list[Run]] = {tool: [] for tool in tools}
        for turn in range(rounds or self.rounds):
            for tool in tools[turn % len(tools) :] + tools[: turn % len(tools)]:
                runs[tool].append(self.run(tool, mode, count, steps))
        return {
            tool: Run(*map(statistics.median, zip(*map(dataclasses.astuple, made))))
            for tool, made in runs.items()
        }

    def loop(self, mode: str) -> None:
        title, count = LOOPS[mode]
        count = int(count * self.scale)
        steps = int(self.run("untraced", "calibrate", 100, 10_000).loop_s) if mode == "long" else 1
        tools = ["untraced", "clgantt", "sampled", "host-only", "floor", "peer"]
        if mode == "flush":
            tools = ["untraced", "sampled", "host-only"]
        runs = self.interleave(tools, mode, count, steps)
        base = runs["untraced"].loop_s
        print(f"\n{title} ({count:,})    µs each   added   ratio  bytes each")
        for tool, run in runs.items():
            each, added = run.loop_s / count * 1e6, (run.loop_s - base) / count * 1e6
            size = f"{run.written_bytes / count:10.1f}" if run.written_bytes else ""
            print(
                f"  {tool:{len(title) + 10}}{each:9.3f}{added:8.3f}{run.loop_s / base:8.3f}{size}"
            )

    def calls(self) -> None:
        """See call-cost.c. Untraced, `linked` is a library that only forwards: the loader."""
        rounds = max(20, int(100 * self.scale))
        program = [str(BUILD / "bench-workload"), "calls", str(rounds), self.device]
        rows: dict[str, dict[str, list[str]]] = {}
        for tool in ("untraced", "stopped", "paused", "host-only", "sampled", "clgantt"):
            with tempfile.TemporaryDirectory() as folder:
                command = PREFIXES[tool] + program
                result = subprocess.run(command, cwd=folder, capture_output=True, text=True)
            if result.returncode != 0:
                raise SystemExit(f"{shlex.join(command)} failed: {result.stderr}")
            for name, *figures in map(str.split, result.stdout.splitlines()):
                rows.setdefault(name, {})[tool] = figures
        clock_ns, counter_ns = rows.pop("readings")["untraced"]
        source = CLOCK_SOURCE.read_text().strip() if CLOCK_SOURCE.exists() else "unknown"
        print(f"\nclock_gettime {clock_ns} ns, from the source {source}; rdtsc {counter_ns} ns")
        titles = ("direct", "+linked", "+2 clocks", "+3 locks", "+32 bytes")
        for mode, tools in rows.items():
            print(f"{CALL_LOOPS[mode] + ', ns':30}" + "".join(f"{title:>11}" for title in titles))
            for tool, figures in tools.items():
                print(f"  {tool:28}" + "".join(f"{figure:>11}" for figure in figures))

    def samples(self) -> None:
        print(f"\n{'host samples':32}{'ratio':>8}{'bytes a second':>16}")
        for mode in ("flush", "batch", "each", "long", "threads"):
            title, count = LOOPS[mode]
            count = int(count * self.scale * 3)
            steps = (
                int(self.run("untraced", "calibrate", 100, 10_000).loop_s) if mode == "long" else 1
            )
            without, run = self.interleave(["no-samples", "clgantt"], mode, count, steps).values()
            rate = (run.written_bytes - without.written_bytes) / run.loop_s
            print(f"  {title:30}{run.loop_s / without.loop_s:8.3f}{rate:16,.0f}")

    def growth(self) -> None:
        print(f"\n{'µs each':58}{'N':>8}{'untraced':>10}{'added':>10}{'paused':>10}")
        for shape, (title, smaller, count) in SHAPES.items():
            count = int(count * self.scale)
            for size in (smaller, 10 * smaller):
                runs = self.interleave(["untraced", "clgantt", "paused"], shape, count, size)
                base, traced, paused = (run.loop_s / count * 1e6 for run in runs.values())
                print(
                    f"  {title:56}{size:8,}{base:10.2f}{traced - base:10.2f}{paused - base:10.2f}"
                )

    def transfers(self) -> None:
        print(
            f"\n{'µs a round, and ratios':42}{'untraced':>10}{'clgantt':>10}{'no-contents':>13}  hashing"
        )
        for title, mode, size, count in TRANSFERS:
            count = max(1, int(count * self.scale))
            runs = self.interleave(["untraced", "clgantt", "no-contents"], mode, count, size)
            base, traced, blind = (run.loop_s / count * 1e6 for run in runs.values())
            hashing = runs["clgantt"].recorder_share - runs["no-contents"].recorder_share
            print(
                f"  {title:40}{base:10.1f}{traced / base:10.3f}{blind / base:13.3f}{hashing:9.1%}"
            )

    def whole(self) -> None:
        count = int(300_000 * self.scale)
        runs = self.interleave(["untraced", "clgantt", "peer"], "batch", count)
        print(f"\nwhole run of {count:,} commands, wait after 1,000")
        for tool, run in runs.items():
            added_s = run.whole_s - runs["untraced"].whole_s
            print(f"  {tool:10}{run.whole_s:7.2f} s, {added_s:.2f} s added")

    def tiny(self) -> None:
        runs = self.interleave(["untraced", "clgantt", "preload", "peer"], "batch", 1)
        print("\nwhole run of a tiny program")
        for tool, run in runs.items():
            added_ms = (run.whole_s - runs["untraced"].whole_s) * 1e3
            print(f"  {tool:10}{run.whole_s * 1e3:7.1f} ms, {added_ms:.1f} ms added")

    def memory(self) -> None:
        count = int(10_000_000 * self.scale)
        untraced = self.run("untraced", "batch", count // 100)
        traced = self.run("clgantt", "batch", count)
        added_mb = (traced.program_peak_bytes - untraced.program_peak_bytes) / 1e6
        print(f"\npeak memory at {count:,} commands")
        print(f"  added to the program {added_mb:.1f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)} (all)")
    parser.add_argument("--device", default="cpu", help="a type, an index or a part of a name")
    parser.add_argument("--rounds", type=int, default=11)
    parser.add_argument("--scale", type=float, default=1, help="multiplies the command counts")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()}")
    bench = Bench(options.device, options.rounds, options.scale)
    for mode in ("batch", "long"):
        bench.run("untraced", mode, 1)  # fills the driver's kernel cache
    for part in options.parts or PARTS:
        if part in LOOPS:
            bench.loop(part)
        else:
            getattr(bench, part)()


if __name__ == "__main__":
    main()
