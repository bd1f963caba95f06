"""What a checking run compares, and what it leaves out."""

import trying
from trying import SUBJECT, place_of, script

# It sets $state to "changed" in a run whose waits are dropped.
TELL = "set -- $($subject finishes telling); state=$1\n"


class TestCase(trying.TestCase):
    def judge(self, text, *flags):
        """The trial of the subject's waits, in a script that goes on with `text`."""
        return self.trial(*script(TELL + text), flags=flags)

    def assertDiffers(self, trial, *words):
        self.assertEnds(trial, "changes-result", "different", *words)
        self.assertEqual(trial.rounds, 0)


class Data(TestCase):
    def test_a_run_ends_at_the_first_difference(self):
        trial = self.trial(
            *script("$subject maps partly >> sums; echo on >> sums"), only="repeated-transfer"
        )
        self.assertDiffers(trial, f"clEnqueueUnmapMemObject at {place_of('unmap')} gets other data")
        lines = (self.folder / "sums").read_text().splitlines()
        self.assertEqual(lines, [lines[0], "on"] * (len(lines) // 2))

    def test_data_that_varies_by_itself_proves_nothing(self):
        trial = self.trial(SUBJECT, "finishes", "random")
        self.assertEnds(trial, "faster", "unchecked", place_of("result"), "differs between")
        self.assertIn("Left out, as it differs between unchanged runs: the data of", self.printed())

    def test_what_was_never_written_does_not_vary(self):
        trial = self.trial(SUBJECT, "unwritten", env=self.fake(dirty_buffers=True))
        self.assertEnds(trial, "faster", "equal")


class Output(TestCase):
    def test_a_line_that_differs(self):
        self.assertDiffers(self.judge("echo it is $state"), 'the output has "it is changed"')
        self.assertDiffers(self.judge("echo $state >&2"), 'the error output has "changed"')

    def test_a_time_is_left_out_and_said_to_be(self):
        self.assertEnds(self.judge("echo took $(date +%N) ns, checksum 17"), "faster", "equal")
        self.assertIn('"took …, checksum 17" in the output', self.printed())
        self.assertIn("The checks hold for this input.", self.printed())

    def test_one_run_doubles_even_a_short_time(self):
        command = script("$subject pass-time 3600; $subject stopwatch 2>> times")
        env = self.fake(still_time=False, skip_time=True)
        self.attempt(*command, flags=("--budget", "5.5h"), env=env)
        self.assertGreaterEqual(int((self.folder / "times").read_text().split()[3]), 20_000)

    def test_a_rate_that_is_rounded_is_left_out(self):
        self.assertEnds(self.trial(SUBJECT, "rates"), "faster", "equal")
        self.assertIn('"rate …"', self.printed())

    def test_a_checksum_beside_a_time_counts(self):
        trial = self.judge("echo took $(date +%N) ns, checksum ${#state}")
        self.assertDiffers(trial, "checksum 7", "in place of", "checksum 9")

    def test_a_clock_that_ticks_only_after_the_first_runs(self):
        trial = self.judge("echo >> runs; echo it is minute $(($(wc -l < runs) / 6))")
        self.assertEnds(trial, "faster", "equal")
        self.assertIn('"it is minute …"', self.printed())

    def test_the_exit_status(self):
        trial = self.judge("[ $state = unchanged ] || { echo it went wrong >&2; exit 3; }")
        self.assertDiffers(trial, "ends with status 3: it went wrong")

    def test_a_program_that_always_fails_alike(self):
        self.assertEnds(self.judge("exit 3"), "faster", "equal")

    def test_the_output_stays_off_the_screen(self):
        self.judge("echo MARK$((6 * 7)); echo MARK$((6 * 7)) >&2")
        self.assertNotIn("MARK42", self.result.stdout + self.result.stderr)


class Files(TestCase):
    def test_a_file(self):
        text = "echo $state > out.txt"
        self.assertEnds(self.judge(text), "faster", "equal")
        self.assertDiffers(self.judge(text, "--compare", "out.txt"), 'out.txt has "changed"')
        self.assertEnds(self.judge("echo 1 > out.txt", "--compare", "out.txt"), "faster", "equal")

    def test_a_folder(self):
        trial = self.judge("mkdir -p out/in; echo $state > out/in/a", "--compare", "out")
        self.assertDiffers(trial, "out/in/a has")

    def test_a_file_that_goes_missing(self):
        text = "mkdir -p out; echo 1 > out/a; [ $state = unchanged ] || rm out/a"
        self.assertDiffers(self.judge(text, "--compare", "out"), "out/a is missing")
        self.assertDiffers(self.judge(text, "--compare", "out/a"), "out/a")

    def test_a_file_that_is_never_there(self):
        result = self.attempt(SUBJECT, "finishes", flags=("--compare", "none.txt"), status=2)
        self.assertRegex(result.stderr.splitlines()[-1], "--compare: .*none.txt")

    def test_a_binary_file(self):
        trial = self.judge(r"printf '\0%s' $state > out.bin", "--compare", "out.bin")
        self.assertDiffers(trial, "out.bin has other bytes")
        trial = self.judge(r"printf '\0%s' $(date +%N) > out.bin", "--compare", "out.bin")
        self.assertEnds(trial, "faster", "unchecked", "out.bin differs between unchanged runs")

    def test_the_last_run_is_unchanged(self):
        for flags in (), ("--compare", "state"):
            self.judge("echo $state > state; echo $state >> states", *flags)
            self.assertIn("changed", (self.folder / "states").read_text().split())
            self.assertEqual((self.folder / "state").read_text(), "unchanged\n")
            self.assertNotIn("may be wrong", self.result.stderr)
