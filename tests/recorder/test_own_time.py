"""The recorder's own time inside the program. Only the fake driver's calls move the clock, so the
truth is known: the calls that the recorder adds, times what each takes."""

from fake_icd import FakeDriver
from harness import run, value
from recording import CLIENT, TestCase

HOUR_NS = 3600 * 10**9
CALL_NS = 100


class OwnTime(TestCase):
    def own_ns(self, driver, *arguments, status=0):
        trace = self.record(CLIENT, *arguments, env=driver.env, flags=["--force"], status=status)
        return value(trace, "SELECT recorder_ns FROM processes")

    def measured_and_true(self, *arguments, status=0):
        plain, traced = (
            FakeDriver(self.folder, still_time=True, log=True, call_ns=CALL_NS, kernel_ns=10**9)
            for _ in range(2)
        )
        run(CLIENT, *arguments, env=plain.env, status=None)
        own_ns = self.own_ns(traced, *arguments, status=status)
        added = len(traced.calls()) - len(plain.calls())
        self.assertGreater(added, 0)
        return own_ns, added * CALL_NS

    def test_the_programs_waits_are_left_out(self):
        self.assertEqual(*self.measured_and_true("wait_each", 50))

    def test_a_long_run_is_estimated_from_a_sample_of_its_calls(self):
        own_ns, true_ns = self.measured_and_true("wait_each", 10000)
        self.assertAlmostEqual(own_ns / true_ns, 1, delta=0.15)

    def test_the_recorders_own_queries_count_once(self):
        switches = {"platform": "NVIDIA", "pending_query": "waits"}
        driver = FakeDriver(self.folder, kernel_ns=HOUR_NS, skip_time=True, **switches)
        self.assertEqual(round(self.own_ns(driver, "beside_running") / HOUR_NS), 42)

    def test_it_survives_a_kill(self):
        self.assertEqual(*self.measured_and_true("end_by", 9, status=128 + 9))
