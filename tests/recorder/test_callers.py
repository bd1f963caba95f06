"""Calls from small stacks, generated code and signal handlers do the program no harm."""

from fake_icd import FakeDriver
from harness import clgantt, needs, query, run, value
from recording import CLIENT, TestCase, line_of

# The dynamic linker would take more stack for the program's first calls than the driver does.
BOUND = {"LD_BIND_NOW": 1}


class Stacks(TestCase):
    def test_a_stack_that_is_barely_large_enough_untraced(self):
        needed = int(run(CLIENT, "stack_depth", env=BOUND).stdout)
        for scenario in ("small_coroutine", "small_thread"):
            for _, trace in self.both_ways(CLIENT, scenario, needed + 1024, env=BOUND):
                self.assertSound(trace, complete=1002)
                line = line_of("client-callers.c", "on the odd stack")
                self.assertEqual(
                    value(trace, "SELECT count(*) FROM calls WHERE line = ?", line), 1000
                )

    def test_a_callback_may_yield_to_another_coroutine(self):
        trace = self.record(CLIENT, "yielding_callback", env=FakeDriver(self.folder).env)
        self.assertSound(trace, complete=3)
        self.assertEqual(value(trace, "SELECT count(*) FROM calls WHERE end_ns IS NULL"), 0)

    def test_a_stack_ends_at_code_that_cannot_be_unwound(self):
        trace = self.record(CLIENT, "bare_frames")
        self.assertSound(trace, complete=3)
        self.assertEqual(value(trace, "SELECT count(line) FROM commands"), 3)


@needs("real-processor")
class Signals(TestCase):
    def test_handlers_that_interrupt_malloc_and_the_recorder(self):
        result, trace = next(self.both_ways(CLIENT, "signal_storm"))
        self.assertSound(trace, complete=2)
        flushes = value(trace, "SELECT count(*) FROM calls WHERE function = 'clFlush'")
        self.assertEqual(flushes, int(result.stdout))
        self.assertEqual(query(trace, "SELECT topic FROM notes"), [("unrecorded-calls",)])
        self.assertEqual(value(trace, "SELECT lost_calls FROM processes"), 0)
        limits = "errors=1000000000", "memory=1GiB", "leak=0", "wall=1h"
        verdicts = clgantt("check", trace, *limits, status=2)
        outcomes = [line.split()[0] for line in verdicts.stdout.splitlines()]
        self.assertEqual(outcomes, ["UNKNOWN", "UNKNOWN", "UNKNOWN", "ok"])

    def test_commands_from_handlers_run_and_are_said_to_be_missing(self):
        result, trace = next(self.both_ways(CLIENT, "signal_stack"))
        self.assertEqual(result.stdout, "4\n")
        self.assertSound(trace, complete=3)
        self.assertEqual(query(trace, "SELECT topic FROM notes"), [("unrecorded-commands",)])
        report = " ".join(clgantt("report", trace).stdout.split())
        self.assertIn("signal handlers are not recorded: 4, of which enqueues: 2", report)


class StandardError(TestCase):
    @needs("layers")
    def test_no_warning_goes_to_a_file_that_took_its_place(self):
        data = self.folder / "data.txt"
        env = FakeDriver(self.folder, kernel_ns=1).env
        for flags in (["--force"], ["--force", "--layer-only"]):
            trace = self.record(CLIENT, "reuse_stderr", data, env=env, flags=flags)
            self.assertEqual(data.read_text(), "data\n")
            self.assertIn("open files", value(trace, "SELECT stop_reason FROM processes"))

    def test_a_file_that_was_standard_error_from_the_start_gets_it(self):
        log = self.folder / "log"
        env = self.preload_environment("missing/trace.db")
        run("sh", "-c", 'exec "$0" run 2>"$1"', CLIENT, log, env=env)
        self.assertIn("runs on unrecorded", log.read_text())
