"""The example programs by themselves, on PoCL and on the fake driver."""

import re
import shutil
import sys

from fake_icd import FakeDriver
from harness import BUILD, SOURCE, TestCase, needs, run

VARIANTS = {
    "take-turns": ["slow", "fixed"],
    "wait-in-loop": ["slow", "fixed"],
    "eight-queues": ["slow", "fixed", "warm"],
    "concurrent-kernels": ["slow", "fixed", "out-of-order"],
    "host-thread": ["slow", "fixed", "finish"],
}


def example(name, *arguments, **options):
    return run(BUILD / f"example-{name}", *arguments, **options)


def work_ms(result):
    return float(re.search(r"the work took ([\d.]+) ms", result.stderr)[1])


class Programs(TestCase):
    def check_all_variants(self, env):
        for name, variants in VARIANTS.items():
            for variant in variants:
                with self.subTest(name=name, variant=variant):
                    result = example(name, "--scale", "0.02", variant, env=env)
                    self.assertEqual(result.stdout, f"{variant}: the result is correct\n")

    @needs("speed")
    def test_results_on_pocl(self):
        self.check_all_variants({})

    def test_results_on_a_driver_that_holds_commands_back(self):
        self.check_all_variants(FakeDriver(self.folder, lazy=True, queue_depth=4).env)

    def test_a_copy_needs_no_other_file(self):
        copy = shutil.copy(BUILD / "example-wait-in-loop", self.folder)
        self.assertIn("correct", run(copy, "-s", "0.01", cwd=self.folder).stdout)

    def test_devices_of_two_platforms(self):
        (self.folder / "fake.icd").write_text(f"{BUILD / 'libfake-icd.so'}\n")
        shutil.copy("/etc/OpenCL/vendors/pocl.icd", self.folder)
        driver = FakeDriver(self.folder, log=True)
        env = {**driver.env, "OCL_ICD_VENDORS": self.folder}
        listed = example("take-turns", "--list", env=env).stdout.splitlines()
        [index] = [line.split()[0] for line in listed if "Fake GPU" in line]
        for selector in "gpu", "fake gpu", index:
            example("take-turns", "-s", "0.01", "-d", selector, "-d", "pocl", env=env)
        self.assertEqual(driver.counts()["clEnqueueTask"], 3)

    def test_bad_arguments(self):
        for arguments in ["fast"], ["--scale", "much"], ["--device", "abacus"], ["slow", "again"]:
            self.assertRefused(example("host-thread", *arguments, status=2), arguments[-1])


class FakeDriverItself(TestCase):
    """A slow machine only lengthens a run, so these compare with lower bounds."""

    def test_lazy_submission_makes_devices_take_turns(self):
        env = FakeDriver(self.folder, lazy=True).env
        self.assertGreaterEqual(work_ms(example("take-turns", "-s", "0.5", env=env)), 60 + 96)

    def test_host_buffers_serialize(self):
        for switch in "serialize_host_ptr", "first_use_blocks":
            env = FakeDriver(self.folder, **{switch: True}).env
            self.assertGreaterEqual(work_ms(example("eight-queues", "-s", "0.5", env=env)), 8 * 16)

    def test_an_hour_is_skipped_and_drifts(self):
        driver = FakeDriver(
            self.folder, skip_time=True, kernel_ns=36 * 10**9, clock_drift_ppm=100
        )
        result = example("wait-in-loop", "-s", "0.01", env=driver.env)
        kernels_ms = float(re.search(r"kernels took ([\d.]+) ms", result.stderr)[1])
        self.assertAlmostEqual(kernels_ms, 3600_000 + 360, delta=0.1)

    def test_the_log(self):
        driver = FakeDriver(self.folder, log=True)
        example("wait-in-loop", "-s", "0.01", "fixed", env=driver.env)
        counts = driver.counts()
        self.assertEqual([counts[f] for f in ("clEnqueueNDRangeKernel", "clFinish")], [100, 1])
        self.assertEqual(driver.most_live_events(), 100)
        self.assertEqual(driver.calls()[-1].fields["live_events"], 0)
        self.assertEqual(driver.early_status_queries(), [])
        example("eight-queues", "-s", "0.01", env=driver.env)
        self.assertNotEqual(driver.early_status_queries(), [])


class PredictionBenchmark(TestCase):
    def test_every_pair_runs(self):
        env = FakeDriver(self.folder, lazy=True, skip_time=True).env
        pairs = run(BUILD / "bench-predict-pairs", "pairs").stdout.splitlines()
        self.assertGreater(len(pairs), 10)
        for line in pairs:
            for variant in ["slow", "fixed"] + ["gathered"] * ("transfer" in line):
                result = run(BUILD / "bench-predict-pairs", line.split()[0], variant, env=env)
                self.assertGreater(float(result.stdout), 0)

    def test_copies_run_without_the_build_folder(self):
        for name in "clgantt", "libclgantt.so", "bench-predict-pairs":
            shutil.copy(BUILD / name, self.folder)
        script = shutil.copy(SOURCE / "tests/bench/predict.py", self.folder)
        env = {**FakeDriver(self.folder).env, "CLGANTT_BUILD_DIR": None}
        arguments = "--rounds", 1, "--keep", self.folder / "kept", "turns-once"
        table = run(sys.executable, script, *arguments, env=env, status=None).stdout
        self.assertRegex(table, r"(?m)^turns-once( +[\d.]+){4} to ")
        self.assertIn("median error", table)
        self.assertEqual(len(list((self.folder / "kept").glob("*.db"))), 2)
