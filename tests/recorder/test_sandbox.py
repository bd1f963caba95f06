"""A program that restricts its system calls with seccomp is not killed for the recorder's."""

from fake_icd import FakeDriver
from harness import clgantt, value
from recording import CLIENT, TestCase


class Sandbox(TestCase):
    def test_ordinary_system_calls_suffice(self):
        for result, trace in self.both_ways(CLIENT, "sandboxed"):
            self.assertEqual(result.stderr, "")
            self.assertSound(trace, complete=3007)
            hashed = "SELECT count(content_id) FROM transfers"
            self.assertGreaterEqual(value(trace, hashed), 1)

    def test_no_process_is_started_from_a_sandbox(self):
        env = FakeDriver(self.folder).env
        _, (result, trace) = self.both_ways(CLIENT, "sandboxed_first", 5, env=env)
        self.assertIn("'clgantt report' will finish", result.stderr)
        clgantt("report", trace)
        self.assertSound(trace, complete=5)
