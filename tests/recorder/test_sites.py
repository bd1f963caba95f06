"""Stacks that look alike are told apart, also when new code takes the place of old."""

import collections
import pathlib

from fake_icd import FakeDriver
from harness import clgantt, needs, query, run
from recording import CLIENT, PYTHONS, TestCase, line_of

PLUGIN = "int clFlush(void *queue);\nvoid use(void *queue) { clFlush(queue); }\n"

# Each version has the same instructions, and is freed before the next is compiled.
RECOMPILING = """import pyopencl as cl
queue = cl.CommandQueue(cl.Context(cl.get_platforms()[0].get_devices()))
for version in range(12):
    before, within = "\\n" * (version % 2), "\\n" * (version // 2 % 3 * 2)
    name = f"/made/up{version // 6}.py"
    scope = {"queue": queue}
    exec(compile(f"{before}def step():\\n{within}    queue.flush()", name, "exec"), scope)
    scope["step"]()
    scope.clear()
"""

# From 3.13 on, the interpreter puts a frame of its own under a constructor that it has specialized.
CONSTRUCTING = """import ctypes
flush = ctypes.CDLL("libOpenCL.so.1").clFlush
class Step:
    def __init__(self):
        flush(None)
for _ in range(100):
    Step()
"""

FLUSHES = "SELECT file, line FROM calls WHERE function = 'clFlush' ORDER BY id"


class Sites(TestCase):
    def test_many_stacks_at_one_depth(self):
        trace = self.record(CLIENT, "many_sites")
        odd, even = (line_of("client-sites.c", f"the {turn} turn") for turn in ("odd", "even"))
        paths = collections.defaultdict(int)
        for call, line in query(
            trace,
            "SELECT calls.id, f.line FROM calls JOIN stack_frames f USING (stack_id) "
            "WHERE calls.function = 'clFlush' AND f.line IN (?, ?) AND f.function LIKE 'flush_by%' "
            "ORDER BY calls.id, depth",
            odd,
            even,
        ):
            paths[call] = paths[call] * 2 + (line == odd)
        self.assertEqual(
            collections.Counter(paths.values()), {path: path % 3 + 1 for path in range(256)}
        )

    @needs("real-processor")
    def test_plugins_that_take_turns_at_one_address(self):
        for name, blank_lines, flags in (
            ("a", 0, []),
            ("b", 3, []),
            ("c", 5, ["-Wl,--build-id=none"]),
        ):
            (self.folder / f"{name}.c").write_text("\n" * blank_lines + PLUGIN)
            command = ("gcc", "-g", "-shared", "-fPIC", *flags, f"{name}.c", "-o", f"{name}.so")
            run(*command, cwd=self.folder)
        trace = self.folder / "trace.db"
        plugins = f"./a.so:./b.so:./a.so:./c.so:{self.folder}/b.so"
        result = clgantt(
            *("record", "-q", "-o", trace, "--", CLIENT, "plugins", plugins),
            env=FakeDriver(self.folder).env,
            cwd=self.folder,
        )
        self.assertLess(len(set(result.stdout.split())), 4, "the addresses were not reused")
        self.assertEqual(
            [(pathlib.Path(file).name, line) for file, line in query(trace, FLUSHES)],
            [("a.c", 2), ("b.c", 5), ("a.c", 2), ("c.c", 7), ("b.c", 5)],
        )

    def test_python_code_that_is_compiled_again(self):
        trace = self.record("/usr/bin/python3", "-c", RECOMPILING)
        self.assertEqual(
            query(trace, FLUSHES),
            [(f"/made/up{number // 6}.py", 2 + number % 6) for number in range(12)],
        )

    def test_calls_from_a_constructor_keep_their_lines(self):
        for python in PYTHONS:
            trace = self.record(python, "-c", CONSTRUCTING, flags=["-f"])
            lines = query(
                trace,
                "SELECT f.function LIKE '%init%', f.line, count(*) FROM calls "
                "JOIN stack_frames f USING (stack_id) WHERE f.module IS NULL GROUP BY 1, 2",
            )
            self.assertEqual(lines, [(0, 7, 100), (1, 5, 100)], python)
