"""Devices' clocks are put on the host's timeline, and impossible readings are set aside."""

import json

from fake_icd import FakeDriver
from harness import clgantt, needs, query, value
from recording import CLIENT, TestCase, states


def largest_error(trace, offset_ns):
    """Against the truth, which is known for a clock that does not drift."""
    return value(
        trace,
        "SELECT max(abs(start_raw - ? - monotonic_origin_ns - start_ns)) FROM commands "
        "JOIN raw_times ON command_id = commands.id, stored_processes",
        offset_ns,
    )


class RealDrivers(TestCase):
    @needs("pocl")
    def test_pocl_uses_the_hosts_clock(self):
        trace = self.record(CLIENT, "wait_each", 200)
        self.assertSound(trace, complete=200)
        self.assertEqual(query(trace, "SELECT drift_ppb FROM clocks"), [(0,)])
        self.assertLess(value(trace, "SELECT clock_error_ns FROM devices"), 100_000)

    @needs("usual-drivers", "oclgrind")
    def test_oclgrind_uses_the_wall_clock(self):
        env = {"OCL_ICD_VENDORS": "/usr/lib/oclgrind/liboclgrind-rt-icd.so"}
        for scenario in ("run", "wait_each"):
            trace = self.record(CLIENT, scenario, 100, env=env, flags=["--force"])
            self.assertSound(trace, complete=100)

    @needs("usual-drivers", "rusticl")
    def test_rusticl_is_believed_only_where_it_makes_sense(self):
        env = {"OCL_ICD_VENDORS": "rusticl.icd", "RUSTICL_ENABLE": "llvmpipe"}
        trace = self.record(CLIENT, "run", 100, env=env)
        self.assertSound(trace)
        self.assertEqual(value(trace, "SELECT count(*) FROM commands WHERE status = 0"), 100)
        constant = value(trace, "SELECT max(end_raw) < 10 FROM raw_times")  # as in Mesa 22
        self.assertEqual("complete" in states(trace), not constant)


class ScriptedClocks(TestCase):
    def record_fake(self, count=200, **switches):
        driver = FakeDriver(self.folder, **switches)
        return self.record(CLIENT, "wait_each", count, env=driver.env, flags=["--force"])

    def test_an_offset_is_found_within_the_stated_error(self):
        for offset_ns in (200_000, 1_700_000_000 * 10**9):
            trace = self.record_fake(clock_offset_ns=offset_ns)
            self.assertSound(trace, complete=200)
            bound = value(trace, "SELECT clock_error_ns FROM devices")
            self.assertLessEqual(largest_error(trace, offset_ns), bound)
            self.assertLess(bound, 100_000)

    def test_drift_over_an_hour(self):
        for ppm in (100, -100):
            trace = self.record_fake(
                3600,
                skip_time=True,
                kernel_ns=10**9,
                clock_drift_ppm=ppm,
                clock_offset_ns=10**12,
            )
            self.assertSound(trace, complete=3600)
            self.assertGreater(value(trace, "SELECT wall_ns FROM trace_info"), 3599 * 10**9)
            [(drift_ppb, error_ns)] = query(trace, "SELECT drift_ppb, error_ns FROM clocks")
            self.assertAlmostEqual(drift_ppb, -ppm * 1000, delta=100)
            self.assertLess(error_ns, 100_000)

    def test_a_step_starts_a_new_line(self):
        for step_ns in (10**9, -(10**7)):
            trace = self.record_fake(clock_step_ns=step_ns, clock_step_at=100)
            self.assertSound(trace, complete=200)
            self.assertEqual(value(trace, "SELECT count(*) FROM clocks"), 2)

    def test_a_broken_clock_gives_no_times(self):
        for fault in ("constant", "zero", "end-before-start"):
            trace = self.record_fake(clock_fault=fault)
            self.assertSound(trace, **{"bad-times": 200})
            self.assertEqual(value(trace, "SELECT count(start_ns) FROM commands"), 0)
            self.assertEqual(value(trace, "SELECT sum(rejected) FROM raw_times"), 200)
            self.assertIn("host calls", " ".join(clgantt("report", trace).stdout.split()))

    def test_submit_after_start_loses_only_submit(self):
        trace = self.record_fake(clock_fault="submit-after-start", clock_fault_every=4)
        self.assertSound(trace, complete=200)
        self.assertEqual(value(trace, "SELECT count(submit_ns) FROM commands"), 150)
        impossible = "SELECT count(*) FROM raw_times WHERE rejected AND submit_raw > start_raw"
        self.assertEqual(value(trace, impossible), 50)

    def test_wild_readings_do_not_move_the_rest(self):
        trace = self.record_fake(clock_fault="wild", clock_fault_every=10, clock_offset_ns=10**15)
        self.assertSound(trace)
        self.assertEqual(value(trace, "SELECT sum(rejected) FROM raw_times"), 20)
        self.assertGreaterEqual(states(trace)["complete"], 180)
        self.assertEqual(value(trace, "SELECT count(*) FROM clocks"), 1)
        bound = value(trace, "SELECT clock_error_ns FROM devices")
        self.assertLessEqual(largest_error(trace, 10**15), bound)


class BlockingWrites(TestCase):
    """Their return shows that the host's memory is free, and need not show that they have run."""

    OUTLASTING = """SELECT count(*) FROM commands JOIN calls ON calls.id = call_id
        WHERE blocking AND commands.end_ns > calls.end_ns"""

    def record_writes(self, ending, *flags, early=True, platform="Intel"):
        self.driver = FakeDriver(
            self.folder,
            log=True,
            still_time=True,
            platform=platform,
            writes_return_early=early,
            kernel_ns=1_000_000,
            call_ns=100,
            clock_offset_ns=10**12,
        )
        command = CLIENT, "blocking_writes", ending
        return self.record(*command, env=self.driver.env, flags=["-f", *flags])

    def test_commands_keep_their_times(self):
        for platform in "Intel", "NVIDIA":
            trace = self.record_writes("finish", platform=platform)
            self.assertSound(trace, complete=400)
            self.assertEqual(value(trace, self.OUTLASTING), 200)
            self.assertLess(largest_error(trace, 10**12), 1000)

    def test_those_that_do_wait_still_cover_all_before_them(self):
        for platform in "Intel", "AMD Accelerated Parallel Processing":
            trace = self.record_writes("exit", early=False, platform=platform)
            self.assertSound(trace, complete=400)
            self.assertEqual(value(trace, self.OUTLASTING), 0)

    def test_they_make_no_command_count_as_finished(self):
        for flags in (), ("--sampled",), ("--host-only",):
            self.assertSound(self.record_writes("exit", *flags), unfinished=400)

    def test_the_analysis_takes_them_for_no_waits(self):
        for flags in (), ("--sampled",):
            trace = self.record_writes("finish", *flags)
            report = json.loads(clgantt("report", "--json", trace).stdout)
            self.assertEqual(report["findings"] + report["minor_faults"], [])
            self.assertAlmostEqual(report["split_ns"]["kernels"], 200e6, delta=2e6)
            waited = "SELECT earlier_work_ns FROM waits_by_site WHERE function GLOB '*Write*'"
            self.assertEqual(value(trace, waited), 0)
            events = json.loads(clgantt("export", trace, "-o", "-").stdout)["traceEvents"]
            self.assertEqual(sum(e["name"] == "wait" and e["ph"] == "s" for e in events), 1)

    def test_only_the_write_itself_is_asked_whether_it_has_run(self):
        self.record_writes("finish")
        asked = [call.fields["event"] for call in self.driver.early_status_queries()]
        self.assertEqual(asked, list(range(2, 401, 2)))
        self.assertEqual(self.driver.early_time_queries(), [])

    @needs("pocl")
    def test_on_pocl_they_always_wait(self):
        trace = self.record(CLIENT, "blocking_writes", "exit", flags=["--host-only"])
        self.assertSound(trace, untimed=400)
