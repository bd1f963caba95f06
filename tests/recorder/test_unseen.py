"""The program and its driver notice nothing."""

import re

from fake_icd import FakeDriver
from harness import RECORDER, needs, query, run, value
from recording import CLIENT, TestCase

# All that the recorder may ask of a driver on its own.
ADDED_CALLS = re.compile(r"clGet\w+Info|clRetainEvent|clReleaseEvent")


def program_calls(driver):
    return [call.function for call in driver.calls() if not ADDED_CALLS.fullmatch(call.function)]


class Unseen(TestCase):
    @needs("own-threads")
    def test_all_that_the_program_can_observe_is_the_same(self):
        untraced = run(CLIENT, "observe", status=42)
        self.assertIn("children -1, SIGCHLD 0", untraced.stdout)
        for result, trace in self.both_ways(CLIENT, "observe", status=42):
            self.assertEqual((result.stdout, result.stderr), (untraced.stdout, untraced.stderr))
            self.assertEqual(value(trace, "SELECT exit_status FROM processes"), 42)

    def test_nothing_is_added_for_the_driver(self):
        for scenario in ("run", "never_wait", "wait_each"):
            for pending in ({}, {"pending_end": 0}):
                plain, traced = (
                    FakeDriver(self.folder, lazy=True, log=True, **pending) for _ in range(2)
                )
                run(CLIENT, scenario, 300, env=plain.env)
                self.record(CLIENT, scenario, 300, env=traced.env, flags=["--force"])
                self.assertEqual(program_calls(traced), program_calls(plain))
                self.assertEqual(traced.early_status_queries(), [])

    def test_events_are_let_go(self):
        for scenario, count, most in (
            ("wait_each", 100, 2),
            ("only_poll", 100, 2),
            ("never_wait", 20000, 4200),
        ):
            driver = FakeDriver(self.folder, log=True, kernel_ns=1, latency_ns=0, queue_depth=50)
            self.record(CLIENT, scenario, count, env=driver.env, flags=["--force"])
            self.assertLessEqual(driver.most_live_events(), most, scenario)

    def test_host_only_touches_no_queue_or_event(self):
        driver = FakeDriver(self.folder, log=True)
        trace = self.record(CLIENT, "run", 50, env=driver.env, flags=["--host-only"])
        self.assertSound(trace, untimed=50)
        self.assertEqual([c.fields["profiling"] for c in driver.calls("clCreateCommandQ")], [0])
        self.assertEqual({c.fields["wants_event"] for c in driver.calls("clEnqueue")}, {0})
        self.assertEqual([name for name in driver.counts() if "Event" in name], [])

    def test_host_only_under_a_bare_preload(self):
        env = self.preload_environment("trace.db", {"CLGANTT_HOST_ONLY": 1})
        run(CLIENT, "run", 5, env=env)
        self.assertSound(self.folder / "trace.db", untimed=5)

    def test_only_entry_points_are_exported(self):
        names = run("nm", "-D", "--defined-only", RECORDER).stdout.split()[2::3]
        self.assertIn("clFinish", names)
        ways_out = """_Exit _exit quick_exit execl execle execlp execv execve execveat execvp execvpe
            fexecve""".split()
        others = [name for name in names if not re.match("cl[A-Z]", name)]
        self.assertCountEqual(others, ["dlsym", "InitializeInjectionNvtx2", *ways_out])

    def test_a_program_without_opencl_leaves_nothing(self):
        script = "cat; echo trouble >&2; exit 7"
        result = run(
            "sh", "-c", script, input="in", status=7, env={"LD_PRELOAD": RECORDER}, cwd=self.folder
        )
        self.assertEqual((result.stdout, result.stderr), ("in", "trouble\n"))
        self.assertEqual(list(self.folder.iterdir()), [])

    @needs("svm")
    def test_a_trace_holds_no_environment(self):
        trace = self.record(CLIENT, "every_command", env={"TOKEN": "not-for-the-trace"})
        self.assertTrue(query(trace, "SELECT * FROM commands"))
        self.assertNotIn(b"not-for-the-trace", trace.read_bytes())
