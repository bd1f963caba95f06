"""What the recorder's tests share."""

import os
import signal
import subprocess
import sys
import time

import harness
from harness import BUILD, RECORDER, clgantt, query, run, value

CLIENT = BUILD / "recorder-client"
# More interpreters to try, each with PyOpenCL and its headers.
PYTHONS = [sys.executable, *os.environ.get("CLGANTT_TEST_PYTHONS", "").split()]

# Commands whose times are out of order, before their enqueue, or after a wait that covered them.
MISPLACED = """
    SELECT count(*) FROM commands JOIN calls AS enqueue ON enqueue.id = commands.call_id
    WHERE queued_ns < enqueue.begin_ns OR start_ns < enqueue.begin_ns OR submit_ns < queued_ns
        OR start_ns < submit_ns OR commands.end_ns < start_ns
        OR (enqueue.blocking AND commands.kind != 'write' AND commands.end_ns > enqueue.end_ns)
        OR commands.end_ns > (
            SELECT end_ns FROM calls WHERE calls.id > enqueue.id AND calls.id < enqueue.id + 64
                AND function = 'clFinish' AND queue_id = commands.queue_id
                AND begin_ns >= enqueue.end_ns LIMIT 1)
        OR commands.id IN (
            SELECT command_id FROM call_events JOIN calls ON calls.id = call_events.call_id
            JOIN commands AS awaited ON awaited.id = command_id
            WHERE function = 'clWaitForEvents' AND awaited.end_ns > calls.end_ns)"""


def states(trace):
    return dict(query(trace, "SELECT state, count(*) FROM commands GROUP BY state"))


def line_of(name, marker):
    lines = (harness.SOURCE / "tests/recorder" / name).read_text().splitlines()
    [number] = [number for number, line in enumerate(lines, 1) if marker in line]
    return number


def wait_until(condition):
    deadline = time.monotonic() + harness.TIMEOUT_S
    while not condition():
        if time.monotonic() > deadline:
            raise AssertionError("gave up waiting")
        time.sleep(0.005)


def state_of(pid):
    """The kernel's letter for the process, or None once it is gone."""
    try:
        with open(f"/proc/{pid}/stat") as stat:
            return stat.read().rsplit(") ", 1)[1][0]
    except (FileNotFoundError, ProcessLookupError):
        return None


def wait_until_sampled(trace, pid):
    wait_until(lambda: os.path.exists(f"{trace}.spool/{pid}-0.samples"))


def kill_group(process):
    try:
        os.killpg(process.pid, signal.SIGKILL)
    except ProcessLookupError:
        pass


class TestCase(harness.TestCase):
    def preload_environment(self, name, env=None):
        env = env or {}
        preload = ":".join(str(path) for path in (env.get("LD_PRELOAD"), RECORDER) if path)
        return {**env, "LD_PRELOAD": preload, "CLGANTT_OUTPUT": self.folder / name}

    def both_ways(self, *command, env=None, **options):
        """Runs a command under `record`, then under a bare preload. Gives each result and trace."""
        self.runs = getattr(self, "runs", 0) + 1
        trace = self.folder / f"record-{self.runs}.db"
        yield clgantt("record", "-q", "-o", trace, "--", *command, env=env, **options), trace
        name = f"preload-{self.runs}.db"
        yield run(*command, env=self.preload_environment(name, env), **options), self.folder / name

    def start(self, *command, env=None):
        """Starts a command in a process group of its own, with its output on a pipe."""
        process = subprocess.Popen(
            [str(word) for word in command],
            env=harness.environment(**(env or {})),
            stdout=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )
        self.enter(process)
        self.addCleanup(kill_group, process)
        return process

    def start_job(self, *command, env=None):
        """Starts a command as a shell does, so that it can be stopped. Its input is a pipe too."""
        process = subprocess.Popen(
            [str(word) for word in command],
            env=harness.environment(**(env or {})),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            bufsize=1,
            preexec_fn=os.setpgrp,
        )
        self.enter(process)
        self.addCleanup(kill_group, process)
        return process

    def assertSound(self, trace, **expected_states):
        self.assertEqual(value(trace, "PRAGMA integrity_check"), "ok")
        self.assertEqual(value(trace, MISPLACED), 0)
        if expected_states:
            self.assertEqual(states(trace), expected_states)
        clgantt("report", trace)

    def assertCutShort(self, result, trace, reason):
        """For the scenario `run 30000`."""
        self.assertEqual(result.stdout, "done\n")
        self.assertEqual(result.stderr.count("unrecorded"), 1, result.stderr)
        self.assertSound(trace)
        [(lost, stop_reason)] = query(trace, "SELECT lost_calls, stop_reason FROM processes")
        self.assertIn(reason, stop_reason)
        self.assertEqual(sum(states(trace).values()) + lost, 30000 + 1)
        self.assertIn(reason, " ".join(clgantt("report", trace).stdout.split()))
