"""A run that failed, crashed or stood still never reads as a good one."""

import re

import harness
import subjects
from harness import clgantt, query, value
from subjects import (
    MISHAP,
    SUBJECT,
    build,
    json_of,
    line_of,
    mishap_trace,
    record,
    simulated,
    words_of,
)

SECOND = 10**9
FAILED_CALLS = "SELECT function, result, result_name, line, count, of_command FROM failed_calls"


def outcomes(trace, *limits, status):
    lines = clgantt("check", trace, *limits, status=status).stdout.splitlines()
    return [line.split()[0] for line in lines]


class BadRun(harness.TestCase):
    def assertNoGain(self, trace, cause):
        self.assertEqual(outcomes(trace, "wall=1h", "saving=1h", status=2), ["UNKNOWN"] * 2)
        words = words_of("diff", subjects.loop_trace(), trace)
        self.assertRegex(words, rf"^Warning: In \S+, .*{cause}.* cannot be compared")
        self.assertNotRegex(words, "Saving:|Finding gone| less ")
        diff = json_of("diff", subjects.loop_trace(), trace)
        self.assertEqual((diff["comparable"], diff["saving"]["real_ns"]), (False, None))


class Failures(BadRun):
    def test_a_failed_build_comes_first_with_its_log(self):
        trace = mishap_trace("build")
        line = line_of("clBuildProgram", MISHAP)
        self.assertRegex(
            words_of("report", trace),
            rf"^Failed: clBuildProgram at mishap\.c:{line} failed with CL_BUILD_PROGRAM_FAILURE\. "
            rf"mishap\.c:{line} \| if \(clBuildProgram.* Log: .*undeclared_name.* No known fault",
        )
        self.assertEqual(
            query(trace, FAILED_CALLS),
            [("clBuildProgram", -11, "CL_BUILD_PROGRAM_FAILURE", line, 1, 0)],
        )
        self.assertIn("undeclared_name", json_of("report", trace)["failed_calls"][0]["build_log"])
        self.assertNoGain(trace, "clBuildProgram")

    def test_failures_of_one_line_are_counted_together(self):
        trace = mishap_trace("enqueue")
        line = line_of("/* unset", MISHAP)
        self.assertEqual(
            query(trace, FAILED_CALLS),
            [("clEnqueueNDRangeKernel", -52, "CL_INVALID_KERNEL_ARGS", line, 3, 0)],
        )
        self.assertIn("failed 3 times with CL_INVALID_KERNEL_ARGS", words_of("report", trace))
        self.assertNoGain(trace, "CL_INVALID_KERNEL_ARGS")

    def test_a_refused_argument_is_a_failure_though_the_launch_succeeds(self):
        trace = mishap_trace("argument")
        line = line_of("/* too wide", MISHAP)
        self.assertEqual(
            query(trace, FAILED_CALLS), [("clSetKernelArg", -51, "CL_INVALID_ARG_SIZE", line, 1, 0)]
        )
        self.assertNoGain(trace, "CL_INVALID_ARG_SIZE")

    def test_a_command_that_fails_later_is_named_before_the_wait(self):
        trace = mishap_trace("command")
        first = json_of("report", trace)["failed_calls"][0]
        self.assertEqual(
            (first["name"], first["line"], first["of_command"]),
            ("advance", line_of("doomed", MISHAP), True),
        )
        self.assertRegex(words_of("report", trace), "^Failed: the kernel advance of clEnqueueND")
        self.assertNoGain(trace, "advance")

    def test_a_probe_is_a_failure_only_if_the_program_gives_up(self):
        trace = mishap_trace("memory")
        self.assertEqual(value(trace, "SELECT count(*) FROM calls WHERE result = -1"), 2)
        self.assertEqual(query(trace, FAILED_CALLS), [])
        self.assertEqual(outcomes(trace, "errors=0", "wall=1h", status=0), ["ok"] * 2)
        line = line_of("gives up", MISHAP)
        self.assertEqual(
            query(mishap_trace("no-device", 1), FAILED_CALLS),
            [("clCreateContextFromType", -1, "CL_DEVICE_NOT_FOUND", line, 1, 0)],
        )

    def test_a_build_that_the_program_gets_past_is_a_probe(self):
        trace = mishap_trace("feature")
        sql = "SELECT function, is_probe, flaw FROM failed_calls, trace_info"
        self.assertEqual(query(trace, sql), [("clBuildProgram", 1, None)])
        self.assertTrue(json_of("report", trace)["failed_calls"][0]["is_probe"])
        self.assertRegex(
            words_of("report", trace), "^Waiting in a loop: .* Probe: clBuildProgram at mishap"
        )
        self.assertIn("absent_feature", words_of("report", "--all", trace))
        self.assertEqual(outcomes(trace, "errors=0", "wall=1h", status=0), ["ok"] * 2)
        self.assertTrue(json_of("diff", mishap_trace("memory"), trace)["comparable"])
        clgantt("check", trace, "errors=0", "--range", "steady")
        failed = subjects.edited(trace, self.folder, "UPDATE stored_processes SET exit_status = 1")
        self.assertEqual(outcomes(failed, "errors=0", status=1), ["FAILED"])

    def test_an_exit_status_other_than_0_comes_first(self):
        trace = mishap_trace("no-device", 1)
        self.assertRegex(
            words_of("report", trace),
            "^Failed: the program ended with status 1. .* Failed: clCreateContextFromType",
        )
        self.assertRegex(words_of("diff", trace, trace), r"^Warning: In \S+, .* status 1\. ")

    def test_a_part_does_not_hide_a_failure_before_it(self):
        trace = mishap_trace("set-up")
        late = value(trace, "SELECT begin_ns FROM calls ORDER BY id DESC LIMIT 1 OFFSET 100")
        for part in ("--range", "steady"), ("--from", f"{late}ns"):
            with self.subTest(part):
                for limit in "wall=1h", "errors=0":
                    self.assertEqual(outcomes(trace, limit, *part, status=2), ["UNKNOWN"])
                self.assertEqual(
                    outcomes(trace, "errors=1", "wall=1h", *part, status=0), ["ok"] * 2
                )
                self.assertIn("clCreateBuffer", json_of("report", trace, *part)["flaw"])

    def test_a_kept_limit_on_errors_excuses_them_and_nothing_else(self):
        trace = mishap_trace("enqueue")
        self.assertEqual(outcomes(trace, "wall=1h", "errors=3", status=0), ["ok"] * 2)
        self.assertEqual(outcomes(trace, "wall=1h", "errors=2", status=1), ["UNKNOWN", "FAILED"])
        self.assertEqual(outcomes(mishap_trace("crash", 139), "errors=9", status=2), ["UNKNOWN"])

    def test_runs_with_the_same_failures_can_be_compared(self):
        trace, limits = mishap_trace("enqueue"), ("errors=3", "regression=1h", "--baseline")
        self.assertTrue(json_of("diff", trace, trace)["comparable"])
        clgantt("check", trace, *limits, trace)
        clgantt("check", trace, *limits, mishap_trace("build"), status=2)

    def test_a_log_cannot_act_on_the_terminal_or_fill_it(self):
        sql = "UPDATE stored_build_logs SET text = ?"
        trace = subjects.edited(mishap_trace("build"), self.folder, sql, "\x1b[2J\r\n\n" * 99)
        self.assertEqual(clgantt("report", trace).stdout.count("\\x1b[2J\n"), 4)
        self.assertEqual(clgantt("report", "--all", trace).stdout.count("\\x1b[2J\n"), 99)


class PartlySeen(BadRun):
    LIMITS = "wall=1h", "errors=0", "memory=1GiB", "idle=100%", "kernel=1h", "late-flush=1h"

    def assertNothingPasses(self, trace, cause):
        self.assertEqual(outcomes(trace, *self.LIMITS, status=2), ["UNKNOWN"] * len(self.LIMITS))
        for first, second in (trace, subjects.loop_trace()), (subjects.loop_trace(), trace):
            result = clgantt("check", first, "regression=1h", "-b", second, status=2)
            self.assertRegex(result.stdout, f"^UNKNOWN .*{cause}")
        self.assertNoGain(trace, cause)

    def test_work_that_was_left_undone(self):
        self.assertNothingPasses(mishap_trace("undone"), "no end was seen for 3 of 4 commands")

    def test_time_that_was_not_recorded(self):
        first, last = query(
            subjects.loop_trace(), "SELECT min(end_ns), max(start_ns) FROM commands"
        )[0]
        for sql, cause in (
            ("UPDATE stored_processes SET ran_on = 1, exit_status = NULL", "still running"),
            ("UPDATE stored_processes SET unrecorded_before_ns = 1000000000", "first 1.00 s"),
            ("INSERT INTO stored_stops VALUES (1, 1, 1000, 2000, 1)", "paused"),
        ):
            with self.subTest(cause):
                trace = subjects.edited(subjects.loop_trace(), self.folder, sql)
                self.assertNothingPasses(trace, cause)
                clgantt("check", trace, *self.LIMITS, "--from", f"{first}ns", "--to", f"{last}ns")
                clgantt("check", trace, "wall=1h", "--range", "steady", status=2)
                self.assertEqual(outcomes(trace, "wall=1ns", status=1), ["FAILED"])

    def test_a_finding_is_not_gone_from_a_trace_that_cannot_show_it(self):
        before, after = simulated("waits/subject.c"), simulated("once/subject.c", *WAIT_ONCE)
        sql = """UPDATE stored_calls SET state = 1, to_queued_ns = NULL, to_submit_ns = NULL,
            to_start_ns = NULL, run_ns = NULL WHERE id = (SELECT max(id) FROM commands)"""
        after = subjects.edited(after, self.folder, sql)
        diff = json_of("diff", before, after)
        self.assertEqual([f["status"] for f in diff["findings"]], ["unknown"])
        self.assertIsNone(diff["saving"]["predicted_ns"])
        self.assertRegex(words_of("diff", before, after), "Finding unknown: .* no times for 1 of")
        self.assertEqual(outcomes(after, "wait-in-loop=0", "leak=0", status=2), ["UNKNOWN", "ok"])

    def test_a_rank_that_is_missing(self):
        sql = "UPDATE stored_processes SET rank = ?1, pid = ?1 + 1"
        ranks = [subjects.edited(mishap_trace("memory"), self.folder, sql, n) for n in range(3)]
        for chosen, status in (ranks, 0), (ranks[::2], 2), (ranks[2:], 0):
            clgantt("merge", "-f", "-o", self.folder / "job.db", *chosen)
            clgantt("check", self.folder / "job.db", "memory=1GiB", status=status)


class Crashes(BadRun):
    def test_a_segfault_is_a_crash_inside_a_call_or_outside(self):
        for mode, marker in ("crash", "clCreateCommandQueueWith"), ("crash-in-call", "bad pointer"):
            with self.subTest(mode):
                trace = mishap_trace(mode, 139)
                words = words_of("report", trace)
                self.assertRegex(words, rf"^Crashed: .*mishap\.c:{line_of(marker, MISHAP)}\b")
                self.assertNotIn("stuck", words.lower())
                self.assertNoGain(trace, "crashed with signal 11")

    def test_a_wrapper_does_not_hide_a_crash(self):
        trace = record("sh", "-c", '"$0" crash; true', build("mishap.c", MISHAP))
        self.assertRegex(words_of("report", trace), "^Crashed")
        self.assertNoGain(trace, "crashed")

    def test_a_process_that_vanished_is_stuck_only_if_it_had_waited_long(self):
        sql = "UPDATE stored_processes SET exit_status = NULL, vanished = 1"
        for trace, label in (
            (mishap_trace("crash", 139), "Crashed or killed"),
            (subjects.hung_trace(), "Stuck"),
        ):
            vanished = subjects.edited(trace, self.folder, sql)
            self.assertRegex(words_of("report", vanished), f"^{label}: ")
            self.assertNoGain(vanished, "crashed or was killed")


WAIT_ONCE = (
    ("check(clFinish(queue)); /* first wait */", ""),
    ("check(clFinish(queue)); /* second wait */\n    }", "\n    } clFinish(queue);"),
)


class Credit(harness.TestCase):
    def saving(self, name, *changes, **driver):
        traces = simulated("waits/subject.c"), simulated(name, *WAIT_ONCE, *changes, **driver)
        diff = json_of("diff", *traces)
        self.assertIn(
            ("wait-in-loop", "gone"), [(f["rule"], f["status"]) for f in diff["findings"]]
        )
        self.assertEqual(
            "Not credited" in words_of("diff", *traces), not diff["saving"]["credited"]
        )
        return diff["saving"]

    def test_the_fix_alone_is_credited(self):
        saving = self.saving("once/subject.c")
        self.assertEqual((saving["credited"], saving["other_changes"]), (True, []))

    def test_a_warm_up_that_the_advice_asked_for_is_credited(self):
        kept = harness.SOURCE / "tests/analysis/gpu"
        diff = json_of("diff", kept / "eight-queues-slow.db", kept / "eight-queues-warm.db")
        self.assertTrue(diff["saving"]["credited"])

    def test_other_work_is_not(self):
        for name, change, expected in (
            ("fewer", ("ROUNDS = 200", "ROUNDS = 50"), "kernel steady ran 200 → 50 times"),
            ("wider", ("&(size_t){1}", "&(size_t){8}"), "kernel steady has the work size 1 → 8"),
            ("renamed", ("größe", "other"), "kernel größe is gone"),
        ):
            with self.subTest(name):
                saving = self.saving(f"{name}/subject.c", change)
                self.assertFalse(saving["credited"])
                self.assertIn(expected, saving["other_changes"])

    def test_faster_kernels_are_not(self):
        before = simulated("waits/subject.c", kernel_ns=20_000_000)
        saving = json_of("diff", before, simulated("once/subject.c", *WAIT_ONCE))["saving"]
        self.assertFalse(saving["credited"])
        self.assertRegex(saving["other_changes"][0], r"^kernel \S+ took 4\.\d+ s → ")

    def test_another_device_or_driver_is_named_and_not_credited(self):
        before, after = simulated("waits/subject.c"), simulated("once/subject.c", *WAIT_ONCE)
        for column, word in ("name", "device"), ("driver_version", "driver"):
            other = subjects.edited(
                after, self.folder, f"UPDATE stored_devices SET {column} = 'X9'"
            )
            change = rf"the {word} is .* but .*X9 in"
            self.assertRegex(
                words_of("diff", before, other), f"^Warning: The runs differ: {change}"
            )
            diff = json_of("diff", before, other)
            self.assertEqual((diff["comparable"], diff["saving"]["credited"]), (True, False))
            self.assertRegex(clgantt("check", other, "regression=1h", "-b", before).stderr, change)

    def test_host_work_that_went_is_not(self):
        sleep = ("    return strcmp", "    sleep(3);\n    return strcmp")
        short = ("ROUNDS = 200", "ROUNDS = 40")
        before = simulated("sleeps/subject.c", short, sleep)
        saving = json_of("diff", before, simulated("wakes/subject.c", short, *WAIT_ONCE))["saving"]
        self.assertEqual(saving["other_changes"], ["far more time went than the fix could save"])


class Disturbances(harness.TestCase):
    def test_stopped_time_is_left_out(self):
        stop = 'if (i == 100) system("kill -STOP $PPID; sleep 1; kill -CONT $PPID");'
        marker = "/* second wait */"
        program = build("stops/subject.c", SUBJECT.replace(marker, stop + marker))
        trace = self.record(program, "loop")
        report = json_of("report", trace)
        stopped, [device] = report["split_ns"]["stopped"], report["devices"]
        self.assertGreater(stopped, SECOND / 2)
        running, idle = report["wall_ns"] - stopped, device["idle_ns"] - stopped
        self.assertAlmostEqual(report["idle_share"], idle / (idle + device["busy_ns"]))
        self.assertRegex(words_of("report", "--all", trace), r" stopped \d")
        self.assertNotRegex(words_of("report", "--all", subjects.loop_trace()), r" stopped \d")

        passed = clgantt("check", trace, f"wall={running}ns", f"idle={idle}ns")
        self.assertIn("stopped or not recorded for", passed.stderr)
        clgantt("check", trace, f"wall={running - 1}ns", status=1)
        excess = running - json_of("report", subjects.loop_trace())["wall_ns"]
        clgantt("check", trace, f"regression={max(excess, 0)}ns", "-b", subjects.loop_trace())
        diff = json_of("diff", trace, subjects.loop_trace())
        self.assertEqual(diff["wall_ns"]["change"], -excess)
        self.assertIn("stopped or not recorded for", diff["warnings"][0])

    def test_a_busy_machine_is_named(self):
        sql = "UPDATE stored_cpu_samples SET runnable_ns = at_ns * ?"
        busy, quiet = (subjects.edited(subjects.loop_trace(), self.folder, sql, n) for n in (1, 0))
        for trace, baseline, said in (busy, quiet, 1), (quiet, busy, 1), (quiet, quiet, 0):
            checked = words_of("check", trace, "regression=1h", "--baseline", baseline)
            for words in checked, words_of("diff", baseline, trace):
                self.assertEqual(len(re.findall("too busy to judge", words)), said, words)
