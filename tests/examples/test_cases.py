"""One recording of each founding case gives its answer, and healthy programs get no finding.

Where the fake driver skips time, kernels last seconds, and the machine's load does not matter.
"""

import json
import pathlib

from fake_icd import FakeDriver
from harness import BUILD, SOURCE, TestCase, clgantt, has, needs, query, run, value

SECOND = 10**9
FOUR_CORES = {"POCL_MAX_PTHREAD_COUNT": 4}


class Case(TestCase):
    program = None

    def study(self, variant, scale=1, env=None, **fake):
        """Records the program, on the fake driver if it has switches, and returns the report."""
        command = BUILD / f"example-{self.program}", variant, "--scale"
        if fake:
            env = FakeDriver(self.folder, **fake).env
        else:
            run(*command, 0.01, env=env)  # PoCL compiles now, not in the trace
        self.trace = self.record(*command, scale, name=f"{variant}.db", flags=["--force"], env=env)
        return json.loads(clgantt("report", "--json", self.trace).stdout)

    def assertRules(self, report, *rules):
        found = report["findings"]
        self.assertCountEqual([finding["rule"] for finding in found], rules, found)
        self.assertCountEqual(query(self.trace, "SELECT rule FROM findings"), zip(rules))

    def finding(self, report, rule, code):
        """The finding of that rule, which must blame the line that holds `code`."""
        [finding] = [finding for finding in report["findings"] if finding["rule"] == rule]
        self.assertEqual(pathlib.Path(finding["file"]).name, f"{self.program}.c")
        lines = (SOURCE / "kernels" / f"{self.program}.c").read_text().splitlines()
        self.assertIn(code, lines[finding["line"] - 1])
        self.assertLessEqual(finding["saving_low_ns"], finding["saving_ns"])
        self.assertLessEqual(finding["saving_ns"], finding["saving_high_ns"])
        return finding

    def assertNear(self, actual, expected, share=0.05):
        self.assertAlmostEqual(actual, expected, delta=share * expected)

    def gap_ns(self, cause):
        sql = "SELECT total(end_ns - begin_ns) FROM gaps WHERE cause = ?"
        return value(self.trace, sql, cause)


class TakeTurns(Case):
    program = "take-turns"
    FIVE_AND_EIGHT_SECONDS = 5 / 0.12

    def test_second_command_lay_unflushed(self):
        report = self.study("slow", self.FIVE_AND_EIGHT_SECONDS, lazy=True, skip_time=True)
        self.assertRules(report, "late-flush")
        finding = self.finding(report, "late-flush", "clEnqueueTask(jobs[1]")
        self.assertEqual(finding["count"], 1)
        self.assertIn("clFlush", finding["advice"])
        self.assertNear(finding["saving_ns"], 5 * SECOND)
        self.assertNear(self.gap_ns("not-flushed"), 5 * SECOND)

    def test_fixed(self):
        report = self.study("fixed", self.FIVE_AND_EIGHT_SECONDS, lazy=True, skip_time=True)
        self.assertRules(report)

    @needs("pocl")
    def test_pocl_needs_no_flush(self):
        self.assertRules(self.study("slow", env=FOUR_CORES))


class WaitInLoop(Case):
    program = "wait-in-loop"

    @needs("pocl")
    def test_wait_is_named_and_time_adds_up(self):
        report = self.study("slow", 0.5)
        self.assertRules(report, "wait-in-loop")
        finding = self.finding(report, "wait-in-loop", "clWaitForEvents")
        self.assertEqual(finding["count"], 5000)
        self.assertIn("clFinish", finding["advice"])
        self.assertIsNone(finding["condition"])
        self.assertLessEqual(finding["saving_ns"], report["queues"][0]["idle_ns"])
        self.assertEqual(sum(report["split_ns"].values()), report["wall_ns"])

    def test_saving_is_the_idle_time_not_the_blocked_time(self):
        report = self.study("slow", 0.05, kernel_ns=SECOND, latency_ns=SECOND // 7, skip_time=True)
        self.assertRules(report, "wait-in-loop")
        self.assertNear(report["findings"][0]["saving_ns"], 500 * SECOND // 7)

    @needs("speed")
    def test_full_pipeline_with_one_final_wait(self):
        self.assertRules(self.study("fixed", 0.5))

    def test_waits_on_long_kernels(self):
        self.assertRules(self.study("slow", 0.05, kernel_ns=SECOND, skip_time=True))

    def test_full_queue(self):
        report = self.study("fixed", 0.05, kernel_ns=SECOND // 10, queue_depth=32, skip_time=True)
        self.assertRules(report)
        sql = (
            "SELECT count(*) FROM calls WHERE function LIKE '%NDRange%' AND end_ns - begin_ns > 5e7"
        )
        self.assertGreater(value(self.trace, sql), 400)

    def test_unusable_timestamps_leave_the_host_calls(self):
        driver = FakeDriver(self.folder, clock_fault="constant", skip_time=True)
        trace = self.record(BUILD / "bench-predict-pairs", "short-kernels", env=driver.env)
        report = json.loads(clgantt("report", "--json", trace).stdout)
        self.assertTrue(report["trust"]["from_host_calls"])
        self.assertEqual(query(trace, "SELECT rule, count FROM findings"), [("wait-in-loop", 4000)])


class EightQueues(Case):
    program = "eight-queues"
    KERNEL_NS = 64_000_000

    def test_runtime_ordered_them_and_polling_burns_a_core(self):
        report = self.study("slow", 2, serialize_host_ptr=True)
        self.assertRules(report, "serialized-by-runtime", "busy-polling")
        finding = self.finding(report, "serialized-by-runtime", "&events[i]")
        self.assertIn(finding["count"], (7, 8))
        self.assertNear(finding["saving_ns"], 7 * self.KERNEL_NS, 0.2)
        self.assertIn("WRITE_ONLY", finding["advice"])
        self.assertIn("READ_WRITE | USE_HOST_PTR", finding["evidence"])
        self.finding(report, "busy-polling", "clGetEventInfo")
        self.assertEqual(report["devices"][0]["most_at_once"], 1)

    def test_fixed(self):
        report = self.study("fixed", 100, serialize_host_ptr=True, skip_time=True)
        self.assertRules(report)
        self.assertEqual(report["devices"][0]["most_at_once"], 8)

    def test_first_use_blocks_the_enqueue(self):
        report = self.study("fixed", 100, first_use_blocks=True, skip_time=True)
        self.assertRules(report, "serialized-by-runtime")
        finding = self.finding(report, "serialized-by-runtime", "&events[i]")
        self.assertIn("first use", finding["evidence"])
        self.assertNear(finding["saving_ns"], 7 * 50 * self.KERNEL_NS)

    def test_warm_buffers(self):
        self.assertRules(self.study("warm", 100, first_use_blocks=True, skip_time=True))

    @needs("pocl")
    def test_pocl_has_no_more_cores_to_give(self):
        self.assertRules(self.study("fixed", env={"POCL_MAX_PTHREAD_COUNT": 2}))


class ConcurrentKernels(Case):
    program = "concurrent-kernels"

    @needs("speed")
    def test_queue_kept_them_apart(self):
        report = self.study("slow", env=FOUR_CORES)
        self.assertRules(report, "serialized-by-queue")
        finding = self.finding(report, "serialized-by-queue", "clEnqueueNDRangeKernel")
        self.assertIn("queue", finding["advice"])
        [device] = report["devices"]
        self.assertEqual((device["most_at_once"], device["overlapped_ns"]), (1, 0))
        self.assertCountEqual(
            [(kernel["global_size"], kernel["local_args"]) for kernel in report["kernels"]],
            [("1", "1024"), ("2", "2048"), ("3", "4096"), ("4", "8192")],
        )

    def test_runtime_kept_them_apart(self):
        report = self.study("out-of-order", 100, never_reorders=True, skip_time=True)
        self.assertRules(report, "serialized-by-runtime")
        finding = self.finding(report, "serialized-by-runtime", "clEnqueueNDRangeKernel")
        self.assertIn("out-of-order", finding["evidence"])

    @needs("speed")
    def test_they_overlap_on_a_real_driver(self):
        # An out-of-order queue need not overlap its commands, and rusticl's does not.
        for variant in ["fixed"] + ["out-of-order"] * has("pocl"):
            with self.subTest(variant):
                report = self.study(variant, 2, env=FOUR_CORES)
                self.assertRules(report)
                self.assertGreater(report["devices"][0]["most_at_once"], 1)
                self.assertGreater(report["devices"][0]["overlapped_ns"], 0)


class HostThread(Case):
    program = "host-thread"
    KERNEL_NS = 160_000_000

    def worker_share_beside_kernel(self, report):
        [worker] = [thread for thread in report["threads"] if thread["name"] == "worker"]
        self.assertEqual(worker["calls"], 0)
        return worker["beside_device_ns"] / worker["cpu_ns"]

    def test_kernel_was_submitted_after_the_join(self):
        report = self.study("slow", lazy=True)
        self.assertRules(report, "late-flush")
        finding = self.finding(report, "late-flush", "clEnqueueTask")
        self.assertIn("clFlush", finding["advice"])
        held_ns = value(
            self.trace, "SELECT submit_ns - queued_ns FROM commands WHERE name NOT NULL"
        )
        self.assertNear(finding["saving_ns"], min(held_ns, self.KERNEL_NS), 0.1)
        self.assertLess(self.worker_share_beside_kernel(report), 0.2)

        self.assertRules(self.study("finish", lazy=True))
        self.assertIn("late-flush", clgantt("diff", self.folder / "slow.db", self.trace).stdout)

    def test_fixed(self):
        self.assertRules(self.study("fixed", lazy=True))

    @needs("speed")
    def test_worker_runs_beside_the_kernel_on_pocl(self):
        report = self.study("finish")
        self.assertRules(report)
        self.assertGreater(self.worker_share_beside_kernel(report), 0.3)
