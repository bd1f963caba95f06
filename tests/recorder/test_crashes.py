"""However the program ends, the trace has every call, and the times that a wait had covered."""

import os
import random
import resource
import signal
import time

from fake_icd import FakeDriver
from harness import CLGANTT, clgantt, needs, query, value
from recording import CLIENT, TestCase, kill_group, line_of, wait_until

KILLS = int(os.environ.get("CLGANTT_TEST_KILLS", 9))


class Endings(TestCase):
    def test_crashes_and_signals(self):
        endings = {"abort": signal.SIGABRT, "_exit": None}
        for number in (signal.SIGSEGV, signal.SIGINT, signal.SIGTERM, signal.SIGKILL):
            endings[int(number)] = number
        for ending, number in endings.items():
            recorded, preloaded = self.both_ways(CLIENT, "end_by", ending, status=None)
            with self.subTest(ending=ending):
                status = 128 + number if number else 3
                self.assertEqual(recorded[0].returncode, status)
                self.assertEqual(value(recorded[1], "SELECT exit_status FROM processes"), status)
                self.assertEqual(preloaded[0].returncode, -number if number else 3)
                wait_until(lambda: not os.path.exists(f"{preloaded[1]}.spool"))
                for _, trace in (recorded, preloaded):
                    self.assertSound(trace, complete=10, unfinished=1)

    def test_exec(self):
        trace = self.record(CLIENT, "end_by", "exec")
        self.assertSound(trace, complete=14, unfinished=1)
        self.assertEqual(query(trace, "SELECT exit_status FROM processes"), [(None,), (0,)])

    def test_exit_does_not_wait_for_a_command_that_cannot_run(self):
        for _, trace in self.both_ways(CLIENT, "exit_with_stuck_command", status=5):
            self.assertSound(trace, complete=10, unfinished=1)

    def test_calls_from_destructors(self):
        for state in ("idle", "stuck"):
            for _, trace in self.both_ways(CLIENT, "late_release", state):
                last = value(trace, "SELECT function FROM calls ORDER BY id DESC LIMIT 1")
                self.assertEqual(last, "clReleaseMemObject")

    def start_hang(self, trace):
        process = self.start(CLGANTT, "record", "-q", "-o", trace, "--", CLIENT, "hang")
        pid = int(process.stdout.readline())
        with open(f"/proc/{pid}/stat") as stat:
            wait_until(lambda: stat.seek(0) == 0 and stat.read().split(") ")[1][0] == "S")
        return process

    def assertStuck(self, trace):
        report = clgantt("report", trace).stdout
        opening = " ".join(report.split("\n\n")[0].split())
        self.assertIn("clFinish", opening)
        self.assertIn(f"client-endings.c:{line_of('client-endings.c', 'stuck here')}", opening)
        self.assertIn("user event", opening)
        self.assertSound(trace, complete=10, unfinished=1)

    @needs("own-threads")
    def test_a_hang_that_is_ended_through_record(self):
        trace = self.folder / "trace.db"
        process = self.start_hang(trace)
        self.assertIn("still being recorded", clgantt("report", trace).stderr)
        busy = clgantt("record", "--force", "-o", trace, "--", "true", status=2)
        self.assertRefused(busy, "being recorded")
        process.terminate()
        self.assertEqual(process.wait(), 128 + signal.SIGTERM)
        self.assertStuck(trace)

    @needs("own-threads")
    def test_the_next_command_recovers_when_ingest_is_killed_too(self):
        trace = self.folder / "trace.db"
        process = self.start_hang(trace)
        kill_group(process)
        process.wait()
        self.assertStuck(trace)
        self.assertEqual(value(trace, "SELECT topic FROM notes"), "recovered")
        self.assertEqual([path.name for path in self.folder.iterdir()], ["trace.db"])

    def test_kills_at_random_moments(self):
        """In turn: the program under `record`, both of them, and the program under a preload."""
        chance = random.Random(1)
        for turn in range(KILLS):
            trace = self.folder / f"{turn}.db"
            if turn % 3 == 2:
                env = self.preload_environment(trace.name)
                process = self.start(CLIENT, "until_killed", env=env)
            else:
                process = self.start(CLGANTT, "record", "-q", "-o", trace, CLIENT, "until_killed")
            pid = int(process.stdout.readline())
            first = process.stdout.readline()
            time.sleep(chance.uniform(0, 0.1))
            os.kill(-process.pid if turn % 3 == 1 else pid, signal.SIGKILL)
            covered = int([first, *process.stdout.read().split()][-1])
            process.wait()
            self.assertGreater(covered, 0)
            clgantt("report", trace)
            self.assertSound(trace)
            timed = value(
                trace,
                "SELECT count(end_ns) FROM (SELECT end_ns FROM commands ORDER BY id LIMIT ?)",
                covered,
            )
            self.assertEqual(timed, covered, f"turn {turn}")
            trace.unlink()


class NoRoom(TestCase):
    def test_a_file_size_limit(self):
        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))

        env = FakeDriver(self.folder, kernel_ns=1).env  # PoCL's compiler writes larger files
        for result, trace in self.both_ways(CLIENT, "run", 30000, env=env, preexec_fn=limit):
            self.assertCutShort(result, trace, "File too large")
