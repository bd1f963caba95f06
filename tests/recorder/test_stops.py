"""Time in which the program did not run, through no fault of its own."""

import ctypes
import os
import signal
import time

from harness import CLGANTT, query, value
from processes import sampler_of
from recording import CLIENT, TestCase, state_of, wait_until, wait_until_sampled

STOP_S = 0.4
PTRACE_ATTACH, PTRACE_DETACH = 16, 17


def now():
    return time.clock_gettime_ns(time.CLOCK_MONOTONIC_RAW)


def by_signal(stop, send=os.kill):
    return lambda pid: send(pid, stop), lambda pid: send(pid, signal.SIGCONT)


def to_group(pid, number):
    os.killpg(os.getpgid(pid), number)


def trace_threads(request, pid):
    for tid in map(int, os.listdir(f"/proc/{pid}/task")):
        assert ctypes.CDLL(None).ptrace(request, tid, None, None) == 0
        if request == PTRACE_ATTACH:
            os.waitpid(tid, 0x40000000)  # __WALL


DEBUGGER = (
    lambda pid: trace_threads(PTRACE_ATTACH, pid),
    lambda pid: trace_threads(PTRACE_DETACH, pid),
)


class Stops(TestCase):
    def setUp(self):
        super().setUp()
        self.trace = self.folder / "trace.db"

    def start_recording(self, *command):
        return self.start_job(CLGANTT, "record", "-qf", "-o", self.trace, *command)

    def stops(self):
        wait_until(lambda: not os.path.exists(f"{self.trace}.spool"))
        self.assertSound(self.trace)
        origin = value(self.trace, "SELECT monotonic_origin_ns FROM stored_processes")
        return query(self.trace, "SELECT begin_ns + ?1, end_ns + ?1 FROM stops", origin)

    def check_stops(self, job, *ways):
        """Each stop meets the time in which the test saw the program stand still, and has no call
        begin or end in it."""
        pid = int(job.stdout.readline())
        wait_until_sampled(self.trace, pid)
        seen = []
        for stop, go_on in ways:
            stop(pid)
            wait_until(
                lambda: all(state_of(tid) in "Tt" for tid in os.listdir(f"/proc/{pid}/task"))
            )
            begin = now()
            time.sleep(STOP_S)
            seen.append((begin, now()))
            go_on(pid)
            time.sleep(0.1)
        os.kill(pid, signal.SIGTERM)
        job.communicate()
        stops = self.stops()
        self.assertEqual(len(stops), len(seen), stops)
        for (begin, end), (seen_begin, seen_end) in zip(stops, seen):
            self.assertGreater(min(end, seen_end) - max(begin, seen_begin), STOP_S * 1e9 / 2)
        inside = """SELECT count(*) FROM calls, stops WHERE calls.begin_ns > stops.begin_ns
            AND calls.begin_ns < stops.end_ns OR calls.end_ns > stops.begin_ns
            AND calls.end_ns < stops.end_ns"""
        self.assertEqual(value(self.trace, inside), 0)

    def test_under_record(self):
        ways = by_signal(signal.SIGSTOP), DEBUGGER, by_signal(signal.SIGTSTP, to_group)
        self.check_stops(self.start_recording(CLIENT, "until_killed"), *ways)

    def test_under_a_wrapper_with_record_stopped_too(self):
        job = self.start_recording("sh", "-c", '"$0" hang; exit', CLIENT)
        self.check_stops(job, *(by_signal(s, to_group) for s in (signal.SIGTSTP, signal.SIGSTOP)))

    def test_with_every_process_suspended_as_by_a_batch_system(self):
        job = self.start_recording(CLIENT, "hang")
        sampler = sampler_of(job.pid)

        def to_all(pid, number):
            time.sleep(STOP_S * (number == signal.SIGSTOP))  # the sampler sees the program at rest
            for each in sampler, job.pid, pid:
                os.kill(each, number)

        self.check_stops(job, by_signal(signal.SIGSTOP, to_all))

    def test_through_record(self):
        job = self.start_recording(CLIENT, "hang")
        self.check_stops(job, by_signal(signal.SIGTSTP, lambda _, number: job.send_signal(number)))

    def test_under_a_bare_preload(self):
        job = self.start_job(CLIENT, "hang", env=self.preload_environment(self.trace.name))
        self.check_stops(job, by_signal(signal.SIGTSTP, to_group))

    def test_the_program_is_not_stopped_with_record_and_the_sampler_alone(self):
        job = self.start_recording(CLIENT, "hang")
        wait_until_sampled(self.trace, int(job.stdout.readline()))
        helpers = job.pid, sampler_of(job.pid)
        for number in signal.SIGSTOP, signal.SIGCONT:
            time.sleep(STOP_S)
            for pid in helpers:
                os.kill(pid, number)
        job.terminate()
        self.assertEqual(self.stops(), [])

    def test_waiting_for_a_core(self):
        """The program shares its only core with a process that never sleeps."""
        core = min(os.sched_getaffinity(0))
        script = f'taskset -c {core} sh -c "while :; do :; done" & taskset -c {core} "$@"; kill $!'
        trace = self.record("sh", "-c", script, "sh", CLIENT, "run", 20000)
        self.assertEqual(value(trace, "SELECT count(*) - count(runnable_ns) FROM cpu_samples"), 0)
        [(cpu_ns, runnable_ns)] = query(
            trace,
            "SELECT max(cpu_ns), max(runnable_ns) FROM cpu_samples JOIN threads ON id = thread_id "
            "WHERE tid = (SELECT pid FROM processes)",
        )
        self.assertGreater(runnable_ns, cpu_ns / 4)
