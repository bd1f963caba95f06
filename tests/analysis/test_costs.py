"""Real programs on PoCL get the right rule on the right line, and their fixed variants do not.

Only the rule under test is looked at, since others come and go with the machine's load."""

import collections
import sys

import harness
from harness import BUILD, SOURCE, clgantt, needs, query

Claim = collections.namedtuple("Claim", "file line count condition message advice is_lead")

# More compute units than the machine may have cores.
ROOMY = {"POCL_MAX_PTHREAD_COUNT": 8}

SCRIPT = """import sys, numpy, pyopencl as cl
queue = cl.CommandQueue(cl.create_some_context(interactive=False))
source = "kernel void stir(global uint *x, uint a) { x[0] = x[0] * 1664525 + a; }"
stir = cl.Program(queue.context, source).build().stir
value = numpy.ones(1, numpy.uint32)
state = cl.Buffer(queue.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=value)
for _ in range(3000):
    stir(queue, (1,), (1,), state, numpy.uint32(value[0] // 7 if sys.argv[1] == "steers" else 1))
    if sys.argv[1] == "waits":
        queue.finish()
    else:
        cl.enqueue_copy(queue, value, state)
"""


def place_of(program):
    [place] = [
        (path.name, number)
        for path in (SOURCE / "tests/analysis/costs").glob("*.c")
        for number, line in enumerate(path.read_text().splitlines(), 1)
        if f"/* {program} */" in line
    ]
    return place


def claims(trace, rule):
    columns = "file, line, count, condition, message, advice"
    sql = (
        f"SELECT {columns}, 0 FROM findings WHERE rule = ?1"
        f" UNION ALL SELECT {columns}, 1 FROM leads WHERE rule = ?1"
    )
    return [Claim(*row) for row in query(trace, sql, rule)]


class TestCase(harness.TestCase):
    def run_variant(self, program, variant, env=None):
        """The trace, and the checksum that the program printed."""
        trace = self.folder / f"{program}-{variant}.db"
        command = BUILD / "analysis-costs", program, variant
        if variant == "slow":
            harness.run(*command, env=env)  # PoCL compiles now, not in the trace
        return trace, clgantt("record", "-qf", "-o", trace, "--", *command, env=env).stdout

    def assertFound(self, trace, program, rule):
        found = claims(trace, rule)
        self.assertEqual(
            [(claim.file.rsplit("/", 1)[-1], claim.line) for claim in found],
            [place_of(program)],
            clgantt("report", "--all", trace).stdout,
        )
        return found[0]

    def assertAbsent(self, program, variant, rule):
        self.assertEqual(claims(self.run_variant(program, variant)[0], rule), [])

    def assertCured(self, program, rule, env=None):
        slow, result = self.run_variant(program, "slow", env)
        fixed, fixed_result = self.run_variant(program, "fixed", env)
        self.assertEqual(fixed_result, result)
        self.assertEqual(claims(fixed, rule), [])
        return self.assertFound(slow, program, rule)


class Data(TestCase):
    def test_repeated_transfer(self):
        found = self.assertCured("palette", "repeated-transfer")
        self.assertEqual((found.count, found.is_lead), (23, False))
        self.assertAbsent("palette", "edited", "repeated-transfer")

    def test_round_trip(self):
        found = self.assertCured("stages", "round-trip")
        self.assertEqual(found.count, 24)
        self.assertIn("clEnqueueCopyBuffer", found.advice)
        self.assertAbsent("stages", "edited", "round-trip")

    def test_a_limit_on_contents_is_unknown_without_them(self):
        trace, _ = self.run_variant("stages", "slow", {"CLGANTT_NO_CONTENTS": 1})
        for rule in "round-trip", "repeated-transfer":
            self.assertIn("not compared", clgantt("check", trace, f"{rule}=0", status=2).stdout)
        clgantt("check", self.run_variant("stages", "fixed")[0], "round-trip=0")

    def test_rows_of_a_rectangle(self):
        found = self.assertCured("strip", "small-commands")
        self.assertEqual((found.count, found.condition), (6000, None))
        self.assertRegex(found.advice, r"clEnqueueReadBufferRect.* 40 .* 384 ")

    def test_untouched_memory(self):
        self.assertEqual(self.assertCured("frames", "slow-host-memory").count, 24)

    def test_batches(self):
        found = self.assertCured("tiles", "serialized-by-queue", ROOMY)
        self.assertEqual(found.count, 10)
        self.assertIsNotNone(found.condition)


class Launches(TestCase):
    def test_tiny_launches(self):
        self.assertTrue(self.assertCured("ticks", "small-commands").is_lead)

    def test_small_work_groups(self):
        self.assertEqual(self.assertCured("pixels", "small-work-groups").count, 16)

    def test_few_work_groups(self):
        self.assertIn(
            "1 work-group,", self.assertCured("one-group", "few-work-groups", ROOMY).message
        )

    def test_uneven_devices(self):
        """On a busy machine equal halves may take unequal times, and then the rule is right."""
        devices = {"POCL_DEVICES": "pthread pthread"}
        trace, result = self.run_variant("halves", "slow", devices)
        self.assertEqual(self.assertFound(trace, "halves", "uneven-devices").count, 6)
        trace, fixed_result = self.run_variant("halves", "fixed", devices)
        self.assertEqual(fixed_result, result)
        (least,), (most,) = query(
            trace,
            "SELECT sum(end_ns - start_ns) FROM commands WHERE kind = 'kernel' "
            "GROUP BY queue_id ORDER BY 1",
        )
        self.assertTrue(claims(trace, "uneven-devices") == [] or least < 0.65 * most)

    def test_feedback(self):
        trace, _ = self.run_variant("steering", "slow")
        self.assertTrue(self.assertFound(trace, "steering", "feedback-loop").is_lead)
        self.assertIn("next round needs", claims(trace, "feedback-loop")[0].condition)
        self.assertEqual(query(trace, "SELECT rule FROM findings WHERE condition IS NULL"), [])


class Setup(TestCase):
    def test_kernel_objects(self):
        self.assertEqual(self.assertCured("kernels", "setup-in-loop").count, 5999)

    def test_contexts(self):
        trace, _ = self.run_variant("contexts", "slow")
        self.assertEqual(self.assertFound(trace, "contexts", "setup-in-loop").count, 4)
        self.assertEqual(claims(trace, "rebuild-in-loop"), [])

    def test_a_build_with_other_headers_is_no_repeat(self):
        trace, _ = self.run_variant("headers", "slow")
        found = self.assertFound(trace, "headers", "rebuild-in-loop")
        self.assertEqual(found.count, 3)
        self.assertIn("source includes", found.condition)
        self.assertAbsent("headers", "edited", "rebuild-in-loop")

    def test_a_trace_of_format_1_cannot_show_a_leak(self):
        old = SOURCE / "tests/store/formats/1.db"
        self.assertIn("too old", clgantt("check", old, "leak=0", status=2).stdout)

    def test_a_cold_cache(self):
        trace, _ = self.run_variant("kernels", "fixed", {"POCL_CACHE_DIR": self.folder / "cache"})
        [found] = claims(trace, "slow-build")
        self.assertIn("brighten", found.message)

    def test_leaked_buffers(self):
        self.assertEqual(self.assertCured("buffers", "leak").count, 63)
        self.assertAbsent("buffers", "pool", "leak")

    def test_leaked_events(self):
        self.assertIn("clReleaseEvent", self.assertCured("events", "leak").advice)


class Conditions(TestCase):
    def test_a_wait_is_safe_to_remove_only_without_shared_memory(self):
        self.assertIsNone(self.assertCured("stepping", "wait-in-loop").condition)
        for variant in "reaching", "shared":
            trace, _ = self.run_variant("stepping", variant)
            found = self.assertFound(trace, "stepping", "wait-in-loop")
            self.assertIsNotNone(found.condition, variant)
            self.assertNotIn("safe", found.advice)
            self.assertNotIn("would save", clgantt("report", trace).stdout)

    @needs("bounded-svm")
    def test_a_blocking_write_may_be_the_wait_for_shared_memory(self):
        trace, _ = self.run_variant("palette", "reaching")
        self.assertIn("in place", self.assertFound(trace, "palette", "repeated-transfer").condition)


class Python(harness.TestCase):
    def trace_of(self, variant):
        script = self.folder / "stir.py"
        script.write_text(SCRIPT)
        return self.record(
            sys.executable, script, variant, env={"XDG_CACHE_HOME": BUILD / "pocl-cache"}
        )

    def test_a_wait(self):
        [found] = claims(self.trace_of("waits"), "wait-in-loop")
        self.assertEqual((found.line, found.condition), (10, None))
        self.assertIn("queue.finish()", found.advice)
        self.assertNotIn("clFinish", found.advice)

    def test_a_read(self):
        [found] = claims(self.trace_of("reads"), "blocking-transfer-in-loop")
        self.assertEqual(found.line, 12)
        self.assertIn("is_blocking=False", found.advice)
        self.assertNotIn("CL_FALSE", found.advice)

    def test_feedback(self):
        trace = self.trace_of("steers")
        self.assertEqual([found.line for found in claims(trace, "feedback-loop")], [12])
        self.assertEqual(query(trace, "SELECT rule FROM findings WHERE condition IS NULL"), [])
