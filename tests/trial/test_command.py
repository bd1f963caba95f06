"""The options of `clgantt try`, and its trials in every front end."""

import json
import os

import trying
from harness import clgantt, query, value
from trying import LATENCY_NS, SUBJECT, place_of, script

SAVING_NS = 39 * LATENCY_NS


class Options(trying.TestCase):
    def test_bad_values_are_refused_before_the_program_runs(self):
        (self.folder / "old.db").write_text("kept")
        for flags, word in (
            (("--only", "waiting"), "there is no rule 'waiting'"),
            (("--only", ""), "there is no rule ''"),
            (("--budget", "soon"), "--budget"),
            (("--budget", "0s"), "--budget"),
            (("--budget", "-1s"), "--budget"),
            (("--budget", "5MiB"), "--budget"),
            (("--compare", ""), "--compare"),
            (("-o", "old.db"), "old.db"),
            (("-o", "none/new.db"), "none"),
            (("-f", "-o", "."), "."),
        ):
            with self.subTest(flags):
                result = clgantt("try", *flags, "--", "touch", "ran", cwd=self.folder, status=2)
                self.assertRefused(result, word)
                self.assertEqual(os.listdir(self.folder), ["old.db"])
        self.assertEqual((self.folder / "old.db").read_text(), "kept")

    def test_a_program_is_needed(self):
        self.assertIn("PROGRAM", clgantt("try", status=2).stderr)

    def test_no_option_is_needed(self):
        scratch = self.folder / "scratch"
        scratch.mkdir()
        env = {**self.fake(), "TMPDIR": scratch}
        result = clgantt("try", SUBJECT, "finishes", cwd=self.folder, env=env)
        self.assertRegex(result.stderr.splitlines()[0], "many times.*compute wrongly")
        [trace] = self.folder.glob("clgantt-*")
        self.assertIn(f"wrote {trace.name}", result.stderr)
        self.assertRegex(result.stdout, r"^One change saves 7.80 ms")
        self.assertIn(f"Edit: Remove the wait at {place_of('finish')}.", result.stdout)
        self.assertEqual(os.listdir(scratch), [])

    def test_force_overwrites(self):
        self.attempt(SUBJECT, "finishes")
        self.assertEqual(self.trial(SUBJECT, "unoptimized").rule, "unoptimized-build")

    def test_only(self):
        self.assertEqual(
            self.trial(SUBJECT, "two-faults", only="wait-in-loop").rule, "wait-in-loop"
        )
        self.assertEqual(self.trials(SUBJECT, "two-faults", only="late-flush"), [])
        self.assertIn("There is no change to try.", self.printed())

    def test_the_budget_ends_the_rounds(self):
        command = script("$subject pass-time 1; $subject finishes")
        env = self.fake()
        before_s = self.clock_s()
        trial = self.trial(*command, flags=("--budget", "13s"), env=env)
        self.assertEnds(trial, "unclear", "equal")
        self.assertEqual(trial.rounds, 2)
        self.assertIn("A longer --budget", self.printed())
        self.assertLess(self.clock_s() - before_s, 13)

    def test_a_short_budget_goes_to_the_most_promising_change(self):
        command = script("$subject pass-time 1; $subject two-faults")
        env = self.fake(device_speedup=10)
        waits, fill = self.trials(*command, flags=("--budget", "20s"), env=env)
        self.assertEnds(waits, "faster", "equal")
        self.assertEnds(fill, "unclear", "equal")

    def clock_s(self):
        return int.from_bytes(self.driver.env["FAKE_ICD_SKIPPED_TIME"].read_bytes(), "little") / 1e9

    def test_a_budget_that_allows_no_check(self):
        command = script("$subject pass-time 1; $subject finishes")
        trial = self.trial(*command, flags=("--budget", "2s"))
        self.assertEnds(trial, "unclear", "unchecked")
        self.assertRegex(self.printed(), "^No change was shown to be faster.*time ran out")

    def test_json(self):
        printed = json.loads(self.attempt(SUBJECT, "finishes", flags=["--json"]).stdout)
        self.assertEqual(printed["trials"], self.report()["trials"])
        self.assertEqual([trial["saving_ns"] for trial in printed["trials"]], [SAVING_NS])


class Winners(trying.TestCase):
    def test_they_run_together(self):
        waits, fill, both = self.trials(SUBJECT, "two-faults", env=self.fake(device_speedup=10))
        self.assertEqual((both.rule, both.line), ("combined", None))
        self.assertEnds(both, "faster", "equal", place_of("finish"), place_of("zeros"))
        self.assertEqual(both.saving_ns, waits.saving_ns + fill.saving_ns)
        self.assertIn("Together, the changes save", self.printed())

    def test_a_change_that_gains_only_beside_another_joins_them(self):
        env = self.fake(create_ns=600_000, latency_ns=5000)
        trials = {trial.rule: trial for trial in self.trials(SUBJECT, "hidden-fault", env=env)}
        self.assertEqual(trials["repeated-transfer"].outcome, "no-gain", self.result.stdout)
        self.assertEnds(trials["combined"], "faster", "equal", "repeated-transfer")
        self.assertGreater(trials["combined"].saving_ns, 1.5 * trials["setup-in-loop"].saving_ns)

    def test_a_fault_too_small_to_report_is_tried(self):
        env = self.fake(latency_ns=20_000)
        self.assertEqual(
            query(self.record(SUBJECT, "finishes", env=env), "SELECT * FROM findings"), []
        )
        self.assertSaves(self.trial(SUBJECT, "finishes", env=env), 39 * 20_000)
        self.assertEqual(query(self.trace, "SELECT rule FROM findings"), [("wait-in-loop",)])


class FrontEnds(trying.TestCase):
    def test_a_measurement_replaces_the_prediction(self):
        # A driver whose queue holds few commands lets the host run ahead less than is predicted.
        env = self.fake(queue_depth=2)
        predicted = value(
            self.record(SUBJECT, "finishes", env=env), "SELECT saving_ns FROM findings"
        )
        trial = self.trial(SUBJECT, "finishes", env=env)
        self.assertLess(trial.saving_ns, 0.7 * predicted)
        columns = "id, rule, file, line, change, outcome, results, rounds, baseline_ns, saving_ns"
        columns += ", saving_low_ns, saving_high_ns"
        report = self.report()
        [row] = query(self.trace, f"SELECT {columns} FROM trials")
        self.assertEqual(tuple(report["trials"][0][name] for name in columns.split(", ")), row)
        [finding] = report["findings"]
        self.assertEqual((finding["saving_ns"], finding["advice"]), (trial.saving_ns, trial.change))
        self.assertEqual(value(self.trace, "SELECT saving_ns FROM findings"), trial.saving_ns)
        words = f"{trial.saving_ns / 1e6:.2f} ms"
        text = " ".join(clgantt("report", self.trace).stdout.split())
        self.assertRegex(text, f"saves {words}.*same results")
        self.assertNotIn("saves about", text)
        exported = self.folder / "tried.json"
        clgantt("export", "-o", exported, self.trace)
        self.assertIn(trial.change, exported.read_text())

    def test_a_refuted_finding_leaves_the_top(self):
        command = SUBJECT, "remakes", "kernel"
        rule = "blocking-transfer-in-loop"
        recorded = self.record(*command, env=self.fake(create_ns=100_000))
        self.assertEqual(value(recorded, "SELECT rule FROM findings WHERE id = 1"), rule)
        self.attempt(*command, env=self.driver.env)
        self.assertEqual(self.report()["findings"][0]["rule"], "setup-in-loop")
        text = " ".join(clgantt("report", self.trace).stdout.split())
        self.assertRegex(text, r"setup-in-loop.* Also: Blocking .* tried: changes the result")
        self.assertIn(f"The host reads the data at {place_of('sum')}", text)
        self.assertNotIn("Fix: Pass CL_FALSE", text)
        sql = "SELECT total(saving_ns) FROM findings WHERE rule = ?"
        self.assertEqual(value(self.trace, sql, rule), 0)

    def test_record_does_not_load_the_remedies(self):
        command = script("$subject finishes; cat /proc/$$/maps")
        maps = clgantt("record", "-o", self.trace, "--", *command, env=self.fake()).stdout
        self.assertIn("libclgantt.so", maps)
        self.assertNotIn("libclgantt-try", maps)
