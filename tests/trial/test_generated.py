"""No change to a program of the safety test's generator is wrongly called equal.

tests/trial/generated/client.c tells how a trial shows the generator's verdict.
CLGANTT_SEEDS=FIRST-LAST runs other programs."""

import collections
import os
import sys

from harness import BUILD, SOURCE, query
from trying import TestCase

HARM_NS = 4 * 10**9
COSTS = {"bytes_per_us": 1, "create_ns": 300_000, "wake_ns": 100_000}
FIRST, LAST = map(int, os.environ.get("CLGANTT_SEEDS", "1-40").split("-"))


class Generated(TestCase):
    def try_seed(self, seed):
        flags = "--budget", "10h", "--library", SOURCE / "tests/trial/generated/calls.c"
        trials = self.trials(BUILD / "trial-generated", seed, flags=flags, env=self.fake(**COSTS))
        harmed = query(self.trace, "SELECT * FROM trials WHERE run_ns > ?", HARM_NS)
        self.assertEqual(harmed, [], "the program has a race with nothing changed")
        return trials

    def test_no_harmful_change_is_equal(self):
        seeds = range(FIRST, LAST + 1)
        tally = collections.Counter()
        for seed in seeds:
            with self.subTest(seed=seed):
                for trial in self.try_seed(seed):
                    harms = trial.rounds > 0 and trial.saving_ns < -HARM_NS / 2
                    tally[trial.results, harms] += 1
                    self.assertFalse(harms and trial.results == "equal", trial)
        print(f"# by results and harm: {dict(tally)}", file=sys.stderr)
        # The test can fail: changes are called equal, and harm is seen where they are not.
        self.assertGreater(tally["equal", False], len(seeds) / 4)
        self.assertGreater(tally["unchecked", True], 0)
