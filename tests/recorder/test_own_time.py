"""The recorder's own time inside the program. The fake driver's skipped hours dwarf any real time."""

from fake_icd import FakeDriver
from harness import value
from recording import CLIENT, TestCase

HOUR_NS = 3600 * 10**9


class OwnTime(TestCase):
    def own_ns(self, *arguments, status=0, **switches):
        driver = FakeDriver(self.folder, kernel_ns=HOUR_NS, skip_time=True, **switches)
        trace = self.record(CLIENT, *arguments, env=driver.env, flags=["--force"], status=status)
        return value(trace, "SELECT recorder_ns FROM processes")

    def test_the_programs_waits_are_left_out(self):
        self.assertIn(self.own_ns("wait_each", 1000), range(1000, HOUR_NS // 10))

    def test_the_recorders_own_queries_count_once(self):
        own_ns = self.own_ns("beside_running", platform="NVIDIA", pending_query="waits")
        self.assertEqual(round(own_ns / HOUR_NS), 42)

    def test_it_survives_a_kill(self):
        self.assertIn(self.own_ns("end_by", 9, status=128 + 9), range(1000, HOUR_NS // 10))
