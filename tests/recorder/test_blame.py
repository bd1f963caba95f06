"""Wrappers and libraries are passed over, and every reader names the same line."""

import json
import shutil
import sys

from harness import SOURCE, clgantt, needs, query, require, run
from recording import TestCase

SHIM = """import ctypes
opencl = ctypes.CDLL("libOpenCL.so.1")
def call(name, *arguments):
    return getattr(opencl, name)(*arguments)
"""

CHECKS = """from .shim import call as unchecked
def call(*arguments):
    assert unchecked(*arguments) == 0
"""

# Like a checkout of a framework, it has a shim in two layers, and generated code of its own.
ENGINE = """import ctypes, pyopencl as cl
from .checks import call
queue = cl.CommandQueue(cl.create_some_context(interactive=False))
kernel = cl.Program(queue.context, "kernel void k() {}").build().k
Q, K = ctypes.c_void_p(queue.int_ptr), ctypes.c_void_p(kernel.int_ptr)
SIZE = ctypes.byref(ctypes.c_size_t(1))
def launch_and_wait():
    call("clEnqueueNDRangeKernel", Q, K, 1, None, SIZE, None, 0, None, None)
    call("clFinish", Q)
exec("def step(): launch_and_wait()")
"""

MAIN = """import engine
for _ in range(1000):
    engine.step()
"""

WAITS = "SELECT DISTINCT file, line FROM calls WHERE function = 'clFinish'"


class Libraries(TestCase):
    def setUp(self):
        super().setUp()
        self.folder = self.folder.resolve()
        self.engine = self.folder / "engine"
        self.engine.mkdir()
        (self.engine / "shim.py").write_text(SHIM)
        (self.engine / "checks.py").write_text(CHECKS)
        (self.engine / "__init__.py").write_text(ENGINE)
        (self.folder / "main.py").write_text(MAIN)
        self.in_engine = (str(self.engine / "__init__.py"), 9)
        self.in_main = (str(self.folder / "main.py"), 3)

    def record_main(self, *flags):
        return self.record(sys.executable, "main.py", flags=flags, cwd=self.folder)

    def blame(self, trace, *paths, cwd=None):
        """The line of the waits, on which SQL and the report must agree, and any warning."""
        flags = [f"--library={path}" for path in paths]
        cwd = cwd or self.folder
        result = clgantt("sql", "--json", *flags, trace, WAITS, cwd=cwd)
        [row] = json.loads(result.stdout)
        report = clgantt("report", "--json", *flags, trace, cwd=cwd)
        [site] = [
            site
            for site in json.loads(report.stdout)["call_sites"]
            if site["function"] == "clFinish"
        ]
        self.assertEqual((site["file"], site["line"]), (row["file"], row["line"]))
        self.assertEqual(report.stderr, result.stderr)
        return (row["file"], row["line"]), result.stderr

    def test_a_shim_is_passed_over_and_a_library_on_request(self):
        trace = self.record_main()
        before = trace.read_bytes()
        self.assertEqual(self.blame(trace), (self.in_engine, ""))
        (self.folder / "link").symlink_to("engine")
        for paths in (
            [self.engine],
            ["engine/"],
            ["./engine/../engine"],
            ["link"],
            ["engine/shim.py", "engine/checks.py", "engine/__init__.py"],
        ):
            self.assertEqual(self.blame(trace, *paths), (self.in_main, ""), paths)
        self.assertEqual(self.blame(trace, "engine", cwd="/"), (self.in_main, ""))
        for wrong in "engin", "/engine":
            blamed, warning = self.blame(trace, wrong)
            self.assertEqual(blamed, self.in_engine)
            self.assertIn(f"--library {wrong} matches no code", warning)
        self.assertRefused(clgantt("report", "--library=", trace, status=2), "needs a path")

        library = f"--library={self.engine}"
        self.assertIn("main.py:3", clgantt("export", library, trace, "-o", "-").stdout)
        self.assertIn("main.py", clgantt("diff", "--json", library, trace, trace).stdout)
        self.assertIn("main.py:3", clgantt("report", "--all", library, trace, "--from=1ms").stdout)
        clgantt("check", library, trace, "wall=1h")
        require("viewer")
        picture = clgantt("render", library, "--library=x", trace, "-o", self.folder / "a.png")
        self.assertRefused(picture, "--library x matches no code")
        self.assertEqual(trace.read_bytes(), before)

    def test_a_recording_keeps_its_libraries(self):
        trace = self.record_main("--library", "engine")
        self.assertEqual(query(trace, WAITS), [self.in_main])
        self.assertEqual(self.blame(trace), (self.in_main, ""))
        self.assertEqual(self.blame(trace, "engine/shim.py"), (self.in_main, ""))

    def test_a_program_given_as_text_is_its_own(self):
        flags = ["--library", "engine"]
        text = MAIN.replace("step", "launch_and_wait")
        trace = self.record(sys.executable, "-c", text, flags=flags, cwd=self.folder)
        self.assertEqual(query(trace, WAITS), [("<string>", 3)])


class SharedObjects(TestCase):
    def test_by_any_of_its_names(self):
        (self.folder / "lib.c").write_text(
            "int clGetPlatformIDs(unsigned, void *, unsigned *);\n"
            "int count(void) { unsigned n; clGetPlatformIDs(0, 0, &n); return n; }\n"
        )
        (self.folder / "main.c").write_text("int count(void); int main(void) { count(); }\n")
        run(*"cc -g -shared -fPIC lib.c -o libcount.so.1 -lOpenCL".split(), cwd=self.folder)
        (self.folder / "libcount.so").symlink_to("libcount.so.1")
        run(*"cc -g main.c -o main -L. -lcount -Wl,-rpath,$ORIGIN".split(), cwd=self.folder)
        trace = self.record(self.folder / "main")
        for flags, caller in (
            ([], "count"),
            (["--library=libcount.so"], "main"),
            (["--library=libcount.so.1"], "main"),
            (["--library=lib.c"], "main"),
        ):
            sql = "SELECT caller FROM calls"
            result = clgantt("sql", "--csv", *flags, trace, sql, cwd=self.folder)
            self.assertEqual(result.stdout.split(), ["caller", caller])


class OldTraces(TestCase):
    @needs("sqlite-3.35")
    def test_their_lines_are_chosen_afresh(self):
        old = shutil.copyfile(SOURCE / "tests/store/formats/2.db", self.folder / "old.db")
        sql = "SELECT DISTINCT function, file, line FROM calls"
        expected = clgantt("sql", old, sql).stdout
        run("sqlite3", old, "UPDATE stored_stacks SET own_frame_id = NULL")
        self.assertIn(".c", expected)
        self.assertEqual(clgantt("sql", old, sql).stdout, expected)
