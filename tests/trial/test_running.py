"""How the program is run, and what happens when it misbehaves."""

import os
import pathlib
import pty
import subprocess

import trying
from harness import CLGANTT, TIMEOUT_S, environment, run
from trying import LATENCY_NS, SUBJECT, script, trials_of

# It sets $state to "changed" in a run whose waits are dropped. It has a second fault.
TELL = "set -- $($subject two-faults telling); state=$1\n"


class TestCase(trying.TestCase):
    def assertGone(self, file):
        """No process is left of those whose ids the file holds."""
        pids = (self.folder / file).read_text().split()
        self.assertTrue(pids)
        self.assertEqual([pid for pid in pids if pathlib.Path("/proc", pid).exists()], [])

    def assertCannotBeTried(self, command, *words, **options):
        result = self.attempt(*command, status=2, **options)
        for word in words:
            self.assertIn(word, result.stderr.splitlines()[-1])
        self.assertEqual(result.stdout, "")
        self.assertFalse(self.trace.exists())


class Input(TestCase):
    COPYING = script("cksum >> inputs; $subject finishes")

    def inputs(self):
        return set((self.folder / "inputs").read_text().splitlines())

    def test_a_file_from_where_it_stands(self):
        (self.folder / "input").write_text("skipped\nthe input\n")
        with open(self.folder / "input", "rb", buffering=0) as file:
            file.seek(len("skipped\n"))
            self.assertEnds(self.trial(*self.COPYING, stdin=file), "faster", "equal")
        [seen] = self.inputs()
        self.assertEqual(seen.split()[1], str(len("the input\n")))

    def test_a_pipe(self):
        self.assertEnds(self.trial(*self.COPYING, input="line\n" * 50_000), "faster", "equal")
        [seen] = self.inputs()
        self.assertEqual(seen.split()[1], "250000")

    def test_a_pipe_that_never_ends(self):
        reading, writing = os.pipe()
        self.addCleanup(os.close, reading)
        self.addCleanup(os.close, writing)
        self.assertEnds(self.trial(SUBJECT, "finishes", stdin=reading), "faster", "equal")

    def test_a_closed_input(self):
        closing = script('exec "$@" <&-', CLGANTT, "try", "-o", self.trace, "--", *self.COPYING)
        run(*closing, env=self.fake(), cwd=self.folder)
        self.assertEqual({seen.split()[1] for seen in self.inputs()}, {"0"})


class Terminal(TestCase):
    def on_terminal(self, *command):
        """The exit status, and all that was shown."""
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        words = [str(word) for word in (CLGANTT, "try", "-o", self.trace, "--", *command)]
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
        env = environment(**self.fake(), TERM="xterm")
        with subprocess.Popen(words, env=env, cwd=self.folder, **streams) as process:
            os.close(theirs)
            shown = b""
            try:
                while block := os.read(ours, 4096):
                    shown += block
            except OSError:  # which is how a terminal ends
                pass
            return process.wait(TIMEOUT_S), shown.decode()

    def test_progress_keeps_to_one_line(self):
        status, shown = self.on_terminal(SUBJECT, "finishes")
        self.assertEqual(status, 0)
        self.assertRegex(shown, r"\r[^\n]*timing 1 change; at most 0:\d\d left")
        self.assertNotRegex(shown, r"left\r\n")

    def test_a_program_that_waits_for_a_key(self):
        status, shown = self.on_terminal(*script("$subject finishes; read key"))
        self.assertEqual(status, 0)
        self.assertIn("reads its input, and gets an empty line", shown)
        self.assertEnds(*trials_of(self.trace), "faster", "equal")

    def test_a_program_that_needs_it(self):
        status, shown = self.on_terminal(*script("[ -t 0 ] || { echo no tty; exit 1; }"))
        self.assertEqual(status, 2)
        self.assertIn('Its last line was "no tty". It runs with no terminal', shown)


class UnfitPrograms(TestCase):
    def test_one_that_never_ends(self):
        command = script("sleep 1000 & echo $! > pids; $subject pass-time 200; wait")
        self.assertCannotBeTried(command, "had not ended after", "--budget")
        self.assertGone("pids")

    def test_one_that_does_other_work_each_time(self):
        command = script(
            "echo >> runs; for i in $(seq $(wc -l < runs)); do $subject finishes; done"
        )
        self.assertCannotBeTried(command, "does other work each time it runs")

    def test_one_that_ends_otherwise_each_time(self):
        command = script("$subject finishes; echo >> runs; exit $(wc -l < runs)")
        self.assertCannotBeTried(command, "status 2 in one run and 3 in the next")

    def test_one_that_crashes(self):
        self.assertCannotBeTried(script("kill -SEGV $$"), "crashed with nothing changed")

    def test_one_without_opencl(self):
        self.assertCannotBeTried(["true"], "enqueued no OpenCL command")

    def test_one_that_is_not_there(self):
        self.assertCannotBeTried(["./none"], "./none")


class Failures(TestCase):
    def fail_by(self, text, *words):
        """The trial of the waits fails, and the other goes on."""
        command = script(f"{TELL}[ $state = unchanged ] && exit; {text}")
        failed, other = self.trials(*command, env=self.fake(device_speedup=10))
        self.assertEnds(failed, "failed", "unchecked", *words)
        self.assertEnds(other, "faster", "equal")

    def test_a_crash(self):
        self.fail_by("sleep 1000 & echo $! > pids; kill -SEGV $$", "It crashed: Segmentation")
        self.assertGone("pids")

    def test_a_crash_inside_a_script(self):
        self.fail_by(
            "sleep 1000 & echo $! > pids; sh -c 'kill -ABRT $$'; exit", "It crashed: Abort"
        )
        self.assertGone("pids")

    def test_a_hang_with_a_child_in_another_session(self):
        text = "setsid sleep 1000 & echo $! $$ > pids; $subject pass-time 6; wait"
        self.fail_by(text, "It had not ended after")
        self.assertGone("pids")

    def test_a_crash_in_a_timed_run(self):
        self.fail_by("[ -e checked ] && kill -SEGV $$; touch checked", "It crashed")


class Interrupts(TestCase):
    def test_what_is_known_is_kept(self):
        text = "echo $state >> states; [ $(grep -cx changed states) = 4 ] || exit 0\n"
        command = script(f"{TELL}{text}echo $$ > pids; kill -INT $PPID; exec sleep 1000")
        [trial] = self.trials(*command, only="wait-in-loop", status=130)
        self.assertEnds(trial, "unclear", "equal")
        self.assertEqual(trial.rounds, 2)
        self.assertIn("may be wrong; run it once more", self.result.stderr)
        self.assertGone("pids")

    def test_before_anything_is_tried(self):
        # The fifth run is the recorded one, whose parent is `clgantt record`.
        for last in 1, 5:
            with self.subTest(last):
                text = f"""echo $PPID >> parents{last}; $subject finishes
                    [ $(wc -l < parents{last}) = {last} ] || exit 0
                    kill -INT $(head -n 1 parents{last}); exec sleep 1000"""
                self.trace.write_text("an older trace")
                env = {**self.fake(), "TMPDIR": self.folder}
                self.attempt(*script(text), env=env, status=130)
                self.assertIn("interrupted before anything was tried", self.result.stderr)
                self.assertEqual(self.trace.read_text(), "an older trace")
                self.assertEqual(list(self.folder.glob("clgantt-try-*")), [])


class Processes(TestCase):
    SAVING_NS = 39 * LATENCY_NS

    def test_threads(self):
        self.assertSaves(self.trial(SUBJECT, "workers"), 2 * self.SAVING_NS)

    def test_children_one_after_the_other(self):
        trial = self.trial(*script("$subject finishes; env $subject finishes"))
        self.assertSaves(trial, 2 * self.SAVING_NS)
