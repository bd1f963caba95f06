"""Programs that only the layer reaches. None can run in a build with sanitizers."""

from harness import BUILD, RECORDER, SOURCE, needs, query, run
from reaching import MODULE, ReachCase
from recording import CLIENT


class LayerOnly(ReachCase):
    @needs("layers", "plain-build")
    def test_a_deeply_bound_module(self):
        self.assertReached("deepbind", MODULE)

    @needs("layers", "plain-build")
    def test_deeply_bound_modules_with_a_loader_each(self):
        self.assertRenamedLoaderReached("deepbind")

    @needs("layers", "real-processor")
    def test_address_sanitizer_by_way_of_the_layer(self):
        program = self.folder / "sanitized"
        sources = [SOURCE / "tests/recorder" / name for name in ("reach.c", "small-job.c")]
        flags = ["-fsanitize=address", "-g", "-D_GNU_SOURCE", "-DBY_DLSYM", f"-I{SOURCE}"]
        run("gcc", *flags, "-DCL_TARGET_OPENCL_VERSION=300", *sources, "-o", program)
        command = (program, "dlsym", "libOpenCL.so.1")
        env = {"ASAN_OPTIONS": "detect_leaks=0"}
        self.assertSound(self.record(*command, flags=["--layer-only"], env=env), complete=7)

    @needs("layers")
    def test_a_layer_leaves_the_environment_of_a_running_program_alone(self):
        script = """import ctypes
count = ctypes.c_uint()
ctypes.CDLL("libOpenCL.so.1").clGetPlatformIDs(0, None, ctypes.byref(count))
print(ctypes.CDLL(None).getenv(b"NVTX_INJECTION64_PATH"))"""
        trace = self.folder / "trace.db"
        env = {"OPENCL_LAYERS": RECORDER, "CLGANTT_OUTPUT": trace}
        self.assertEqual(run("/usr/bin/python3", "-c", script, env=env).stdout, "0\n")
        self.assertEqual(query(trace, "SELECT function FROM calls"), [("clGetPlatformIDs",)])

    def test_a_loader_that_sets_a_driver_up_is_not_the_program(self):
        """Like Intel's, this driver exports the API, and not clIcdGetPlatformIDsKHR."""
        (self.folder / "driver.c").write_text("void clEnqueueNDRangeKernel(void) {}")
        driver = self.folder / "driver.so"
        flags = "-shared", "-fPIC", "-Wl,--no-as-needed", BUILD / "libfake-icd.so"
        run("gcc", self.folder / "driver.c", *flags, "-o", driver)
        trace = self.record(CLIENT, "run", 3, env={"OCL_ICD_VENDORS": driver})
        self.assertSound(trace, complete=3)
        self.assertEqual(query(trace, "SELECT text FROM notes WHERE topic LIKE 'unrecorded%'"), [])
