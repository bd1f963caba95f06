"""Programs that only the layer reaches. None can run in a build with sanitizers."""

from harness import SOURCE, run
from reaching import MODULE, ReachCase


class LayerOnly(ReachCase):
    def test_a_deeply_bound_module(self):
        self.assertReached("deepbind", MODULE)

    def test_deeply_bound_modules_with_a_loader_each(self):
        self.assertRenamedLoaderReached("deepbind")

    def test_address_sanitizer_by_way_of_the_layer(self):
        program = self.folder / "sanitized"
        sources = [SOURCE / "tests/recorder" / name for name in ("reach.c", "small-job.c")]
        flags = ["-fsanitize=address", "-g", "-D_GNU_SOURCE", "-DBY_DLSYM", f"-I{SOURCE}"]
        run("gcc", *flags, "-DCL_TARGET_OPENCL_VERSION=300", *sources, "-o", program)
        command = (program, "dlsym", "libOpenCL.so.1")
        env = {"ASAN_OPTIONS": "detect_leaks=0"}
        self.assertSound(self.record(*command, flags=["--layer-only"], env=env), complete=7)
