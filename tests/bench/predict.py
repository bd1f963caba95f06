#!/usr/bin/env python3
"""Compares the savings that clgantt predicts with those that the fixes really give.

Each pair is a program with one fault, and the same program fixed as the advice says. Both run
untraced, in alternating order. The measured saving is the difference of the medians of the
program's own timer, which leaves out start-up, the first build and the first launch.

Each round also records the slow variant. The prediction is the median, over those traces, of what
the finding under the pair's rule gives alone; several findings add up as in `clgantt diff`. The
first rounds record the fixed variant too, which should have no finding.

A fault that costs under 5% of the slow variant's time counts as absent on this device. Such a pair
enters the summary only if it has a finding, and then as a miss.

It needs only Python, and clgantt, libclgantt.so and bench-predict-pairs in one folder.
"""

from __future__ import annotations

import argparse
import dataclasses
import json
import os
import pathlib
import statistics
import subprocess
import sys
import tempfile
import time
from typing import NamedTuple

ABSENT_BELOW = 0.05
TARGET_ERROR = 0.15
TARGET_INSIDE = 0.9
TARGET_WIDTH = 0.5
FEWEST_ROUNDS = 3
MEASUREMENTS = "measurements.json"
ROW = "{:<20} {:>8} {:>8} {:>9} {:>17} {:>8} {:>6} {:>6}  {:<8} {}"


class Saving(NamedTuple):
    ms: float
    low_ms: float
    high_ms: float


class Finding(NamedTuple):
    rule: str
    alone: Saving
    in_turn: Saving
    advice: str


Findings = list[Finding]


@dataclasses.dataclass
class Runs:
    """What was measured of a pair, as --keep saves it. Traces are named within their folder."""

    name: str
    rules: list[str]
    fix: str = ""
    slow_ms: list[float] = dataclasses.field(default_factory=list)
    fixed_ms: list[float] = dataclasses.field(default_factory=list)
    traced_slow_ms: list[float] = dataclasses.field(default_factory=list)
    slow_traces: list[str] = dataclasses.field(default_factory=list)
    fixed_traces: list[str] = dataclasses.field(default_factory=list)


class Pair:
    """A pair's runs beside what today's analysis says of their traces."""

    def __init__(self, runs: Runs, clgantt: pathlib.Path, folder: pathlib.Path) -> None:
        self.name, self.rules, self.fix = runs.name, runs.rules, runs.fix
        self.slow_ms = statistics.median(runs.slow_ms)
        self.traced_ms = statistics.median(runs.traced_slow_ms)
        self.measured_ms = self.slow_ms - statistics.median(runs.fixed_ms)
        self.slow = [findings_of(clgantt, folder / trace) for trace in runs.slow_traces]
        self.fixed = [findings_of(clgantt, folder / trace) for trace in runs.fixed_traces]
        savings = [saving_of(findings, self.rules) for findings in self.slow]
        self.predicted = Saving(*map(statistics.median, zip(*savings)))

    @property
    def has_fault(self) -> bool:
        return self.measured_ms >= ABSENT_BELOW * self.slow_ms

    @property
    def is_false_alarm(self) -> bool:
        """Polling burns a core on any device, so it is false only if it promises time."""
        rules = usual_rules(self.slow)
        if self.predicted.ms < ABSENT_BELOW * self.slow_ms:
            rules = [rule for rule in rules if rule != "busy-polling"]
        return not self.has_fault and bool(rules)

    @property
    def error(self) -> float:
        return self.predicted.ms / self.measured_ms - 1 if self.has_fault else 1.0

    @property
    def is_inside(self) -> bool:
        return (
            self.has_fault and self.predicted.low_ms <= self.measured_ms <= self.predicted.high_ms
        )


def saving_of(findings: Findings, rules: list[str]) -> Saving:
    own = [finding for finding in findings if finding.rule in rules]
    if len(own) == 1:
        return own[0].alone
    return Saving(*map(sum, zip(Saving(0, 0, 0), *(finding.in_turn for finding in own))))


def advised_fix(findings: Findings) -> str:
    """The variant that follows the advice, which for transfers depends on the driver."""
    return "gathered" if any(found.advice.startswith("Gather") for found in findings) else "fixed"


def rule_counts(traces: list[Findings]) -> dict[str, int]:
    """In how many of the traces each rule was found."""
    found = [rule for findings in traces for rule in {finding.rule for finding in findings}]
    return {rule: found.count(rule) for rule in sorted(found)}


def usual_rules(traces: list[Findings]) -> list[str]:
    return [rule for rule, count in rule_counts(traces).items() if 2 * count >= len(traces)]


def output_of(*command: object) -> str:
    words = [str(word) for word in command]
    result = subprocess.run(words, capture_output=True, text=True, timeout=120)
    if result.returncode != 0:
        sys.exit(f"{' '.join(words)} ended with {result.returncode}\n{result.stderr}")
    return result.stdout


def report_of(clgantt: pathlib.Path, trace: pathlib.Path) -> dict:
    """The report analyses afresh, where SQL would give the findings of the day of recording."""
    return json.loads(output_of(clgantt, "report", "--json", trace))


def findings_of(clgantt: pathlib.Path, trace: pathlib.Path) -> Findings:
    def saving(found: dict, prefix: str) -> Saving:
        return Saving(*(found[prefix + end] / 1e6 for end in ("_ns", "_low_ns", "_high_ns")))

    return [
        Finding(found["rule"], saving(found, "alone"), saving(found, "saving"), found["advice"])
        for found in report_of(clgantt, trace)["findings"]
    ]


def others_cpu_seconds() -> float:
    """The CPU time used so far by everything on the machine but this benchmark."""
    user, nice, system = map(int, pathlib.Path("/proc/stat").read_text().split()[1:4])
    return (user + nice + system) / os.sysconf("SC_CLK_TCK") - sum(os.times()[:4])


def run_round(
    runs: Runs, options: argparse.Namespace, folder: pathlib.Path, arguments: list[str]
) -> None:
    number = len(runs.slow_ms) + 1
    clgantt = options.programs / "clgantt"

    def work_ms(variant: str, *tracer: object) -> float:
        program = options.programs / "bench-predict-pairs"
        return 1e3 * float(output_of(*tracer, program, runs.name, *arguments, variant))

    def record(variant: str, traces: list[str]) -> float:
        traces.append(f"{runs.name}-{variant}-{number}.db")
        flags = ["-q", "--force", *(["--sampled"] if options.sampled else [])]
        return work_ms(variant, clgantt, "record", *flags, "-o", folder / traces[-1], "--")

    runs.traced_slow_ms.append(record("slow", runs.slow_traces))
    runs.fix = runs.fix or advised_fix(findings_of(clgantt, folder / runs.slow_traces[0]))
    sides = [("slow", runs.slow_ms), (runs.fix, runs.fixed_ms)]
    for variant, times in sides if number % 2 else reversed(sides):
        times.append(work_ms(variant))
    if number <= FEWEST_ROUNDS:
        record(runs.fix, runs.fixed_traces)


def measure(options: argparse.Namespace, folder: pathlib.Path) -> None:
    """Saves the measurements after each round, so that a run that is cut short keeps them."""
    began, others_before = time.monotonic(), others_cpu_seconds()
    program = options.programs / "bench-predict-pairs"
    lines = output_of(program, "pairs").splitlines()
    pairs = [Runs(name, rules.split(",")) for name, rules in map(str.split, lines)]
    pairs = choose(pairs, options.pairs)
    device = ["--device", options.device] if options.device else []
    scale = output_of(program, "calibrate", *device).strip()
    for done in range(1, options.rounds + 1):
        for runs in pairs:
            run_round(runs, options, folder, [*device, "--scale", scale])
        seconds = time.monotonic() - began
        measurements = {
            "sampled": options.sampled,
            "cores": os.cpu_count(),
            "cores_used_by_others": max(0.0, others_cpu_seconds() - others_before) / seconds,
            "pairs": [dataclasses.asdict(runs) for runs in pairs],
        }
        (folder / MEASUREMENTS).write_text(json.dumps(measurements, indent=1) + "\n")
        print(f"round {done} ended after {seconds:.0f} s", file=sys.stderr)
        if done >= FEWEST_ROUNDS and seconds / done * (done + 1) > options.time:
            break


def judge(options: argparse.Namespace, folder: pathlib.Path) -> bool:
    """Returns whether the targets were met."""
    try:
        measurements = json.loads((folder / MEASUREMENTS).read_text())
    except (OSError, ValueError) as error:
        sys.exit(f"cannot read {folder / MEASUREMENTS}, which --keep writes: {error}")
    clgantt = options.programs / "clgantt"
    pairs = choose([Runs(**runs) for runs in measurements["pairs"]], options.pairs)
    load, cores = measurements["cores_used_by_others"], measurements["cores"]
    print(f"Other processes used {load:.2f} of the machine's {cores} cores meanwhile.")
    print("Device:", report_of(clgantt, folder / pairs[0].slow_traces[0])["devices"][0]["name"])
    print("Recorded with", "--sampled." if measurements["sampled"] else "every command timed.")
    return print_results([Pair(runs, clgantt, folder) for runs in pairs])


def remarks(pair: Pair) -> str:
    words = [] if pair.fix == "fixed" else [pair.fix]
    if advised_fix(pair.slow[0]) != pair.fix:
        words.append("the advice has changed since")
    if not pair.has_fault:
        words.append("no fault on this device" + (": FALSE ALARM" if pair.is_false_alarm else ""))
    elif not set(usual_rules(pair.slow)) & set(pair.rules):
        words.append(f"MISSED {pair.rules[0]}")
    for variant, runs, expected in ("slow", pair.slow, pair.rules), ("fixed", pair.fixed, []):
        for rule, count in rule_counts(runs).items():
            if rule not in expected or count < len(runs):
                words.append(f"{variant}: {rule} in {count} of {len(runs)}")
    return "; ".join(words)


def print_row(pair: Pair) -> None:
    cells = [
        pair.name,
        f"{pair.slow_ms:.1f}",
        f"{pair.traced_ms:.1f}",
        f"{pair.predicted.ms:.1f}",
        f"{pair.predicted.low_ms:.1f} to {pair.predicted.high_ms:.1f}",
        f"{pair.measured_ms:.1f}",
        f"{pair.error:+.0%}" if pair.has_fault else "-",
        ("yes" if pair.is_inside else "NO") if pair.has_fault else "-",
        "FINDING" if usual_rules(pair.fixed) else "clean",
    ]
    print(ROW.format(*cells, remarks(pair)).rstrip())


def print_results(pairs: list[Pair]) -> bool:
    """Returns whether the targets were met."""
    print(f"Milliseconds; medians of {len(pairs[0].slow)} runs.\n")
    heads = "pair slow traced predicted interval measured error inside fixed".split()
    print(ROW.format(*heads, "").rstrip())
    for pair in pairs:
        print_row(pair)
    counted = [pair for pair in pairs if pair.has_fault or pair.is_false_alarm]
    error = statistics.median([abs(pair.error) for pair in counted] or [0.0])
    inside = sum(pair.is_inside for pair in counted)
    unclean = sum(bool(usual_rules(pair.fixed)) for pair in pairs)
    widths = [
        (pair.predicted.high_ms - pair.predicted.low_ms) / pair.predicted.ms
        for pair in counted
        if pair.predicted.ms > 0
    ]
    width = statistics.median(widths or [0.0])
    targets = {
        f"median error {error:.1%} (target: at most {TARGET_ERROR:.0%})": error <= TARGET_ERROR,
        f"inside the interval: {inside} of {len(counted)} (target: {TARGET_INSIDE:.0%})": (
            inside >= TARGET_INSIDE * len(counted)
        ),
        f"median interval: {width:.0%} of its prediction wide (target: at most {TARGET_WIDTH:.0%})": (
            width <= TARGET_WIDTH
        ),
        f"fixed variants with a finding: {unclean} (target: none)": unclean == 0,
    }
    print(f"\n{len(pairs) - len(counted)} of {len(pairs)} pairs have no fault and no finding here")
    for words, met in targets.items():
        print(f"{words}: {'met' if met else 'MISSED'}")
    return all(targets.values())


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("pairs", nargs="*", metavar="PAIR", help="a pair's name or rule")
    parser.add_argument("--device", help="cpu, gpu, an index, or part of a name")
    parser.add_argument("--rounds", type=int, default=7, help="runs of each variant (7)")
    parser.add_argument(
        "--time", type=float, default=170, help="seconds after which to leave out rounds (170)"
    )
    parser.add_argument("--sampled", action="store_true", help="pass --sampled to record")
    folders = parser.add_mutually_exclusive_group()
    folders.add_argument(
        "--keep", type=pathlib.Path, metavar="FOLDER", help="keep the traces and measurements there"
    )
    folders.add_argument(
        "--again",
        type=pathlib.Path,
        metavar="FOLDER",
        help="run nothing on a device: predict anew from what --keep left there",
    )
    parser.add_argument(
        "--programs",
        type=lambda text: pathlib.Path(text).resolve(),
        default=os.environ.get("CLGANTT_BUILD_DIR", os.path.dirname(__file__)),
        metavar="FOLDER",
        help="where the programs are (beside this script)",
    )
    options = parser.parse_args()
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    return options


def choose(pairs: list[Runs], words: list[str]) -> list[Runs]:
    wanted = set(words)
    if unknown := wanted - {word for pair in pairs for word in (pair.name, *pair.rules)}:
        sys.exit(f"no pair is called {min(unknown)}; there are {', '.join(p.name for p in pairs)}")
    return [pair for pair in pairs if not wanted or wanted & {pair.name, *pair.rules}]


def main() -> int:
    options = parse_options()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.again or options.keep or pathlib.Path(scratch)
        if not options.again:
            folder.mkdir(parents=True, exist_ok=True)
            measure(options, folder)
        return 0 if judge(options, folder) else 1


if __name__ == "__main__":
    sys.exit(main())
