"""NVTX ranges in a recording that covers only a part of the run."""

import time

from harness import BUILD, CLGANTT, clgantt, query, value
from recording import TestCase

COUNTS = "SELECT name, count(*) FROM ranges GROUP BY 1"
NOTES = "SELECT count(*) FROM notes WHERE topic = 'ranges'"


class Ranges(TestCase):
    def begin(self, *flags, n_early=0):
        """The program has the range "set-up" open throughout."""
        self.trace = self.folder / "trace.db"
        command = BUILD / "host-subject", "requests", n_early
        self.job = self.start_job(
            CLGANTT, "record", "-qf", "-o", self.trace, *flags, "--", *command
        )
        self.assertEqual(self.job.stdout.readline(), "ready\n")

    def ask(self, line):
        print(line, file=self.job.stdin)
        self.assertEqual(self.job.stdout.readline(), "ready\n")

    def end(self):
        self.job.communicate()
        self.assertSound(self.trace)
        return dict(query(self.trace, COUNTS))

    def test_ranges_before_the_first_call_are_kept(self):
        self.begin(n_early=20_000)
        self.assertEqual(self.end(), {"set-up": 1, "load": 20_000})
        self.assertEqual(value(self.trace, NOTES), 0)

    def test_too_many_of_those_cost_the_oldest_that_have_ended(self):
        self.begin(n_early=400_000)
        counts = self.end()
        self.assertEqual(counts["set-up"], 1)
        self.assertTrue(250_000 < counts["load"] < 400_000, counts)
        self.assertEqual(value(self.trace, NOTES), 1)

    def test_a_range_that_is_open_when_a_part_begins(self):
        self.begin("--paused", n_early=5000)
        for _ in range(2):
            self.ask("r 5000")
            clgantt("control", self.trace, "start")
            self.ask("work")
            clgantt("control", self.trace, "stop")
        self.assertEqual(self.end(), {"set-up": 2, "request": 2})
        sql = "SELECT r.name, depth, count(*) FROM command_ranges JOIN ranges r ON r.id = range_id GROUP BY 1"
        commands = value(self.trace, "SELECT count(*) FROM commands")
        self.assertEqual(
            query(self.trace, sql), [("request", 1, commands), ("set-up", 0, commands)]
        )

    def test_ranges_after_the_last_call_push_no_call_out(self):
        self.begin("--last=100ms")
        self.ask("work")
        (spool,) = self.folder.glob("*.spool/*.spool")
        for _ in range(2):
            self.ask("r 5000")
            time.sleep(2.2)  # what is kept, with the slack
        size = spool.stat().st_size
        self.ask("r 5000")
        self.assertEqual(spool.stat().st_size, size)
        counts = self.end()
        self.assertGreater(value(self.trace, "SELECT count(*) FROM commands"), 0)
        self.assertEqual(counts["set-up"], 1)
        self.assertTrue(5000 <= counts["poll"] < 15_000, counts)
        self.assertEqual(value(self.trace, NOTES), 1)
