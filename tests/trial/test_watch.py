"""A change that delays data is equal only if the host was seen to leave that memory alone.

The fake driver brings data at once, so there no comparison of results could tell."""

import sys

import trying
from harness import BUILD, needs
from trying import SUBJECT, place_of

TRANSFERS = "blocking-transfer-in-loop"

PYTHON = """import sys, numpy, pyopencl as cl
queue = cl.CommandQueue(cl.create_some_context(interactive=False))
source = "kernel void stir(global uint *x, uint a) { x[0] = x[0] * 1664525 + a; }"
stir = cl.Program(queue.context, source).build().stir
value = numpy.ones(1, numpy.uint32)
state = cl.Buffer(queue.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=value)
amount = numpy.uint32(1)
for _ in range(1500):
    stir(queue, (1,), (1,), state, amount)
    if sys.argv[1] == "waits":
        queue.finish()
    else:
        cl.enqueue_copy(queue, value, state)
        amount = value[0] // numpy.uint32(7)
cl.enqueue_copy(queue, value, state)
print(value[0])
"""


class TestCase(trying.TestCase):
    def assertTouched(self, trial, verb, mark):
        self.assertEnds(trial, "changes-result", "different", f"The host {verb} ")
        self.assertIn(f" at {place_of(mark)},", trial.remark)

    def assertUnchecked(self, trial, *words):
        self.assertEnds(trial, "faster", "unchecked", "No difference was seen, but", *words)


class Reads(TestCase):
    def gathers(self, *words):
        return self.trial(SUBJECT, "gathers", *words, only=TRANSFERS)

    def test_values_gathered_in_an_array_are_equal(self):
        for words in ("heap",), ("static",), ("stack", "printing"):
            with self.subTest(words):
                self.assertEnds(self.gathers(*words), "faster", "equal")

    def test_feedback_is_named(self):
        for memory in "heap", "static", "stack":
            with self.subTest(memory):
                self.assertTouched(self.gathers(memory, "feedback"), "reads", "feedback")

    def test_data_that_is_passed_on(self):
        for use in "write", "fwrite", "argument", "buffer", "thread":
            with self.subTest(use):
                self.assertTouched(self.gathers(use), "reads", use)

    def test_a_rare_branch(self):
        self.assertTouched(self.gathers("rare"), "reads", "rare")

    def test_a_thread_that_runs_meanwhile_leaves_a_doubt(self):
        self.assertUnchecked(self.gathers("busy-thread"), "another thread")
        [finding] = [found for found in self.report()["findings"] if found["rule"] == TRANSFERS]
        self.assertIn("can do without the data", finding["condition"])

    def test_the_programs_own_handler(self):
        self.assertEnds(self.gathers("handler"), "faster", "equal")
        self.assertTouched(self.gathers("handler", "feedback"), "reads", "feedback")
        self.assertUnchecked(self.gathers("late-handler"), "could not be watched")

    def test_a_feedback_loop_gets_its_line(self):
        trial = self.trial(SUBJECT, "alternates", "reading", only="feedback-loop")
        self.assertEnds(trial, "not-possible", "unchecked", f"reads the data at {place_of('sum')}")

    def test_a_driver_that_blocks_anyway(self):
        env = self.fake(platform="NVIDIA CUDA")
        trial = self.trial(SUBJECT, "gathers", only=TRANSFERS, env=env)
        self.assertEnds(trial, "not-possible", "unchecked", "Gather the values")
        trial = self.trial(SUBJECT, "gathers", "feedback", only=TRANSFERS, env=env)
        self.assertTouched(trial, "reads", "feedback")


class Writes(TestCase):
    def uploads(self, *words):
        return self.trial(SUBJECT, "uploads", *words, only=TRANSFERS)

    def test_sources_that_are_kept_are_equal(self):
        self.assertEnds(self.uploads(), "faster", "equal")

    def test_a_source_that_is_refilled(self):
        self.assertTouched(self.uploads("refilled"), "writes to", "refilled")

    def test_a_source_that_is_freed_untouched(self):
        self.assertTouched(self.uploads("freed"), "frees", "freed")

    def test_a_source_whose_frame_is_left(self):
        self.assertTouched(self.uploads("frame"), "frees", "frame")


class SharedMemory(TestCase):
    def shares(self, *words):
        return self.trial(SUBJECT, "shares", *words, only="wait-in-loop")

    def test_memory_that_is_used_in_place(self):
        for memory in "host-pointer", "mapped":
            with self.subTest(memory):
                self.assertEnds(self.shares(memory), "faster", "equal")
                self.assertTouched(self.shares(memory, "peeking"), "reads", "peeking")

    def test_memory_out_of_sight(self):
        self.assertUnchecked(self.shares("hidden"), "could not be watched")

    def test_an_out_of_order_queue(self):
        self.assertUnchecked(self.shares("host-pointer", "out-of-order"), "could not be watched")


class OnPocl(TestCase):
    def test_gathering(self):
        command = SUBJECT, "gathers", "long"
        self.assertEqual(self.check_on_pocl(*command, only=TRANSFERS).results, "equal")
        trial = self.check_on_pocl(*command, "feedback", only=TRANSFERS)
        self.assertTouched(trial, "reads", "feedback")

    @needs("bounded-svm")
    def test_svm(self):
        command = SUBJECT, "shares", "svm", "long"
        self.assertEqual(self.check_on_pocl(*command, only="wait-in-loop").results, "equal")
        trial = self.check_on_pocl(*command, "peeking", only="wait-in-loop")
        self.assertTouched(trial, "reads", "peeking")

    def python(self, variant, rule):
        (self.folder / "stir.py").write_text(PYTHON)
        env = {"XDG_CACHE_HOME": BUILD / "pocl-cache", "OPENBLAS_NUM_THREADS": 1}
        return self.check_on_pocl(sys.executable, "stir.py", variant, only=rule, env=env)

    def test_a_wait_in_python(self):
        trial = self.python("waits", "wait-in-loop")
        self.assertEnds(trial, "unclear", "equal", "Remove the wait at stir.py:11.")

    def test_feedback_in_python(self):
        trial = self.python("steers", TRANSFERS)
        self.assertEnds(trial, "changes-result", "different", "is_blocking=False", "at stir.py:14,")
