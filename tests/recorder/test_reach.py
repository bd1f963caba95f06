"""Every way of reaching OpenCL is recorded, and each call once."""

import pathlib
import re
import shutil

from harness import BUILD, RECORDER, SOURCE, query, run
from recording import CLIENT, TestCase

REACH = BUILD / "recorder-reach"
MODULE = BUILD / "libsmall-job.so"
JOB = {
    "clEnqueueWriteBuffer": 1,
    "clEnqueueNDRangeKernel": 5,
    "clFinish": 1,
    "clEnqueueReadBuffer": 1,
    "clBuildProgram": 1,
    "clCreateBuffer": 1,
}


class Reach(TestCase):
    def assertJobs(self, result, trace, jobs=1):
        self.assertEqual(result.stdout.splitlines().count("96"), jobs)
        self.assertEqual(result.stderr, "")
        self.assertSound(trace, complete=7 * jobs)
        counts = dict(query(trace, "SELECT function, count(*) FROM calls GROUP BY 1"))
        self.assertEqual({name: counts[name] / jobs for name in JOB}, JOB)
        places = query(trace, "SELECT DISTINCT file FROM commands")
        self.assertEqual([pathlib.Path(file).name for file, in places], ["small-job.c"])

    def copy_loader(self, name, **replacements):
        """The real loader, with some of its strings changed for others of the same length."""
        path = re.search(r"libOpenCL\S* => (\S+)", run("ldd", MODULE).stdout)[1]
        return self.copy_with(pathlib.Path(path), name, replacements)

    def copy_with(self, path, name, replacements):
        content = path.read_bytes()
        for old, new in replacements.items():
            self.assertIn(old.encode(), content)
            content = content.replace(old.encode(), new.encode())
        (self.folder / name).write_bytes(content)
        return self.folder / name

    def test_ways_of_loading(self):
        for way, library in (
            ("dlsym", "libOpenCL.so.1"),
            ("default", "libOpenCL.so.1"),
            ("local", MODULE),
            ("deepbind", MODULE),
        ):
            for result, trace in self.both_ways(REACH, way, library):
                with self.subTest(way=way, trace=trace.name):
                    self.assertJobs(result, trace)

    def test_a_loader_without_layers(self):
        loader = self.copy_loader("libOpenCL.so.1", OPENCL_LAYERS="OPENCL_NOTHIN")
        env = {"LD_LIBRARY_PATH": self.folder}
        for way, library in (("dlsym", loader), ("default", loader), ("local", MODULE)):
            for result, trace in self.both_ways(REACH, way, library, env=env):
                with self.subTest(way=way, trace=trace.name):
                    self.assertJobs(result, trace)

    def test_a_renamed_loader_beside_the_usual_one(self):
        renaming = {"libOpenCL.so": "libOtherC.so"}
        self.copy_loader("libOtherC.so.1", **renaming)
        module = self.copy_with(MODULE, "module.so", renaming)
        env = {"LD_LIBRARY_PATH": self.folder}
        for way in ("local", "deepbind"):
            for result, trace in self.both_ways(REACH, way, module, MODULE, env=env):
                with self.subTest(way=way, trace=trace.name):
                    self.assertJobs(result, trace, jobs=2)

    def test_layer_alone_and_beside_another(self):
        other = BUILD / "libother-layer.so"
        for index, layers in enumerate((f"{RECORDER}:{other}", f"{other}:{RECORDER}", RECORDER)):
            trace = self.folder / f"layer-{index}.db"
            env = {"OPENCL_LAYERS": layers, "CLGANTT_OUTPUT": trace}
            result = run(REACH, "local", MODULE, env=env)
            self.assertJobs(result, trace)
            self.assertEqual(result.stdout.count("other layer"), layers != RECORDER)

    def test_preload_keeps_other_layers(self):
        env = {"OPENCL_LAYERS": BUILD / "libother-layer.so"}
        for result, trace in self.both_ways(REACH, "local", MODULE, env=env):
            self.assertJobs(result, trace)
            self.assertEqual(result.stdout.count("other layer"), 1)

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

    def test_address_sanitizer_by_way_of_the_layer(self):
        program = self.folder / "sanitized"
        sources = [SOURCE / "tests/recorder" / name for name in ("reach.c", "small-job.c")]
        flags = ["-fsanitize=address", "-g", "-D_GNU_SOURCE", "-DBY_DLSYM", f"-I{SOURCE}"]
        run("gcc", *flags, "-DCL_TARGET_OPENCL_VERSION=300", *sources, "-o", program)
        command = (program, "dlsym", "libOpenCL.so.1")
        env = {"ASAN_OPTIONS": "detect_leaks=0"}
        self.assertSound(self.record(*command, flags=["--layer-only"], env=env), complete=7)

    def test_look_ups_are_answered_as_without_us(self):
        for arguments in (["probe"], ["next", MODULE]):
            expected = run(REACH, *arguments).stdout
            for result, trace in self.both_ways(REACH, *arguments):
                self.assertEqual(result.stdout, expected)
                self.assertFalse(trace.exists())
