"""clgantt diff and clgantt check on recorded programs."""

import harness
import subjects
from harness import clgantt, value
from subjects import SUBJECT, build, example, json_of, line_of, loop_trace, record, words_of

STEADY_NS = "SELECT sum(duration_ns) FROM commands WHERE name = 'steady'"


def moves(diff, function):
    """The lines of a function's call sites, before and after."""
    return [
        tuple(pair[side] and pair[side]["line"] for side in ("before", "after"))
        for pair in diff["call_sites"]
        if (pair["before"] or pair["after"])["function"] == function
    ]


class Diff(harness.TestCase):
    def test_a_fix_shows_the_finding_gone_with_predicted_and_real_saving(self):
        slow, fixed = example("wait-in-loop", "slow"), example("wait-in-loop", "fixed")
        diff = json_of("diff", slow, fixed)
        gone = [f["before"] for f in diff["findings"] if f["status"] == "gone"]
        self.assertIn("wait-in-loop", [finding["rule"] for finding in gone])
        figure = "alone_ns" if len(gone) == 1 else "saving_ns"
        self.assertEqual(diff["saving"]["predicted_ns"], sum(f[figure] for f in gone))
        changes = {part: times["change"] for part, times in diff["split_ns"].items()}
        self.assertEqual(sum(changes.values()), diff["wall_ns"]["change"])
        self.assertEqual(
            -diff["saving"]["real_ns"],
            diff["wall_ns"]["change"] - changes["startup"] - changes["compilation"],
        )
        self.assertRegex(
            words_of("diff", slow, fixed), r"Finding gone: wait-in-loop .* predicted .* real "
        )
        self.assertIn("Finding new: wait-in-loop", words_of("diff", fixed, slow))

    def test_sites_match_when_one_takes_the_line_of_another_in_a_moved_file(self):
        first, second = line_of("first wait"), line_of("second wait")
        shift = second - first
        shifted = record(build("elsewhere/renamed.c", "\n" * shift + SUBJECT), "loop")
        diff = json_of("diff", loop_trace(), shifted)
        self.assertCountEqual(moves(diff, "clFinish"), [(first, second), (second, second + shift)])
        self.assertTrue(all(pair["before"] and pair["after"] for pair in diff["call_sites"]))
        self.assertEqual(
            [f["status"] for f in diff["findings"] if f["rule"] == "wait-in-loop"], ["stays"]
        )

    def test_a_removed_call_is_told_from_its_twin_in_a_shifted_file(self):
        first, second = line_of("first wait"), line_of("second wait")
        for removed, expected in (
            ("first", [(first, None), (second, second + 7)]),
            ("second", [(first, first + 7), (second, None)]),
        ):
            text = "\n" * 7 + SUBJECT.replace(f"check(clFinish(queue)); /* {removed} wait */", "")
            after = record(build(f"{removed}/subject.c", text), "loop")
            self.assertCountEqual(moves(json_of("diff", loop_trace(), after), "clFinish"), expected)

    def test_a_kernel_with_more_work_is_slower_and_a_single_call_is_not_judged(self):
        heavier = record(build(), "loop", 50000)
        for traces, expected in ((loop_trace(), heavier), "slower"), (
            (heavier, loop_trace()),
            "faster",
        ):
            diff = json_of("diff", *traces)
            self.assertEqual(
                {k["after"]["name"]: k["change"] for k in diff["kernels"]}["größe"], expected
            )
            once = {site["change"] for site in diff["call_sites"] if site["after"]["count"] == 1}
            self.assertEqual(once, {"unknown"})

    def test_a_trace_does_not_differ_from_itself(self):
        diff = json_of("diff", loop_trace(), loop_trace())
        self.assertEqual([kernel["change"] for kernel in diff["kernels"]], ["noise"] * 2)
        self.assertIn("about the same", words_of("diff", loop_trace(), loop_trace()))

    def test_a_flush_shows_as_less_submit_delay_and_more_overlap(self):
        slow, fixed = (
            example("host-thread", variant, 1, **subjects.LAZY_DRIVER)
            for variant in ("slow", "fixed")
        )
        overlap = json_of("diff", slow, fixed)["overlap"]
        self.assertLess(overlap["longest_submit_delay_ns"]["change"], 0)
        self.assertGreater(overlap["worker_beside_device_ns"]["change"], 0)
        self.assertRegex(
            words_of("diff", slow, fixed), "submit delay .* other threads .* beside device"
        )

    def test_runs_that_cannot_be_compared_get_a_warning(self):
        self.assertRegex(
            words_of("diff", loop_trace(), subjects.hung_trace()), "^Warning: .*signal 14"
        )
        self.assertRegex(
            words_of("diff", loop_trace(), subjects.host_only_trace()), "^Warning: .*--host-only"
        )
        self.assertRefused(clgantt("diff", loop_trace(), self.folder / "no.db", status=2), "no.db")


class Check(harness.TestCase):
    def outcomes(self, trace, *limits, status):
        lines = clgantt("check", trace, *limits, status=status).stdout.splitlines()
        return [" ".join(line.split()[:2]).rstrip(",") for line in lines]

    def test_each_limit_breaks_just_below_the_measured_value(self):
        trace = loop_trace()
        report = json_of("report", trace)
        waits = value(trace, "SELECT sum(saving_ns) FROM findings WHERE rule = 'wait-in-loop'")
        for name, measured, unit, step in (
            ("wall", report["wall_ns"], "ns", 1),
            ("wait-in-loop", waits, "ns", 1),
            ("wait-in-loop", 100 * waits / report["wall_ns"], "%", 0.001),
            ("saving", value(trace, "SELECT sum(saving_ns) FROM findings"), "ns", 1),
            ("kernel", report["kernels_by_name"][0]["total_ns"], "ns", 1),
            ("kernel:steady", value(trace, STEADY_NS), "ns", 1),
            ("idle", report["devices"][0]["idle_ns"], "ns", 1),
            ("idle", 100 * report["idle_share"], "%", 0.001),
        ):
            with self.subTest(name=name, unit=unit):
                above, below = (f"{name}={measured + side * step}{unit}" for side in (1, -1))
                self.assertEqual(self.outcomes(trace, above, status=0), [f"ok {name}"])
                self.assertEqual(self.outcomes(trace, below, status=1), [f"FAILED {name}"])

    def test_every_limit_is_reported_and_a_broken_one_names_the_line(self):
        result = clgantt("check", loop_trace(), "WAIT-IN-LOOP=1,5", "µs", "late-flush=0", status=1)
        self.assertRegex(
            result.stdout, r"^FAILED +wait-in-loop, limit 1\.50 µs.*subject\.c:\d+\nok +late-flush"
        )

    def test_a_limit_of_zero_fails_on_a_finding_that_saves_no_wall_time(self):
        trace = example("eight-queues", "slow", 2, **subjects.LAZY_DRIVER)
        self.assertEqual(self.outcomes(trace, "busy-polling=0", status=1), ["FAILED busy-polling"])

    def test_regression_against_a_baseline(self):
        traces = loop_trace(), record(build(), "loop", 50000)
        (fast, quick), (slow, long) = sorted((json_of("report", t)["wall_ns"], t) for t in traces)
        percent = 100 * (slow - fast) / fast
        for trace, baseline, limit, status in (
            (long, quick, f"{percent * 0.99:.9f}%", 1),
            (long, quick, f"{percent * 1.01:.9f}%", 0),
            (long, quick, f"{slow - fast - 1}ns", 1),
            (quick, long, "0", 0),
        ):
            clgantt("check", trace, f"regression={limit}", "--baseline", baseline, status=status)

    def test_a_trace_that_cannot_answer_does_not_pass(self):
        hung, host_only = subjects.hung_trace(), subjects.host_only_trace()
        failed = record(build(), "fail", status=3)
        for trace, *limit in (
            (host_only, "idle=100%"),
            (host_only, "late-flush=1h"),
            (host_only, "saving=1h"),
            (host_only, "kernel:größe=1h"),
            (loop_trace(), "kernel:stedy=1h"),
            (hung, "wall=1h"),
            (hung, "wait-in-loop=1h"),
            (loop_trace(), "regression=1h", "--baseline", hung),
            (host_only, "regression=1h", "--baseline", loop_trace()),
            (failed, "regression=1h", "--baseline", loop_trace()),
        ):
            with self.subTest(limit):
                [outcome] = self.outcomes(trace, *limit, status=2)
                self.assertIn("UNKNOWN", outcome)
        self.assertEqual(self.outcomes(host_only, "wall=1h", status=0), ["ok wall"])
        self.assertEqual(
            self.outcomes(hung, "idle=100%", "wall=1ns", status=1), ["UNKNOWN idle", "FAILED wall"]
        )
        self.assertIn("--host-only", clgantt("check", host_only, "wall=1h").stderr)
        self.assertIn("status 3", clgantt("check", failed, "wall=1h").stderr)

    def test_wrong_usage_is_refused_in_one_line(self):
        for limits, word in (
            (["wait-in-lop=2ms"], "wait-in-loop"),
            (["idle=5"], "unit"),
            (["idle=150%"], "100%"),
            (["wall=5%"], "time"),
            (["regression=5%"], "--baseline"),
            (["idle=5%", "--baseline", loop_trace()], "regression"),
            (["regression=5%", "--baseline", self.folder / "no.db"], "no.db"),
            ([], "usage"),
        ):
            with self.subTest(limits):
                self.assertRefused(clgantt("check", loop_trace(), *limits, status=2), word)
