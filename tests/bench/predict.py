#!/usr/bin/env python3
"""Compares the savings that clgantt predicts with those that the fixes really give.

Each pair is a program with one fault, and the same program fixed as the advice says. Both run
under `clgantt record`, in alternating order. The measured saving is the difference of the medians
of the program's own timer, which leaves out start-up, the first build and the first launch. The
prediction is the median, over the slow runs, of the findings under the pair's rule.

A fault that costs under 5% of the slow variant's time counts as absent on this device. Such a pair
enters the summary only if it has a finding, and then as a miss.

It needs only Python, and clgantt, libclgantt.so and bench-predict-pairs in one folder.
"""

from __future__ import annotations

import argparse
import contextlib
import dataclasses
import os
import pathlib
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from typing import NamedTuple

ABSENT_BELOW = 0.05
TARGET_ERROR = 0.15
TARGET_INSIDE = 0.9
FEWEST_ROUNDS = 3
ROW = "{:<20} {:>8} {:>9} {:>17} {:>8} {:>6} {:>6}  {:<8} {}"


class Finding(NamedTuple):
    rule: str
    saving_ms: float
    low_ms: float
    high_ms: float
    advice: str


class Run(NamedTuple):
    work_ms: float
    findings: list[Finding]


@dataclasses.dataclass
class Pair:
    name: str
    rules: list[str]
    slow: list[Run] = dataclasses.field(default_factory=list)
    fixed: list[Run] = dataclasses.field(default_factory=list)

    @property
    def fix(self) -> str:
        """The variant that follows the advice, which for transfers depends on the driver."""
        gather = any(found.advice.startswith("Gather") for found in self.slow[0].findings)
        return "gathered" if gather else "fixed"

    @property
    def slow_ms(self) -> float:
        return statistics.median(run.work_ms for run in self.slow)

    @property
    def measured_ms(self) -> float:
        return self.slow_ms - statistics.median(run.work_ms for run in self.fixed)

    def predicted_ms(self, field: str = "saving_ms") -> float:
        return statistics.median(
            sum(getattr(found, field) for found in run.findings if found.rule in self.rules)
            for run in self.slow
        )

    @property
    def has_fault(self) -> bool:
        return self.measured_ms >= ABSENT_BELOW * self.slow_ms

    @property
    def is_false_alarm(self) -> bool:
        """Polling burns a core on any device, so it is false only if it promises time."""
        rules = usual_rules(self.slow)
        if self.predicted_ms() < ABSENT_BELOW * self.slow_ms:
            rules = [rule for rule in rules if rule != "busy-polling"]
        return not self.has_fault and bool(rules)

    @property
    def error(self) -> float:
        return self.predicted_ms() / self.measured_ms - 1 if self.has_fault else 1.0

    @property
    def is_inside(self) -> bool:
        low, high = self.predicted_ms("low_ms"), self.predicted_ms("high_ms")
        return self.has_fault and low <= self.measured_ms <= high


def rule_counts(runs: list[Run]) -> dict[str, int]:
    """In how many of the runs each rule was found."""
    found = [rule for run in runs for rule in {finding.rule for finding in run.findings}]
    return {rule: found.count(rule) for rule in sorted(found)}


def usual_rules(runs: list[Run]) -> list[str]:
    return [rule for rule, count in rule_counts(runs).items() if 2 * count >= len(runs)]


def output_of(*command: object) -> str:
    words = [str(word) for word in command]
    result = subprocess.run(words, capture_output=True, text=True, timeout=120)
    if result.returncode != 0:
        sys.exit(f"{' '.join(words)} ended with {result.returncode}\n{result.stderr}")
    return result.stdout


def query(trace: pathlib.Path, sql: str) -> list[tuple]:
    with contextlib.closing(sqlite3.connect(trace)) as database:
        return database.execute(sql).fetchall()


def record(clgantt: pathlib.Path, trace: pathlib.Path, *command: object) -> Run:
    seconds = float(output_of(clgantt, "record", "-q", "--force", "-o", trace, "--", *command))
    savings = "saving_ns / 1e6, saving_low_ns / 1e6, saving_high_ns / 1e6"
    rows = query(trace, f"SELECT rule, {savings}, advice FROM findings")
    return Run(seconds * 1e3, [Finding(*row) for row in rows])


def others_cpu_seconds() -> float:
    """The CPU time used so far by everything on the machine but this benchmark."""
    user, nice, system = map(int, pathlib.Path("/proc/stat").read_text().split()[1:4])
    return (user + nice + system) / os.sysconf("SC_CLK_TCK") - sum(os.times()[:4])


def measure(pairs: list[Pair], options: argparse.Namespace, folder: pathlib.Path) -> None:
    began, others_before = time.monotonic(), others_cpu_seconds()
    program = options.programs / "bench-predict-pairs"
    device = ["--device", options.device] if options.device else []
    scale = output_of(program, "calibrate", *device).strip()
    for done in range(options.rounds):
        if done >= FEWEST_ROUNDS and (time.monotonic() - began) / done * (done + 1) > options.time:
            break
        for pair in pairs:
            for variant in ("slow", "fixed")[:: -1 if done % 2 else 1]:
                trace = folder / f"{pair.name}-{variant}-{done + 1}.db"
                chosen = pair.fix if variant == "fixed" else variant
                command = program, pair.name, *device, "--scale", scale, chosen
                getattr(pair, variant).append(record(options.programs / "clgantt", trace, *command))
        print(f"round {done + 1} ended after {time.monotonic() - began:.0f} s", file=sys.stderr)
    load = max(0.0, others_cpu_seconds() - others_before) / (time.monotonic() - began)
    print(f"Other processes used {load:.2f} of the machine's {os.cpu_count()} cores meanwhile.")


def remarks(pair: Pair) -> str:
    words = [] if pair.fix == "fixed" else [pair.fix]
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
        f"{pair.predicted_ms():.1f}",
        f"{pair.predicted_ms('low_ms'):.1f} to {pair.predicted_ms('high_ms'):.1f}",
        f"{pair.measured_ms:.1f}",
        f"{pair.error:+.0%}" if pair.has_fault else "-",
        ("yes" if pair.is_inside else "NO") if pair.has_fault else "-",
        "FINDING" if usual_rules(pair.fixed) else "clean",
    ]
    print(ROW.format(*cells, remarks(pair)).rstrip())


def print_results(pairs: list[Pair]) -> bool:
    """Returns whether the targets were met."""
    print(f"Milliseconds; medians of {len(pairs[0].slow)} runs.\n")
    heads = "pair", "slow", "predicted", "range", "measured", "error", "inside", "fixed", ""
    print(ROW.format(*heads).rstrip())
    for pair in pairs:
        print_row(pair)
    counted = [pair for pair in pairs if pair.has_fault or pair.is_false_alarm]
    error = statistics.median([abs(pair.error) for pair in counted] or [0.0])
    inside = sum(pair.is_inside for pair in counted)
    unclean = sum(bool(usual_rules(pair.fixed)) for pair in pairs)
    targets = {
        f"median error {error:.1%} (target: at most {TARGET_ERROR:.0%})": error <= TARGET_ERROR,
        f"inside the range: {inside} of {len(counted)} (target: {TARGET_INSIDE:.0%})": (
            inside >= TARGET_INSIDE * len(counted)
        ),
        f"fixed variants with a finding: {unclean} (target: none)": unclean == 0,
    }
    print(f"\n{len(pairs) - len(counted)} of {len(pairs)} pairs have no fault and no finding here")
    widths = [
        (pair.predicted_ms("high_ms") - pair.predicted_ms("low_ms")) / pair.predicted_ms()
        for pair in counted
        if pair.predicted_ms() > 0
    ]
    print(f"the median range is {statistics.median(widths or [0.0]):.0%} of its prediction wide")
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
    parser.add_argument("--keep", type=pathlib.Path, metavar="FOLDER", help="keep the traces there")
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


def choose_pairs(options: argparse.Namespace) -> list[Pair]:
    lines = output_of(options.programs / "bench-predict-pairs", "pairs").splitlines()
    pairs = [Pair(name, rules.split(",")) for name, rules in map(str.split, lines)]
    wanted = set(options.pairs)
    if unknown := wanted - {word for pair in pairs for word in (pair.name, *pair.rules)}:
        sys.exit(f"no pair is called {min(unknown)}; there are {', '.join(p.name for p in pairs)}")
    return [pair for pair in pairs if not wanted or wanted & {pair.name, *pair.rules}]


def main() -> int:
    options = parse_options()
    pairs = choose_pairs(options)
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or pathlib.Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        measure(pairs, options, folder)
        trace = folder / f"{pairs[0].name}-slow-1.db"
        print("Device:", query(trace, "SELECT name FROM devices")[0][0])
    return 0 if print_results(pairs) else 1


if __name__ == "__main__":
    sys.exit(main())
