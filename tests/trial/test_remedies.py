"""Each remedy reaches the driver, and saves what the fake driver's settings say that it must."""

import collections
import re

import trying
from harness import BUILD
from trying import LATENCY_NS, SUBJECT, place_of, script

ROUNDS = 40
FEW = 12
LARGE_NS = 4 << 16  # what a transfer of the subject's large buffers takes
LONG_NS = 500_000
QUERY = re.compile(r"clGet.*|clRetainEvent")


class TestCase(trying.TestCase):
    def timed(self, *command, only, outcome="faster", **switches):
        """The one trial with that outcome. Sets `plain` and `changed` to the calls of the last run,
        and of the last timed one with a change."""
        marked = script('echo run >> "$FAKE_ICD_LOG"; exec "$@"', *command)
        trials = self.trials(*marked, only=only, env=self.fake(log=True, **switches))
        runs = []
        for call in self.driver.calls():
            if call.function == "run":
                runs.append([])
            else:
                runs[-1].append(call)
        self.plain = runs[-1]
        self.changed = next((run for run in reversed(runs) if run != self.plain), None)
        [trial] = [trial for trial in trials if trial.outcome == outcome]
        return trial

    def counts(self, *functions):
        """For each function: its calls without the change, and with it."""
        both = [collections.Counter(c.function for c in run) for run in (self.plain, self.changed)]
        return [(both[0][function], both[1][function]) for function in functions]

    def fields(self, function, name):
        return [call.fields[name] for call in self.changed if call.function == function]


class Waits(TestCase):
    def test_dropping_and_that_timed_runs_add_nothing(self):
        trial = self.timed(SUBJECT, "finishes", only="wait-in-loop")
        self.assertSaves(trial, ROUNDS * LATENCY_NS, f"Remove the wait at {place_of('finish')}.")
        self.assertAt(trial, "finish")
        self.assertEqual(self.counts("clFinish"), [(ROUNDS, 2)])
        self.assertEqual(self.fields("clCreateCommandQueue", "profiling"), [0])
        self.assertEqual({call.fields.get("wants_event", 0) for call in self.changed}, {0})
        self.assertEqual(self.counts("clGetEventInfo", "clGetEventProfilingInfo"), [(0, 0)] * 2)
        # What is asked of a kernel is asked once, and so is no part of the rounds.
        first = [call.function for call in self.changed].index("clEnqueueNDRangeKernel")
        self.assertEqual([c for c in self.changed[first:] if QUERY.fullmatch(c.function)], [])

    def test_a_status_check_moves_with_its_wait(self):
        trial = self.timed(SUBJECT, "statuses", only="wait-in-loop")
        self.assertSaves(trial, ROUNDS * LATENCY_NS, "Move the status query")

    def test_a_polling_loop_is_a_wait(self):
        command = SUBJECT, "statuses", "spinning"
        trial = self.timed(*command, only="wait-in-loop", call_ns=10_000)
        self.assertEnds(trial, "faster", "equal", "Remove the wait")
        self.assertEqual(len(self.fields("clWaitForEvents", "count")), 1)

    def test_sleeping_between_polls(self):
        env = self.fake(call_ns=100)
        trial = self.trial(SUBJECT, "statuses", "spinning", only="busy-polling", env=env)
        self.assertEnds(trial, "slower", "equal", "Sleep for 100 µs")
        # Three naps take 90 µs more than each round does.
        self.assertAlmostEqual(trial.saving_ns, ROUNDS * -90_000, delta=ROUNDS * 5000)

    def test_events_take_over_the_order_of_queues(self):
        trial = self.timed(SUBJECT, "relay", only="wait-in-loop", lazy=True)
        self.assertEnds(trial, "faster", "equal", "Order the commands that share memory")
        self.assertEqual(self.counts("clEnqueueBarrierWithWaitList"), [(0, 3)])

    def test_not_blocking(self):
        trial = self.timed(SUBJECT, "gathers", only="blocking-transfer-in-loop")
        self.assertSaves(trial, ROUNDS * LATENCY_NS, "pass CL_FALSE", "Wait once, after the loop.")
        blocking = self.fields("clEnqueueReadBuffer", "blocking")
        self.assertEqual(blocking, [0] * (ROUNDS - 1) + [1, 1])

    def test_an_inner_loop_keeps_its_last_wait(self):
        whole, inner = self.trials(SUBJECT, "batches", only="blocking-transfer-in-loop")
        self.assertEnds(whole, "changes-result", "different")
        words = f"Keep the wait in the rounds that go on to {place_of('batch')}."
        self.assertSaves(inner, 5 * ROUNDS * LATENCY_NS, words)

    def test_the_edit_names_the_waits_that_stay(self):
        plain, trial = self.trials(SUBJECT, "batches", "slowly", only="blocking-transfer-in-loop")
        self.assertEnds(plain, "changes-result", "different")
        self.assertEnds(trial, "faster", "equal", "Keep the wait", "4 of 200 times")

    def test_a_round_that_was_held_up_loses_its_wait_too(self):
        trial = self.timed(SUBJECT, "finishes", "held-up", only="wait-in-loop")
        self.assertNotIn("Keep the wait", trial.change)
        self.assertEqual(self.counts("clFinish"), [(ROUNDS, 2)])

    def test_the_edit_names_the_callers_that_it_leaves_alone(self):
        trial = self.trial(SUBJECT, "two-callers", only="wait-in-loop")
        words = f"Change nothing for the calls that come from {place_of('once')}."
        self.assertEnds(trial, "faster", "equal", words)

    def test_timings_move_only_with_their_wait(self):
        trials = {trial.rule: trial.change for trial in self.trials(SUBJECT, "profiles")}
        self.assertIn("read their timings", trials["wait-in-loop"])
        self.assertNotIn("read their timings", trials["blocking-transfer-in-loop"])

    def test_deferring_in_every_round(self):
        self.timed(SUBJECT, "alternates", "uneven", only="no-host-overlap")
        self.assertEqual(self.counts("clFlush"), [(0, ROUNDS)])

    def test_deferring_until_all_queues_have_work(self):
        trial = self.timed(SUBJECT, "turns", only="serialized-by-host")
        self.assertSaves(trial, 10 * LONG_NS, "Call clFlush in place of the wait")
        self.assertEqual(self.counts("clFlush"), [(0, 1)])

    def test_deferring_behind_the_host_work(self):
        for words in (), ("reading",):
            with self.subTest(words):
                trial = self.timed(SUBJECT, "alternates", *words, only="no-host-overlap")
                self.assertSaves(trial, ROUNDS * LONG_NS, "Wait before the next enqueue.")
                self.assertEqual(self.counts("clFlush"), [(0, ROUNDS)])


class Queues(TestCase):
    def test_dropping_an_event(self):
        trial = self.timed(SUBJECT, "needless-event", only="serialized-by-dependency")
        self.assertSaves(trial, 10 * LONG_NS, "do not wait for the event")
        self.assertEqual(self.counts("awaits"), [(1, 0)])

    def test_a_queue_for_each_thread(self):
        trial = self.trial(SUBJECT, "shared-queue", only="serialized-by-queue")
        self.assertSaves(trial, 10 * LONG_NS, "Give each thread a queue")


class Transfers(TestCase):
    def test_skipping_uploads(self):
        trial = self.timed(SUBJECT, "reuploads", only="repeated-transfer")
        self.assertSaves(trial, (FEW - 1) * (LARGE_NS + LATENCY_NS), "Leave out the transfer")
        self.assertEqual(self.counts("clEnqueueWriteBuffer"), [(FEW, 1)])

    def test_skipping_a_round_trip_whose_array_is_freed(self):
        trial = self.timed(SUBJECT, "round-trips", only="round-trip")
        self.assertSaves(trial, 2 * FEW * (LARGE_NS + LATENCY_NS))
        counts = self.counts("clEnqueueReadBuffer", "clEnqueueWriteBuffer")
        self.assertEqual(counts, [(FEW + 1, 1), (FEW, 0)])

    def test_only_the_write_goes_if_the_host_looks(self):
        both, write = self.trials(SUBJECT, "round-trips", "looking", only="round-trip")
        self.assertEnds(both, "changes-result", "different", place_of("looking"))
        self.assertSaves(write, FEW * (LARGE_NS + LATENCY_NS))

    def test_copying_on_the_device(self):
        command = SUBJECT, "round-trips", "elsewhere"
        trial = self.timed(*command, only="round-trip", device_speedup=100)
        self.assertSaves(trial, 2 * FEW * (LARGE_NS + LATENCY_NS), "clEnqueueCopyBuffer")
        counts = self.counts("clEnqueueCopyBuffer", "clEnqueueWriteBuffer")
        self.assertEqual(counts, [(0, FEW), (FEW, 0)])

    def test_a_fill_keeps_the_wait_of_its_write(self):
        trial = self.timed(SUBJECT, "two-faults", only="repeated-transfer", device_speedup=100)
        self.assertSaves(trial, 2 * LARGE_NS, "clEnqueueFillBuffer", place_of("zeros"))
        counts = self.counts("clEnqueueFillBuffer", "clEnqueueWriteBuffer", "clFinish")
        self.assertEqual(counts, [(0, 1), (1, 0), (ROUNDS, ROUNDS + 1)])

    def test_invalidating_maps(self):
        trial = self.trial(
            SUBJECT, "maps", only="repeated-transfer", env=self.fake(device_speedup=100)
        )
        self.assertSaves(trial, FEW * LARGE_NS, "CL_MAP_WRITE_INVALIDATE_REGION")

    def test_pinned_memory(self):
        trial = self.timed(SUBJECT, "frames", only="slow-host-memory", pinned_speedup=4)
        self.assertSaves(trial, FEW * (6 * LARGE_NS - LATENCY_NS), "CL_MEM_ALLOC_HOST_PTR")
        self.assertEqual(self.counts("clEnqueueMapBuffer"), [(0, 1)])


class Kernels(TestCase):
    def test_local_size(self):
        env = self.fake(group_ns=20)
        trial = self.trial(SUBJECT, "small-groups", only="small-work-groups", env=env)
        self.assertSaves(trial, FEW * 20 << 16, "Use the local size")

    def test_build_options(self):
        trial = self.trial(SUBJECT, "unoptimized", only="unoptimized-build")
        self.assertSaves(trial, LONG_NS, "Build without -cl-opt-disable")

    def test_what_needs_another_kernel_is_not_possible(self):
        trial = self.trial(SUBJECT, "turns", only="few-work-groups")
        self.assertEnds(trial, "not-possible", "unchecked", "It needs a change to the kernel.")


class Objects(TestCase):
    def test_reuse(self):
        for word, rule, function in (
            ("context", "setup-in-loop", "clCreateContext"),
            ("queue", "setup-in-loop", "clCreateCommandQueue"),
            ("program", "rebuild-in-loop", "clBuildProgram"),
            ("kernel", "setup-in-loop", "clCreateKernel"),
            ("buffer", "allocation-in-loop", "clCreateBuffer"),
        ):
            with self.subTest(word):
                costs = {"create_ns": 500_000, "build_ns": 10**6, "latency_ns": 5000}
                trial = self.timed(SUBJECT, "remakes", word, only=rule, **costs)
                self.assertEnds(trial, "faster", "equal", word)
                self.assertEqual(self.counts(function), [(ROUNDS + 1, 2)])

    def test_a_binary_in_place_of_a_slow_build(self):
        trial = self.timed(SUBJECT, "turns", only="slow-build", build_ns=10**9)
        self.assertSaves(trial, 10**9, "clCreateProgramWithBinary")
        counts = self.counts("clCreateProgramWithSource", "clCreateProgramWithBinary")
        self.assertEqual(counts, [(1, 0), (0, 1)])

    def test_no_binary_fits_a_source_that_changes(self):
        env = self.fake(build_ns=10**9)
        trial = self.trial(SUBJECT, "turns", "salted", only="slow-build", env=env)
        self.assertEnds(trial, "not-possible", "unchecked", "the source differs from run to run")

    def test_the_object_that_another_caller_made_is_kept(self):
        command = SUBJECT, "remakes", "program", "early"
        self.timed(*command, only="rebuild-in-loop", build_ns=10**6, latency_ns=5000)
        self.assertEqual(self.counts("clBuildProgram"), [(ROUNDS + 2, 2)])


class FoundingCases(TestCase):
    def example(self, name, variant="slow", scale=0.05):
        return BUILD / f"example-{name}", variant, "--scale", scale

    def test_a_command_that_lay_unflushed(self):
        trial = self.timed(*self.example("take-turns"), only=None, lazy=True, latency_ns=5000)
        self.assertEqual(trial.rule, "late-flush")
        self.assertSaves(trial, 6_000_000, "Call clFlush after the enqueue at take-turns.c")

    def test_timestamps_that_are_read_after_each_wait(self):
        trial = self.timed(*self.example("wait-in-loop", scale=0.005), only=None)
        self.assertEqual(trial.rule, "wait-in-loop")
        self.assertSaves(trial, 49 * LATENCY_NS, "read their timings after that wait")
        self.assertEqual(self.counts("clWaitForEvents"), [(50, 1)])

    def test_the_flag_that_serializes_is_named(self):
        env = self.fake(serialize_host_ptr=True, call_ns=20_000)
        trials = self.trials(*self.example("eight-queues"), env=env)
        [cure] = [t for t in trials if (t.outcome, t.results) == ("faster", "equal")]
        self.assertIn("CL_MEM_WRITE_ONLY in place of CL_MEM_READ_WRITE.", cure.change)
        [warming] = [trial for trial in trials if "clEnqueueMigrateMemObjects" in trial.change]
        self.assertIn(warming.outcome, ("no-gain", "slower"))
        [copying] = [trial for trial in trials if "CL_MEM_COPY_HOST_PTR in place" in trial.change]
        self.assertEnds(copying, "faster", "unchecked")
        self.assertEqual(self.report()["findings"][0]["advice"], cure.change)

    def test_a_first_use_that_blocks(self):
        command = self.example("eight-queues", "fixed")
        trial = self.timed(*command, only=None, first_use_blocks=True, latency_ns=5000)
        self.assertSaves(trial, 7 * 1_600_000, "clEnqueueMigrateMemObjects")

    def test_kernels_on_one_queue(self):
        trial = self.timed(*self.example("concurrent-kernels"), only=None, latency_ns=5000)
        self.assertEnds(trial, "faster", "equal", "over 4 in-order queues")
        self.assertEqual(len(set(self.fields("clEnqueueNDRangeKernel", "queue"))), 4)
        # A driver may make a queue only once the device is idle.
        functions = [call.function for call in self.changed]
        launched = functions[functions.index("clEnqueueNDRangeKernel") :]
        self.assertNotIn("clCreateCommandQueue", launched)

    def test_a_kernel_beside_a_host_thread(self):
        trial = self.timed(*self.example("host-thread"), only=None, lazy=True, join_ns=8_000_000)
        self.assertEqual(trial.rule, "late-flush")
        self.assertSaves(trial, 8_000_000, "Call clFlush")
        self.assertEqual(self.counts("clFlush"), [(0, 1)])
