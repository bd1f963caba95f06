"""What the recorder asks a driver about pending commands, and how many events it holds."""

from fake_icd import FakeDriver
from harness import query, value
from recording import CLIENT, TestCase, states

AMD = "AMD Accelerated Parallel Processing"
INTEL = "Intel(R) OpenCL Graphics"
NVIDIA = "NVIDIA CUDA"


class PendingCase(TestCase):
    def record_fake(self, *arguments, **switches):
        """Gives the trace, and keeps the driver and what the program printed."""
        self.driver = FakeDriver(self.folder, log=True, **switches)
        self.result, trace = next(self.both_ways(CLIENT, *arguments, env=self.driver.env))
        return trace


class Probes(PendingCase):
    def test_a_driver_that_would_notice_is_asked_only_after_a_wait(self):
        for platform, habit in (
            ("rusticl", "waits"),
            (INTEL, "waits"),
            ("Xilinx", "complains"),
            ("Never heard of", "complains"),
        ):
            with self.subTest(platform=platform):
                trace = self.record_fake(
                    "beside_running",
                    platform=platform,
                    pending_query=habit,
                    kernel_ns=1000 * 10**9,
                    skip_time=True,
                )
                self.assertEqual((self.result.stdout, self.result.stderr), ("running\n", ""))
                self.assertEqual(self.driver.early_time_queries(), [])
                self.assertEqual(len(self.driver.early_status_queries()), 1)  # the program's
                self.assertSound(trace, complete=43, unfinished=1)

    def test_the_habits_show_under_the_name_of_an_inert_driver(self):
        slow = {"platform": NVIDIA, "kernel_ns": 1000 * 10**9, "skip_time": True}
        self.record_fake("beside_running", pending_query="waits", **slow)
        self.assertEqual(self.result.stdout, "over\n")
        self.record_fake("beside_running", pending_query="complains", **slow)
        self.assertIn("ERROR", self.result.stderr)

    def test_a_probe_asks_for_no_status_of_a_pending_command(self):
        for platform in (NVIDIA, AMD, "Oclgrind"):
            self.record_fake("never_wait", 5000, platform=platform, lazy=True, pending_end=0)
            self.assertTrue(self.driver.early_time_queries())
            self.assertEqual(self.driver.counts()["clGetEventInfo"], 0)

    def test_waits_alone_collect_exactly_what_they_cover(self):
        for seed in range(6):
            trace = self.record_fake("tangle", seed, kernel_ns=10**9, skip_time=True)
            self.assertEqual(self.driver.early_time_queries(), [])
            self.assertSound(trace)
            self.assertGreater(states(trace)["complete"], 200)
            # Ingest calls a command untimed if it finds a wait that covered it, and no times.
            self.assertLessEqual(
                set(
                    query(
                        trace,
                        "SELECT function FROM commands JOIN calls ON calls.id = call_id "
                        "WHERE state = 'untimed'",
                    )
                ),
                {("clEnqueueWaitForEvents",)},
            )

    def test_a_failed_command_with_an_end_is_failed(self):
        for platform in (AMD, INTEL):
            switches = {"platform": platform, "failed_has_end": True}
            trace = self.record_fake("failed_user_event", **switches)
            self.assertSound(trace, complete=1, failed=1)
            self.assertLess(value(trace, "SELECT min(status) FROM commands"), 0)
            self.assertSound(self.record_fake("failed_chain", **switches), failed=2)


class HeldEvents(PendingCase):
    FAST = {"kernel_ns": 1, "latency_ns": 0}

    def test_probes_time_a_program_that_never_waits(self):
        trace = self.record_fake("never_wait", 10000, platform=NVIDIA, **self.FAST)
        self.assertLessEqual(self.driver.most_live_events(), 4200)
        self.assertSound(trace, complete=10000)

    def test_without_probes_the_oldest_go_untimed(self):
        trace = self.record_fake("run", 6000, **self.FAST)
        self.assertLessEqual(self.driver.most_live_events(), 4200)
        in_order = [state for state, in query(trace, "SELECT state FROM commands ORDER BY id")]
        self.assertEqual(in_order[:1800], ["untimed"] * 1800)
        self.assertEqual(in_order[-4096:], ["complete"] * 4096)

    def test_a_known_driver_has_room_for_more(self):
        trace = self.record_fake("run", 6000, platform=INTEL, **self.FAST)
        self.assertSound(trace, complete=6000)

    def test_released_queues_are_let_go(self):
        for platform, most in ((INTEL, 512), (NVIDIA, 2)):
            self.record_fake("drop_queues", 1000, platform=platform, **self.FAST)
            self.assertLessEqual(self.driver.most_live_events(), most, platform)

    def test_released_buffers_are_let_go_where_events_keep_them(self):
        self.record_fake("drop_buffers", 200, platform="rusticl", **self.FAST)
        self.assertLess(self.driver.most_live_events(), 50)
        self.assertSound(self.record_fake("drop_buffers", 20, platform="rusticl"), complete=20)
        self.assertSound(self.record_fake("drop_buffers", 200, platform=INTEL), complete=200)


class Growth(PendingCase):
    """Counts queries, which unlike times do not depend on the machine's load."""

    def test_a_wait_does_not_probe_the_commands_beside_it(self):
        trace = self.record_fake("beside_backlog", 1000, platform="Oclgrind")
        self.assertSound(trace, complete=1200)
        self.assertLess(len(self.driver.early_time_queries()), 3 * 1200)

    def test_a_wait_or_a_release_does_not_probe_every_queue(self):
        trace = self.record_fake("many_queues", 500, platform="Oclgrind")
        self.assertSound(trace, complete=400, unfinished=500)
        self.assertLess(len(self.driver.early_time_queries()), 20 * 900)
