"""Every command works on a trace from record --sampled, and shows which figures are estimates."""

import itertools
import json
import re

import subjects
from fake_icd import FakeDriver
from harness import TestCase, clgantt, query, value
from subjects import build, json_of, loop_trace, record, sampled_trace, words_of

BLANK = (
    "UPDATE stored_calls SET state = 5, to_queued_ns = NULL, to_submit_ns = NULL, "
    "to_start_ns = NULL, run_ns = NULL WHERE state = 0 AND "
)
TWO_IN_FIVE = "(id * id * 2654435761 >> 13) % 5 < 2"


def count_of(trace, condition="state = 'not-sampled'"):
    return value(trace, f"SELECT count(*) FROM commands WHERE {condition}")


class Sampled(TestCase):
    def setUp(self):
        super().setUp()
        self.trace = sampled_trace()
        self.estimated = count_of(self.trace)
        self.timed = count_of(self.trace, "state = 'complete'")
        self.assertGreater(min(self.estimated, self.timed), 0)

    def test_the_report_marks_what_includes_estimates(self):
        text = words_of("report", "--all", self.trace)
        self.assertRegex(
            text,
            rf"Trust: times for {self.timed:,} of 4,000 .*; estimates for {self.estimated:,} .*~ marks",
        )
        time = r"[\d.]+ \S?s"
        for row in (
            rf"start-up {time} ",
            rf"kernels ~{time}",
            rf"1 in order 1 4,000 ~{time} ~{time}",
            rf"steady 1 2,000 ~{time} {time} {time}",
            rf"clFinish \S+ 2,000 {time} ~{time} 0 ~{time}",
        ):
            self.assertRegex(text, row)
        self.assertNotRegex(words_of("report", "--all", loop_trace()), r"~\d|estimates")

    def test_totals_include_estimates_and_the_spread_does_not(self):
        report = json_of("report", self.trace)
        self.assertTrue(report["processes"][0]["sampled"])
        trust = report["trust"]
        self.assertEqual(
            (trust["timed_commands"], trust["not_sampled_commands"], trust["distortion_ns"]),
            (self.timed, self.estimated, 0),
        )
        self.assertEqual(len(report["kernels"]), 2)
        for kernel in report["kernels"]:
            sql = "SELECT duration_ns FROM commands WHERE name = ? AND state = 'complete'"
            times = sorted(ns for (ns,) in query(self.trace, sql, kernel["name"]))
            self.assertEqual(
                [kernel[key] for key in ("estimated", "min_ns", "median_ns", "max_ns")],
                [kernel["count"] - len(times), times[0], times[(len(times) - 1) // 2], times[-1]],
            )
            self.assertGreater(kernel["total_ns"], sum(times))

    def test_a_kernel_that_was_never_timed_has_no_spread(self):
        never = "shape_id IN (SELECT id FROM stored_shapes WHERE name = 'steady')"
        trace = subjects.edited(loop_trace(), self.folder, BLANK + never)
        [kernel] = [k for k in json_of("report", trace)["kernels"] if k["name"] == "steady"]
        self.assertEqual(kernel["estimated"], kernel["count"])
        self.assertIsNotNone(kernel["total_ns"])
        for key in "min_ns", "median_ns", "p95_ns", "max_ns", "submit_delay_ns":
            self.assertIsNone(kernel[key], key)
        self.assertRegex(words_of("diff", trace, trace), r"steady 1 2,000 0 - few samples")

    def test_no_estimate_passes_for_a_reading_in_sql(self):
        self.assertEqual(
            query(
                self.trace,
                "SELECT DISTINCT status, queued_ns, submit_ns, start_ns, end_ns, duration_ns "
                "FROM commands WHERE state = 'not-sampled'",
            ),
            [(0, None, None, None, None, None)],
        )
        self.assertEqual(value(self.trace, "SELECT count(*) FROM raw_times"), self.timed)
        self.assertGreater(value(self.trace, "SELECT count(*) FROM gaps"), self.timed)
        info = "SELECT sampled, not_sampled_commands FROM trace_info"
        self.assertEqual(query(self.trace, info), [(1, self.estimated)])
        self.assertEqual(query(loop_trace(), info), [(0, 0)])

    def test_check_answers_every_limit_and_names_the_estimates(self):
        estimates = "idle=100%", "wait-in-loop=1h", "saving=1h", "kernel=1h", "kernel:steady=1h"
        exact = "wall=1h", "regression=1h", "memory=1GiB", "errors=0"
        lines = clgantt("check", self.trace, *estimates, *exact, "-b", self.trace).stdout
        self.assertEqual(
            ["rests on estimates" in line for line in lines.splitlines()],
            [True] * len(estimates) + [False] * len(exact),
        )
        self.assertIn(
            f"estimates for {self.estimated:,} commands",
            clgantt("check", self.trace, "idle=0", status=1).stdout,
        )

    def test_diff_marks_each_side_by_itself(self):
        text = words_of("diff", loop_trace(), self.trace)
        self.assertIn(f"Estimated: 0 of 4,000 commands before, {self.estimated:,} of 4,000", text)
        self.assertRegex(text, r"device idle [\d.]+ \S+ ~[\d.]+ \S+ ~[+-]")
        self.assertNotIn("runs differ", text, "events cost PoCL little")
        both = json_of("diff", self.trace, self.trace)
        self.assertTrue(both["comparable"])
        self.assertEqual(both["not_sampled_commands"]["after"], self.estimated)
        self.assertEqual({kernel["change"] for kernel in both["kernels"]}, {"noise"})

    def test_a_run_that_events_slowed_is_no_fair_match_for_a_sampled_one(self):
        driver = FakeDriver(
            self.folder, platform="NVIDIA CUDA", kernel_ns=5000, event_call_ns=7000, skip_time=True
        )
        full = record(build(), "loop", **driver.env)
        sampled = record(build(), "loop", flags=("--sampled",), **driver.env)
        self.assertGreater(json_of("report", full)["trust"]["distortion_ns"], 0)
        warning = re.escape(f"only {sampled} was sampled") + ".*" + re.escape(f"to {full};")
        for first, second in (full, sampled), (sampled, full):
            self.assertRegex(" ".join(json_of("diff", first, second)["warnings"]), warning)
            self.assertRegex(clgantt("check", first, "regression=1h", "-b", second).stderr, warning)
        for same in full, sampled:
            self.assertNotIn("was sampled", " ".join(json_of("diff", same, same)["warnings"]))

    def test_merge_keeps_the_states_and_stores_no_estimate(self):
        merged = self.folder / "merged.db"
        clgantt("merge", "-o", merged, self.trace, loop_trace())
        self.assertEqual(count_of(merged, "start_ns IS NULL"), self.estimated)
        self.assertEqual(count_of(merged), self.estimated)
        queues = json_of("report", merged)["queues"]
        self.assertEqual(sorted(queue["estimated"] for queue in queues), [0, self.estimated])

    def test_export_marks_estimated_slices(self):
        events = json.loads(clgantt("export", self.trace, "-o", "-").stdout)["traceEvents"]
        kernels = [event for event in events if event.get("cat") == "kernel"]
        marks = {
            event["args"]["id"]: (event["name"][0] == "~", event["args"].get("estimated", False))
            for event in kernels
        }
        states = query(self.trace, "SELECT id, state = 'not-sampled' FROM commands")
        self.assertEqual(marks, {id: (bool(state),) * 2 for id, state in states})

    def test_losing_two_timestamps_in_five_hardly_moves_the_idle_share(self):
        """The fake driver skips its waits, so that other load cannot lengthen one."""
        one_wait = subjects.SUBJECT.replace("check(clFinish(queue)); /* first wait */", "")
        programs = build(), build("one-wait/subject.c", one_wait)
        for program, kernel_ns in itertools.product(programs, (200_000, 1_000_000, 4_000_000)):
            with self.subTest(program=program, kernel_ns=kernel_ns):
                driver = FakeDriver(
                    self.folder, skip_time=True, kernel_ns=kernel_ns, latency_ns=800_000
                )
                whole = record(program, "loop", **driver.env)
                blanked = subjects.edited(whole, self.folder, BLANK + TWO_IN_FIVE)
                self.assertAlmostEqual(count_of(blanked) / count_of(blanked, "1"), 0.4, delta=0.07)
                shares = [json_of("report", trace)["idle_share"] for trace in (whole, blanked)]
                self.assertAlmostEqual(*shares, delta=0.03)
