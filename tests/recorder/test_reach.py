"""Every way of reaching OpenCL is recorded, and each call once."""

import shutil

from harness import BUILD, RECORDER, needs, run, value
from reaching import MODULE, REACH, ReachCase
from recording import CLIENT


class Reach(ReachCase):
    def assertEveryWayReached(self, env=None):
        self.assertReached("dlsym", "libOpenCL.so.1", env=env)
        self.assertReached("default", "libOpenCL.so.1", env=env)
        self.assertReached("local", MODULE, env=env)

    def test_ways_of_loading(self):
        self.assertEveryWayReached()

    @needs("layers")
    def test_a_loader_without_layers(self):
        self.copy_loader("libOpenCL.so.1", OPENCL_LAYERS="OPENCL_NOTHIN")
        self.assertEveryWayReached({"LD_LIBRARY_PATH": self.folder})

    def test_a_renamed_loader_beside_the_usual_one(self):
        self.assertRenamedLoaderReached("local")

    def test_a_library_that_forwards_by_dlsym(self):
        trace = self.folder / "trace.db"
        env = {"LD_PRELOAD": f"{RECORDER}:{BUILD / 'libforwarder.so'}", "CLGANTT_OUTPUT": trace}
        run(CLIENT, "run", env=env)
        self.assertSound(trace, complete=10)
        self.assertEqual(value(trace, "SELECT count(*) FROM calls WHERE kind = 'finish'"), 1)

    @needs("layers")
    def test_layer_alone_and_beside_another(self):
        other = BUILD / "libother-layer.so"
        for index, layers in enumerate((f"{RECORDER}:{other}", f"{other}:{RECORDER}", RECORDER)):
            trace = self.folder / f"layer-{index}.db"
            env = {"OPENCL_LAYERS": layers, "CLGANTT_OUTPUT": trace}
            result = run(REACH, "local", MODULE, env=env)
            self.assertJobs(result, trace)
            self.assertEqual(result.stdout.count("other layer"), layers != RECORDER)

    @needs("layers")
    def test_preload_keeps_other_layers(self):
        env = {"OPENCL_LAYERS": BUILD / "libother-layer.so"}
        for result, trace in self.both_ways(REACH, "local", MODULE, env=env):
            self.assertJobs(result, trace)
            self.assertEqual(result.stdout.count("other layer"), 1)

    @needs("pocl", "opencl-3")
    def test_linked_program_matches_the_drivers_own_count(self):
        log = self.folder / "pocl.log"
        env = {"POCL_TRACING": "text", "POCL_TRACING_OPT": log}
        for _, trace in self.both_ways(CLIENT, "run", 500, env=env):
            self.assertSound(trace, complete=500)
            self.assertEqual(log.read_text().count("| complete"), 500)

    def test_a_cold_kernel_cache_doubles_nothing(self):
        cache = self.folder / "cache"
        for result, trace in self.both_ways(REACH, "local", MODULE, env={"POCL_CACHE_DIR": cache}):
            self.assertJobs(result, trace)
            shutil.rmtree(cache)
        self.assertEqual({path.name for path in self.folder.iterdir()}, {"record-1.db", trace.name})

    def test_look_ups_are_answered_as_without_us(self):
        for arguments in (["probe"], ["next", MODULE]):
            expected = run(REACH, *arguments).stdout
            for result, trace in self.both_ways(REACH, *arguments):
                self.assertEqual(result.stdout, expected)
                self.assertFalse(trace.exists())
