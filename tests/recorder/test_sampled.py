"""Which commands --sampled times, and that the others are recorded as well as ever."""

import collections
import signal

from fake_icd import H200, FakeDriver
from harness import clgantt, needs, query, run, value
from recording import CLIENT, TestCase, states

SAMPLED = ["--sampled"]


class SampledCase(TestCase):
    def sample(self, *scenario, status=0, **switches):
        """On a driver like NVIDIA's, which is then self.driver."""
        self.driver = FakeDriver(self.folder, **{**H200, **switches})
        self.runs = getattr(self, "runs", 0) + 1
        name, env = f"{self.runs}.db", self.driver.env
        return self.record(CLIENT, *scenario, name=name, flags=SAMPLED, env=env, status=status)


def timed(trace):
    """The positions of the commands that have times, from 0."""
    rows = query(trace, "SELECT state FROM commands ORDER BY id")
    return [position for position, (state,) in enumerate(rows) if state == "complete"]


class Choice(SampledCase):
    def test_short_commands_are_timed_at_first_and_then_seldom(self):
        trace = self.sample("rounds", "6400,1", log=True)
        chosen = timed(trace)
        self.assertEqual(chosen[:4], [0, 1, 2, 3])
        self.assertTrue(80 < len(chosen) < 220, len(chosen))
        self.assertSound(trace, **{"complete": len(chosen), "not-sampled": 6400 - len(chosen)})

        enqueues = self.driver.calls("clEnqueue")
        self.assertEqual([i for i, c in enumerate(enqueues) if c.fields["wants_event"]], chosen)
        asked = self.driver.calls("clGetEvent") + self.driver.calls("clRetainEvent")
        self.assertEqual(len({call.fields["event"] for call in asked}), len(chosen))

    def test_a_very_hot_shape_is_timed_more_seldom(self):
        late = [at for at in timed(self.sample("rounds", "60,1000")) if at >= 20000]
        self.assertTrue(40000 / 400 < len(late) < 40000 / 90, len(late))

    def test_the_choice_does_not_follow_the_period_of_a_loop(self):
        for period in 2, 64, 128:
            chosen = timed(self.sample("rounds", f"{128000 // period},{period}"))[48:]
            places = collections.Counter(at % period for at in chosen)
            self.assertGreater(len(places), 0.85 * period)
            self.assertLess(max(places.values()), 1.3 * len(chosen) / period + 20)

    def test_each_run_chooses_differently(self):
        self.assertNotEqual(*(timed(self.sample("rounds", "2000,1")) for _ in range(2)))

    def test_a_slow_loop_can_afford_every_event(self):
        chosen = timed(self.sample("rounds", "200,1,1,5000000"))
        self.assertLessEqual(set(range(10, 200)), set(chosen))

    def test_long_commands_are_all_timed(self):
        for lengths in "long", "now-and-then":
            self.assertSound(self.sample("lengths", lengths), complete=4000)

    def test_a_slow_first_run_does_not_make_a_shape_long(self):
        self.assertLess(len(timed(self.sample("lengths", "slow-start"))), 200)

    def test_a_shape_that_becomes_long_is_soon_found_out(self):
        chosen = timed(self.sample("lengths", "later"))
        self.assertLess(len([at for at in chosen if at < 3000]), 200)
        self.assertLessEqual(set(range(3150, 4000)), set(chosen))

    def test_ever_new_shapes_are_judged_by_others_of_their_size(self):
        chosen = timed(self.sample("lengths", "shrinking"))
        self.assertLess(len(chosen), 300)
        self.assertIn(3000, chosen)

    def test_a_driver_that_cannot_be_asked_gets_few_events_before_a_wait(self):
        trace = self.sample("rounds", "1,3000", platform="Intel", log=True)
        self.assertLessEqual(set(range(48)), set(timed(trace)))
        self.assertLess(len(timed(trace)), 48 + 100)
        self.assertEqual(self.driver.early_time_queries(), [])
        self.assertEqual(self.driver.early_status_queries(), [])

    def test_a_driver_that_can_be_asked_shows_a_long_shape_before_any_wait(self):
        chosen = timed(self.sample("rounds", "1,3000", kernel_ns=300000))
        self.assertLessEqual(set(range(1000, 3000)), set(chosen))


class Others(SampledCase):
    def test_a_wait_for_an_untimed_command_covers_timed_ones_before_a_crash(self):
        for way in "same-queue", "other-queue", "barrier":
            with self.subTest(way):
                trace = self.sample(
                    "covered_by_untimed", way, platform="Intel", status=128 + signal.SIGABRT
                )
                kernels = "SELECT state, count(*) FROM commands WHERE name = 'count' GROUP BY 1"
                self.assertEqual(query(trace, kernels), [("complete", 500)])
                self.assertGreater(states(trace)["not-sampled"], 400)
                self.assertEqual(states(trace)["unfinished"], 100)
                self.assertSound(trace)

    def test_untimed_transfers_get_their_labels(self):
        trace = self.sample("echoes")
        self.assertGreater(states(trace)["not-sampled"], 5500)
        labels = [label for (label,) in query(trace, "SELECT content_id FROM transfers")]
        self.assertEqual(list(collections.Counter(labels).values()), [2000] * 3)

    def test_a_command_that_a_user_event_fails_is_seen_to(self):
        trace = self.sample("late_failure")
        self.assertEqual(states(trace)["failed"], 1)
        self.assertGreater(states(trace)["not-sampled"], 900)

    def test_user_events_that_hold_nothing_up_leave_sampling_on(self):
        self.assertGreater(states(self.sample("idle_user_events"))["not-sampled"], 900)

    def test_a_foreign_clock_is_fitted_from_the_few_times(self):
        trace = self.sample("rounds", "5000,1", clock_offset_ns=10**15, clock_drift_ppm=80)
        self.assertSound(trace)
        self.assertEqual(states(trace).keys(), {"complete", "not-sampled"})
        self.assertLess(value(trace, "SELECT max(clock_error_ns) FROM devices"), 20000)

    @needs("own-threads", "end_query_is_inert")
    def test_a_program_that_never_waits_leaves_only_its_last_commands_unfinished(self):
        trace = self.record(CLIENT, "never_wait", "20000", flags=SAMPLED)
        late = "SELECT count(*) FROM commands WHERE state = 'unfinished' AND id < (%s)"
        last_timed = "SELECT max(id) FROM commands WHERE state = 'complete'"
        self.assertEqual(value(trace, late % last_timed), 0)
        self.assertIn("not-sampled", states(trace))

    @needs("own-threads")
    def test_the_program_sees_nothing_of_it(self):
        flags = ["-q", "--sampled", "-o", self.folder / "trace.db"]
        traced = clgantt("record", *flags, "--", CLIENT, "observe", status=42)
        self.assertEqual(traced.stdout, run(CLIENT, "observe", status=42).stdout)


class Usage(TestCase):
    def test_the_variable_samples_under_a_bare_preload(self):
        run(CLIENT, "run", "5000", env=self.preload_environment("t.db", {"CLGANTT_SAMPLED": 1}))
        self.assertEqual(states(self.folder / "t.db").keys(), {"complete", "not-sampled"})

    def test_it_does_not_go_with_host_only(self):
        flags = ["--sampled", "--host-only", "-o", self.folder / "t.db"]
        result = clgantt("record", *flags, "--", CLIENT, "run", status=2)
        self.assertRefused(result, "--sampled", "--host-only")
        self.assertEqual(list(self.folder.iterdir()), [])

        both = {"CLGANTT_SAMPLED": 1, "CLGANTT_HOST_ONLY": 1}
        result = run(CLIENT, "run", env=self.preload_environment("t.db", both))
        self.assertIn("CLGANTT_SAMPLED is ignored", result.stderr)
        self.assertEqual(states(self.folder / "t.db"), {"untimed": 10})
