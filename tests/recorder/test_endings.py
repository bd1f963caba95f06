"""The trace tells a crash from an exit, also of a process that is not the child of `record`."""

import os
import platform
import re
import signal
import sys

from harness import CLGANTT, clgantt, has, query, run
from processes import sampler_of
from recording import TestCase, state_of, wait_until, wait_until_sampled

# Uses OpenCL, prints its pid, and runs the statement that it is then sent.
PROGRAM = """import ctypes, os, resource
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
libc = ctypes.CDLL(None)
ctypes.CDLL("libOpenCL.so.1").clGetPlatformIDs(0, None, ctypes.byref(ctypes.c_uint()))
words = lambda *texts: (ctypes.c_char_p * (len(texts) + 1))(*texts)
print(os.getpid(), flush=True)
exec(input())"""
PYTHON = (sys.executable, "-ISc", PROGRAM)
CRASH = "ctypes.string_at(0)"
SHELL = ("sh", "-c", '"$@"; exit $?', "sh")

# Only from this version on does the kernel keep a status that the parent has collected.
KEEPS_STATUS = [int(part) for part in re.findall(r"\d+", platform.release())[:2]] >= [6, 15]


class Endings(TestCase):
    def setUp(self):
        super().setUp()
        self.trace = self.folder / "trace.db"

    def start_recording(self, *wrapper, flags=()):
        return self.start_job(CLGANTT, "record", "-qf", "-o", self.trace, *flags, *wrapper, *PYTHON)

    def ending(self):
        clgantt("report", self.trace)
        [row] = query(self.trace, "SELECT exit_status, vanished FROM processes")
        return row

    def end_watched(self, process, statement):
        wait_until_sampled(self.trace, int(process.stdout.readline()))
        process.communicate(statement + "\n")
        return self.ending()

    def end_unwatched(self, statement):
        """Nobody sees the status, as `record` is killed first. Gives the output too."""
        process = self.start_recording()
        process.stdout.readline()
        process.kill()
        process.wait()
        output = process.communicate(statement + "\n")[0]
        return *self.ending(), output

    def assertCrashed(self, ending, number):
        allowed = [(128 + number, 0)] if KEEPS_STATUS else [(128 + number, 0), (None, 1)]
        self.assertIn(ending, allowed)

    def test_a_crash_under_a_wrapper(self):
        for wrapper in (SHELL, ("timeout", "100"), ("sh", "-c", '"$@"; true', "sh")):
            ending = self.end_watched(self.start_recording(*wrapper), CRASH)
            self.assertCrashed(ending, signal.SIGSEGV)

    def test_a_kill_under_a_bare_preload(self):
        process = self.start_job(*PYTHON, env=self.preload_environment(self.trace.name))
        self.assertCrashed(self.end_watched(process, "os.kill(os.getpid(), 9)"), signal.SIGKILL)

    def test_a_crash_that_the_parent_has_not_collected(self):
        process = self.start_job(*PYTHON, env=self.preload_environment(self.trace.name))
        wait_until_sampled(self.trace, int(process.stdout.readline()))
        process.terminate()
        wait_until(lambda: not os.path.exists(f"{self.trace}.spool"))
        self.assertEqual(self.ending(), (128 + signal.SIGTERM, 0))

    def test_a_crash_while_exiting(self):
        statement = "libc.on_exit(libc.abort, None); libc.exit(0)"
        ending = self.end_watched(self.start_recording(*SHELL), statement)
        self.assertCrashed(ending, signal.SIGABRT)

    def test_a_status_under_a_wrapper(self):
        self.assertEqual(self.end_watched(self.start_recording(*SHELL), "os._exit(4)"), (4, 0))

    def test_only_the_status_of_the_wrapper_is_known(self):
        """The process comes and goes while the sampler stands still."""
        for flags in [(), ("--layer-only",)][: 1 + has("layers")]:
            wrapper = ("sh", "-c", 'echo; read go; "$@"; exit $?', "sh")
            process = self.start_recording(*wrapper, flags=flags)
            process.stdout.readline()
            sampler = sampler_of(process.pid)
            for pid in process.pid, sampler:
                os.kill(pid, signal.SIGSTOP)
            print("go", CRASH, sep="\n", file=process.stdin)
            pid = int(process.stdout.readline())
            wait_until(lambda: state_of(pid) is None)
            process.send_signal(signal.SIGCONT)
            self.assertEqual(process.wait(), 139)
            self.assertEqual(self.ending(), (None, 1))
            [(text,)] = query(self.trace, "SELECT text FROM notes WHERE topic = 'vanished'")
            self.assertIn("status 139", text)

    def test_a_crash_that_nobody_saw(self):
        for statement in (CRASH, f"libc.execl(b'/absent', b'absent', None); {CRASH}"):
            self.assertEqual(self.end_unwatched(statement), (None, 1, ""))

    def test_an_exit_that_nobody_saw(self):
        for function in ("exit", "_exit", "_Exit", "quick_exit"):
            self.assertEqual(self.end_unwatched(f"libc.{function}(7)"), (7, 0, ""), function)

    def test_an_exec_that_nobody_saw(self):
        argv, own = "b'sh', b'-c', b'echo $0 $1 $WHOSE', b'a', b'b'", "words(b'WHOSE=own')"
        for call in (
            f"execl(b'/bin/sh', {argv}, None)",
            f"execle(b'/bin/sh', {argv}, None, {own})",
            f"execlp(b'sh', {argv}, None)",
            f"execv(b'/bin/sh', words({argv}))",
            f"execve(b'/bin/sh', words({argv}), {own})",
            f"execveat(0, b'/bin/sh', words({argv}), {own}, 0)",
            f"execvp(b'sh', words({argv}))",
            f"execvpe(b'sh', words({argv}), {own})",
            f"fexecve(os.open('/bin/sh', 0), words({argv}), {own})",
        ):
            ending = self.end_unwatched(f"os.putenv('WHOSE', 'shared'); libc.{call}")
            output = "a b own\n" if own in call else "a b shared\n"
            self.assertEqual(ending, (None, 0, output), call)

    def test_the_exec_and_exit_of_a_child_are_not_its_parents(self):
        children = "import subprocess; subprocess.run('true'); os.fork() or os._exit(0); os.wait()"
        self.assertEqual(self.end_unwatched(f"{children}; {CRASH}"), (None, 1, ""))

    def test_a_failed_exec_keeps_its_errno(self):
        script = "import os; os.execv('/absent', ['absent'])"
        result = run(sys.executable, "-c", script, env=self.preload_environment("t.db"), status=1)
        self.assertIn("No such file", result.stderr)
