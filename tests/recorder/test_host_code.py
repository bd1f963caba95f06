"""Host time gets the name of the code that took it, wherever in the run it lies."""

import json

from harness import BUILD, clgantt, has, query, run, value
from recording import TestCase, line_of

SUBJECT = BUILD / "blame-subject"
LEADS = "SELECT line, message, advice, cost_ns FROM leads WHERE rule = ? ORDER BY cost_ns DESC"


def line(marker):
    return line_of("blame-subject.c", f"/* {marker} */")


class HostCode(TestCase):
    @classmethod
    def setUpClass(cls):
        run(SUBJECT)  # fills the driver's cache

    def study(self, how):
        self.trace = self.record(SUBJECT, how, name=f"{how}.db")
        return json.loads(clgantt("report", "--json", self.trace).stdout)

    def test_work_before_the_first_and_after_the_last_command(self):
        for how, part, when in (
            ("prologue", "startup", "before its first command"),
            ("epilogue", "teardown", "after its last command"),
        ):
            with self.subTest(how):
                report = self.study(how)
                [(at, message, _, cost_ns)] = query(self.trace, LEADS, "host-bound")
                self.assertEqual(at, line("the conversion"))
                self.assertIn(when, message)
                self.assertTrue(2e8 < cost_ns <= report["split_ns"][part])
                self.assertIn("convert", report["verdict"])
                top = report["idle_by_code"][0]
                self.assertEqual((top["function"], top["part"]), ("convert", part))
                sql = "SELECT function, part FROM idle_by_code LIMIT 1"
                self.assertEqual(query(self.trace, sql), [("convert", part)])
                if has("viewer"):
                    clgantt(
                        "render", self.trace, "--finding=host-bound", "-o", self.folder / "a.png"
                    )

    def test_time_in_many_small_functions_goes_to_their_caller(self):
        report = self.study("spread")
        _, message, _, cost_ns = query(self.trace, LEADS, "host-bound")[0]
        self.assertRegex(message, "while prepare at .* in the functions that it calls")
        self.assertGreater(cost_ns, report["split_ns"]["host_work"] / 2)

    def test_a_query_that_is_not_logged_is_named(self):
        self.study("queries")
        at, message, advice, _ = query(self.trace, LEADS, "host-bound")[0]
        self.assertEqual(at, line("the query"))
        self.assertIn("is in clGetDeviceInfo", message)
        self.assertIn("ask once", advice)
        sql = "SELECT callee FROM idle_by_code WHERE part = 'host_work' LIMIT 1"
        self.assertEqual(value(self.trace, sql), "clGetDeviceInfo")

    def test_a_long_sleep_does_not_wait_for_a_busy_thread(self):
        self.study("paced")
        sql = "SELECT function, paces FROM idle_by_code WHERE part = 'host_work' LIMIT 1"
        self.assertEqual(query(self.trace, sql), [("main", 1)])

    def test_polling_that_never_ends(self):
        for how, words in (
            ("poll-failed", f"a failed event .* enqueued at .*:{line('the marker')}, failed"),
            ("poll-user", "a failed event .* the user event .* was set to an error"),
            ("poll-pending", "a pending event 300 times .* was not seen to finish"),
        ):
            with self.subTest(how):
                report = self.study(how)
                [(at, message, _, cost_ns)] = query(self.trace, LEADS, "endless-polling")
                self.assertEqual(at, line("the poll"))
                self.assertRegex(message, words)
                self.assertGreater(cost_ns, 2e8)
                last_poll_ns = value(self.trace, "SELECT max(end_ns) FROM calls WHERE polls")
                self.assertLessEqual(
                    report["split_ns"]["teardown"], report["wall_ns"] - last_poll_ns
                )

    def test_a_loop_that_sees_the_failure_is_no_fault(self):
        self.study("poll-rightly")
        self.assertEqual(query(self.trace, LEADS, "endless-polling"), [])

    def test_a_function_named_after_the_call_is_passed_over(self):
        self.study("plain")
        sql = "SELECT DISTINCT line FROM calls WHERE function = 'clFinish'"
        self.assertEqual(value(self.trace, sql), line("the wait"))
