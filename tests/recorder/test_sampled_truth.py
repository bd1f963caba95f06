"""The report of a sampled trace against the truth: the same program where events cost nothing."""

import json

from fake_icd import H200, FakeDriver
from harness import BUILD, clgantt, needs, run
from recording import CLIENT, TestCase, states

FREE_EVENTS = {"event_call_ns": 0, "event_length_ns": 0, "event_handoff_ns": 0}
FOUR_CORES = {"POCL_MAX_PTHREAD_COUNT": 4}


def report(trace):
    return json.loads(clgantt("report", "--json", trace).stdout)


class OnASimulatedGpu(TestCase):
    def env(self, **switches):
        return FakeDriver(self.folder, **{**H200, **switches}).env

    def untraced_ns(self, loop, **switches):
        return int(run(CLIENT, "rounds", loop, env=self.env(**switches)).stdout)

    def traced(self, *scenario, flags=(), **switches):
        return self.record(CLIENT, *scenario, flags=["-f", *flags], env=self.env(**switches))

    def assertNearTruth(self, *scenario, **switches):
        """Returns the report of the sampled trace."""
        truth = report(self.traced(*scenario, **switches, **FREE_EVENTS))
        trace = self.traced(*scenario, flags=["--sampled"], **switches)
        self.assertGreater(states(trace)["not-sampled"], 0.7 * truth["commands"])
        sampled = report(trace)
        self.assertAlmostEqual(sampled["wall_ns"] / truth["wall_ns"], 1, delta=0.05)
        self.assertAlmostEqual(sampled["idle_share"], truth["idle_share"], delta=0.05)
        for part, ns in truth["split_ns"].items():
            share = sampled["split_ns"][part] / sampled["wall_ns"]
            self.assertAlmostEqual(share, ns / truth["wall_ns"], delta=0.05, msg=part)
        self.assertFalse(sampled["trust"]["distorted"])
        return sampled

    def assertSaves(self, loop, batched, **switches):
        """The advice includes a flush, so the fixed loop runs as on a driver that is not lazy."""
        gain_ns = self.untraced_ns(loop, **switches) - self.untraced_ns(batched)
        [finding] = self.assertNearTruth("rounds", loop, **switches)["findings"]
        self.assertEqual(finding["rule"], "wait-in-loop")
        self.assertAlmostEqual(finding["saving_ns"] / gain_ns, 1, delta=0.2)
        self.assertTrue(finding["saving_low_ns"] <= gain_ns <= finding["saving_high_ns"])

    def test_events_distort_a_full_trace(self):
        full = report(self.traced("rounds", "10,1000", kernel_ns=1500))
        untraced_ns = self.untraced_ns("10,1000", kernel_ns=1500)
        self.assertGreater(full["wall_ns"], 2 * untraced_ns)
        untimed_ns = full["wall_ns"] - full["split_ns"]["timing"]
        self.assertAlmostEqual(untimed_ns / untraced_ns, 1, delta=0.1)

    def test_batches(self):
        for kernel_ns in 1500, 6400, 50000:
            with self.subTest(kernel_ns):
                sampled = self.assertNearTruth("rounds", "10,1000", kernel_ns=kernel_ns)
                self.assertEqual(sampled["findings"], [])

    def test_small_batches_between_host_work(self):
        for lazy in False, True:
            with self.subTest(lazy=lazy):
                self.assertNearTruth("rounds", "500,20,1,200000", lazy=lazy)

    def test_a_wait_after_each(self):
        self.assertSaves("10000,1", "1,10000")

    def test_a_wait_after_each_on_a_lazy_driver(self):
        self.assertSaves("10000,1", "1,10000", lazy=True)

    def test_batches_on_a_lazy_driver(self):
        [finding] = self.assertNearTruth("rounds", "10,1000", lazy=True)["findings"]
        gain_ns = self.untraced_ns("10,1000", lazy=True) - self.untraced_ns("10,1000")
        self.assertEqual(finding["rule"], "late-flush")
        self.assertAlmostEqual(finding["saving_ns"] / gain_ns, 1, delta=0.1)

    def test_two_queues(self):
        for kernel_ns in 1500, 50000:
            self.assertNearTruth("rounds", "10,500,2", kernel_ns=kernel_ns)
        self.assertSaves("5000,1,2", "1,5000,2")

    def test_a_shape_that_becomes_long(self):
        kernels_ns = 3000 * 5000 + 1000 * 2000000
        sampled = report(self.traced("lengths", "later", flags=["--sampled"]))
        self.assertAlmostEqual(sampled["split_ns"]["kernels"] / kernels_ns, 1, delta=0.02)

    def test_shapes_that_are_never_timed(self):
        self.assertNearTruth("lengths", "shrinking")


@needs("pocl")
class OnPocl(TestCase):
    def findings(self, command, *flags):
        self.trace = self.record(*command, flags=["-f", *flags], env=FOUR_CORES)
        found = report(self.trace)["findings"]
        return [(finding["rule"], finding["line"], finding["count"]) for finding in found]

    def assertBothFind(self, rules, program, *arguments):
        command = BUILD / program, *arguments
        run(*command, env=FOUR_CORES)  # PoCL compiles now, not in the trace
        full = self.findings(command)
        self.assertEqual([rule for rule, _, _ in full], rules)
        self.assertEqual(self.findings(command, "--sampled"), full)

    def test_short_kernels(self):
        self.assertBothFind(["wait-in-loop"], "bench-predict-pairs", "short-kernels")
        self.assertIn("not-sampled", states(self.trace))

    def test_commands_whose_events_the_program_takes_are_all_timed(self):
        self.assertBothFind(["wait-in-loop"], "example-wait-in-loop", "slow", "--scale", 0.5)
        self.assertSound(self.trace, complete=5001)

    def test_long_kernels(self):
        self.assertBothFind(["serialized-by-queue"], "example-concurrent-kernels", "slow")
        self.assertBothFind([], "example-take-turns", "fixed")
