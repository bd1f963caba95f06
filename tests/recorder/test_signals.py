"""What is sent to `record` reaches the program, once, and job control works."""

import ctypes
import itertools
import os
import pty
import select
import signal
import sys

from harness import CLGANTT, TIMEOUT_S, environment
from processes import children_of, sampler_of
from recording import TestCase, state_of, wait_until

MARK = signal.SIGRTMAX  # the last to be taken, so that all before it have been printed

# Prints its pid, then each signal and how it was sent.
LISTENER = """import os, signal, sys
if "alone" in sys.argv:
    os.setpgid(0, 0)
signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
print(os.getpid(), flush=True)
while True:
    info = signal.sigwaitinfo(signal.valid_signals())
    print(info.si_signo, info.si_code, flush=True)"""


class Signals(TestCase):
    def command(self, *program):
        return CLGANTT, "record", "-o", self.folder / "t.db", "--", *program

    def start_listener(self, *arguments):
        self.job = self.start_job(*self.command(sys.executable, "-ISc", LISTENER, *arguments))
        self.pid = int(self.job.stdout.readline())
        self.addCleanup(os.kill, self.pid, signal.SIGKILL)

    def heard(self):
        self.job.send_signal(MARK)
        lines = iter(self.job.stdout.readline, f"{MARK:d} 0\n")
        return [tuple(map(int, line.split())) for line in lines]

    def test_every_signal_is_passed_on(self):
        self.start_listener()
        for number in signal.valid_signals() - {signal.SIGKILL, signal.SIGSTOP, MARK}:
            self.job.send_signal(number)
            self.assertEqual(self.heard(), [(number, 0)])

    def test_a_signal_to_the_group_arrives_once(self):
        for arguments in ((), ("alone",)):
            self.folder /= "next"
            self.folder.mkdir()
            self.start_listener(*arguments)
            for number in (signal.SIGTERM, signal.SIGWINCH, signal.SIGRTMIN, signal.SIGRTMIN):
                os.killpg(self.job.pid, number)
                self.assertEqual(self.heard(), [(number, 0)])
                self.job.send_signal(number)
                self.assertEqual(self.heard(), [(number, 0)])

    def test_queued_signals_stay_queued(self):
        self.start_listener()
        for _ in range(5):
            ctypes.CDLL(None).sigqueue(self.job.pid, int(signal.SIGRTMIN), ctypes.c_void_p(1))
        self.assertEqual(self.heard(), [(signal.SIGRTMIN, -1)] * 5)

    def test_only_record_answers_to_its_name(self):
        self.start_listener()
        sampler_of(self.job.pid)
        self.heard()
        helpers = set(children_of(self.job.pid)) - {self.pid}
        self.assertEqual(len(helpers), 2)
        for helper, name in itertools.product(helpers, ("comm", "cmdline")):
            with open(f"/proc/{helper}/{name}") as text:
                self.assertNotIn("clgantt", text.read())
        self.job.kill()
        wait_until(lambda: all(state_of(helper) in (None, "Z") for helper in helpers))

    def test_record_stops_and_goes_on_with_the_program(self):
        job = self.start_job(*self.command("sh", "-c", "echo $$; exec cat"))
        pid = int(job.stdout.readline())
        for send in (os.killpg, os.kill):
            send(job.pid, signal.SIGTSTP)
            self.assertEqual(os.WSTOPSIG(os.waitpid(job.pid, os.WUNTRACED)[1]), signal.SIGTSTP)
            self.assertEqual(state_of(pid), "T")
            send(job.pid, signal.SIGCONT)
            print("awake", file=job.stdin)
            self.assertEqual(job.stdout.readline(), "awake\n")
            wait_until(lambda: state_of(job.pid) == "S")
        job.communicate()
        self.assertEqual(job.returncode, 0)

    def test_the_keys_of_a_terminal(self):
        """An interactive shell sees Ctrl+Z, `fg` and Ctrl+C as it does without `record`."""
        pid, terminal = pty.fork()
        if pid == 0:
            signal.signal(signal.SIGINT, signal.SIG_DFL)  # ignored in a shell's background job
            os.execvpe("sh", ["sh", "-i"], environment(PS1="", ENV=None))
        self.addCleanup(os.waitpid, pid, 0)
        self.addCleanup(os.close, terminal)

        def answer(keys, expected):
            os.write(terminal, keys.encode())
            seen = ""
            while expected not in seen:
                self.assertTrue(select.select([terminal], [], [], TIMEOUT_S)[0], seen)
                seen += os.read(terminal, 4096).decode()

        line = " ".join(map(str, self.command("sed -u s/i/o/")))
        answer(f"{line}\nping\n", "pong")
        answer("\x1a", "Stopped")
        answer("fg\nping\n", "pong")
        answer("\x03", "no OpenCL call")
        answer("echo status $?\n", "status 130")
