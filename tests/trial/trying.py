"""What the tests of `clgantt try` share.

On the fake driver time stands still, so outcomes and savings do not depend on the machine. On PoCL
each run is made to take an hour of skipped time, and the budget ends before the first timed one."""

import collections
import json
import pathlib
import shlex

import harness
from fake_icd import FakeDriver
from harness import BUILD, SOURCE, clgantt, query

SUBJECT = BUILD / "trial-subject"
LATENCY_NS = 200_000
COLUMNS = "rule, file, line, change, outcome, results, rounds, saving_ns, remark"
Trial = collections.namedtuple("Trial", COLUMNS)


def place_of(mark):
    """The subject's line that has [mark] in a comment, as a message names it."""
    [place] = [
        f"{path.name}:{number}"
        for path in (SOURCE / "tests/trial/subject").glob("*.c")
        for number, line in enumerate(path.read_text().splitlines(), 1)
        if f"/* [{mark}] */" in line
    ]
    return place


def trials_of(trace):
    return [Trial(*row) for row in query(trace, f"SELECT {COLUMNS} FROM trials ORDER BY id")]


def script(text, *arguments):
    """A shell script as a command. $subject is the subject program."""
    return "sh", "-c", f"subject={shlex.quote(str(SUBJECT))}\n{text}", "script", *arguments


class TestCase(harness.TestCase):
    def setUp(self):
        super().setUp()
        self.trace = self.folder / "tried.db"

    def fake(self, **switches):
        self.driver = FakeDriver(
            self.folder, **{"still_time": True, "latency_ns": LATENCY_NS, **switches}
        )
        # Samples are of real time, which has nothing to do with the simulated one.
        return {**self.driver.env, "CLGANTT_NO_HOST_SAMPLES": 1}

    def attempt(self, *command, only=None, flags=(), env=None, **options):
        """Runs `clgantt try` in the scratch folder, by default on the fake driver."""
        flags = ("-f", "-o", self.trace, *flags, *(("--only", only) if only else ()))
        self.result = clgantt(
            "try", *flags, "--", *command, env=env or self.fake(), cwd=self.folder, **options
        )
        return self.result

    def trials(self, *command, **options):
        self.attempt(*command, **options)
        return trials_of(self.trace)

    def trial(self, *command, **options):
        trials = self.trials(*command, **options)
        self.assertEqual(len(trials), 1, self.result.stdout)
        return trials[0]

    def check_on_pocl(self, *command, env=None, **options):
        """The one trial, checked and not timed. The budget allows for seven runs and the last."""
        skipping = {**FakeDriver(self.folder, skip_time=True).env, "OCL_ICD_VENDORS": "pocl.icd"}
        slowed = script('$subject pass-time 3600; "$@"; exit', *command)
        flags = "--budget", "8.5h"
        return self.trial(*slowed, flags=flags, env={**skipping, **(env or {})}, **options)

    def report(self):
        return json.loads(clgantt("report", "--json", self.trace).stdout)

    def printed(self):
        """What the last attempt printed, without its line breaks."""
        return " ".join(self.result.stdout.split())

    def assertEnds(self, trial, outcome, results, *words):
        """The trial ended so, and its edit or its remark has all the words."""
        self.assertEqual((trial.outcome, trial.results), (outcome, results), trial)
        for word in words:
            self.assertIn(word, f"{trial.change} {trial.remark}")

    def assertSaves(self, trial, saving_ns, *words, results="equal"):
        self.assertEnds(trial, "faster", results, *words)
        self.assertAlmostEqual(trial.saving_ns, saving_ns, delta=saving_ns * 0.1, msg=trial)

    def assertAt(self, trial, mark):
        self.assertEqual(f"{pathlib.Path(trial.file).name}:{trial.line}", place_of(mark))
