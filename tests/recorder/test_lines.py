"""Return addresses become the right functions and lines, however the program was compiled."""

import os

import many_functions
from fake_icd import FakeDriver
from harness import BUILD, clgantt, query, run
from recording import TestCase

COUNT = 12
WRITES = "SELECT caller, line FROM calls WHERE function = 'clEnqueueWriteBuffer' ORDER BY id"
SETTLES = """SELECT f.function, f.line FROM calls c JOIN stack_frames f USING (stack_id)
    WHERE c.function = 'clFinish' AND f.file GLOB '*/many.cpp' AND f.function != 'main'
    ORDER BY c.id, f.depth"""


class Lines(TestCase):
    def test_lines_and_inlined_frames(self):
        lines = [(f"step_{n}", many_functions.write_line(n)) for n in range(COUNT)]
        inlined = "settle", many_functions.SETTLE_LINE
        for flags in ("-O0", "-O2", "-O2 -flto", "-O1 -gdwarf-4 -no-pie -ffunction-sections"):
            with self.subTest(flags):
                program = many_functions.build(self.folder, COUNT, "-g", *flags.split())
                trace = self.record(program, flags=["-f"])
                self.assertEqual(query(trace, WRITES), lines)
                expected = [frame for name, line in lines for frame in (inlined, (name, line + 1))]
                self.assertEqual(query(trace, SETTLES), expected)

    def test_full_names(self):
        trace = self.record(many_functions.build(self.folder, COUNT, "-g"))
        names = query(trace, "SELECT full_name FROM stack_frames WHERE function = 'step_3'")
        self.assertEqual(set(names), {("space_3::step_3",)})

    def test_names_without_debug_information(self):
        writes = query(self.record(many_functions.build(self.folder, COUNT)), WRITES)
        self.assertEqual(len(writes), COUNT)
        for n, (caller, line) in enumerate(writes):
            self.assertEqual(caller, f"space_{n}::step_{n}")
            self.assertIsNone(line)


class Quotes(TestCase):
    """The report quotes the line of a finding, here of a copy of an example."""

    def setUp(self):
        super().setUp()
        driver = FakeDriver(self.folder, skip_time=True, kernel_ns=200_000, latency_ns=200_000)
        self.trace = self.record(
            BUILD / "example-wait-in-loop", "--scale", 0.1, "slow", env=driver.env
        )

    def write(self, name):
        path = self.folder / os.fsdecode(name)
        path.parent.mkdir(exist_ok=True)
        path.write_text("the_quoted_line();\n" * 1000)
        return path

    def is_quoted(self, path):
        """The trace gets the path as ingest would store it."""
        text = os.fsencode(path).decode(errors="replace")
        run("sqlite3", self.trace, f"UPDATE stored_frames SET file = '{text}' WHERE line > 0")
        return "the_quoted_line" in clgantt("report", self.trace).stdout

    def test_only_source_code_is_quoted(self):
        for name in ("a.c", "a.c++", "a.hpp", "a.F90", "a.py", "a.rs"):
            self.assertTrue(self.is_quoted(self.write(name)), name)
        for name in ("id_key", ".netrc", "a.c.txt", "b.c/notes", "a.c\n"):
            self.assertFalse(self.is_quoted(self.write(name)), name)
        link = self.folder / "link.c"
        link.symlink_to("id_key")
        self.assertFalse(self.is_quoted(link))

    def test_a_path_that_is_not_utf_8(self):
        path = self.write(b"caf\xe9/\xe4\xf6.c")
        self.assertTrue(self.is_quoted(path))
        self.assertTrue(self.is_quoted(self.folder / "caf\ufffd\ufffd\ufffd/\ufffd.c"))
        self.write(b"caf\xe9/\xfc.c")
        self.assertFalse(self.is_quoted(path))
