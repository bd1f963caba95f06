"""The analysis of traces from a real GPU: an NVIDIA H200 with driver 580.

Each file in gpu/ is a recording of the program that its command line names, passed through
tests/store/make-fixture.py. A report analyses a trace afresh, so these test today's rules.
"""

import json

from harness import SOURCE, TestCase, clgantt

TRACES = SOURCE / "tests" / "analysis" / "gpu"


def report(name):
    return json.loads(clgantt("report", "--json", TRACES / f"{name}.db").stdout)


def working_ns(result):
    split = result["split_ns"]
    return split["kernels"] + split["transfers"] + split["latency"] + split["host_work"]


class Gpu(TestCase):
    def assertPredicts(self, slow, fixed, rules, events_ns=0):
        """The slow trace has these rules, and its first finding predicts the fixed trace.

        `events_ns` is what the fix saves only in a traced run.
        """
        before, after = report(slow), report(fixed)
        self.assertEqual([finding["rule"] for finding in before["findings"]], rules)
        self.assertEqual(after["findings"], [])
        finding = before["findings"][0]
        saved = working_ns(before) - working_ns(after) - events_ns
        self.assertAlmostEqual(finding["saving_ns"] / saved, 1, delta=0.15)
        self.assertLessEqual(finding["saving_low_ns"], saved)
        self.assertGreaterEqual(finding["saving_high_ns"], saved)
        return finding

    def test_first_use_of_a_host_buffer_blocks_the_enqueue(self):
        rules = ["serialized-by-runtime", "busy-polling"]
        finding = self.assertPredicts("eight-queues-slow", "eight-queues-warm", rules)
        self.assertEqual(finding["count"], 7)
        self.assertIn("clEnqueueTask blocked", finding["message"])
        self.assertIn("8 times faster", finding["message"])
        self.assertIn("First suspect: the first use of a buffer", finding["advice"])

    def test_in_order_queue_keeps_kernels_apart(self):
        finding = self.assertPredicts(
            "concurrent-kernels-slow", "concurrent-kernels-fixed", ["serialized-by-queue"]
        )
        self.assertIn("KiB local", finding["message"])
        self.assertEqual(report("concurrent-kernels-fixed")["devices"][0]["most_at_once"], 4)

    def test_out_of_order_queue_never_reorders(self):
        finding = self.assertPredicts(
            "concurrent-kernels-out-of-order", "concurrent-kernels-fixed", ["serialized-by-runtime"]
        )
        self.assertIn("out-of-order queue", finding["advice"])

    def test_wait_in_a_helper(self):
        finding = self.assertPredicts(
            "wait-in-helper-slow", "wait-in-helper-fixed", ["wait-in-loop"], events_ns=1600 * 4000
        )
        self.assertEqual((finding["file"], finding["count"]), ("waiting.c", 1600))

    def test_finish_beside_a_worker_thread_is_no_fault(self):
        result = report("host-thread-finish")
        self.assertEqual(result["findings"], [])
        [worker] = [thread for thread in result["threads"] if thread["name"] == "worker"]
        self.assertGreater(worker["beside_device_ns"], 0.9 * worker["cpu_ns"])

    def test_short_waits_predict_the_untraced_saving(self):
        """Untraced on the same machine, the loop took 36.6 ms, and 14.1 ms without its waits."""
        for name in "short-waits", "short-waits-sampled":
            with self.subTest(name):
                result = report(name)
                [finding] = result["findings"]
                self.assertEqual(finding["rule"], "wait-in-loop")
                self.assertAlmostEqual(finding["saving_ns"] / 22.5e6, 1, delta=0.1)
                self.assertAlmostEqual(working_ns(result) / 36.6e6, 1, delta=0.2)
                self.assertLess(result["split_ns"]["host_work"], 2e6)
                self.assertEqual([lead["rule"] for lead in result["leads"]], ["small-commands"])

    def test_tiny_kernels_may_be_distorted(self):
        result = report("short-kernels-batched")
        self.assertEqual(result["findings"], [])
        self.assertTrue(result["trust"]["distorted"])
        self.assertIn("Timing added", " ".join(result["trust"]["warnings"]))
        self.assertNotIn("iming", result["verdict"])
        self.assertIn("--sampled", " ".join(result["trust"]["warnings"]))
        self.assertFalse(report("eight-queues-warm")["trust"]["distorted"])
