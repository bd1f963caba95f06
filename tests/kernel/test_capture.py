"""`clgantt capture` saves a launch that replays with equal outputs, and harms no program."""

import shutil
import sqlite3
import sys

from capturing import ONE_BUILD, SQUARE, SUBJECT, TestCase, work
from harness import clgantt, needs, query, run, value

SCRIPT = '''
import numpy, pyopencl as cl, pyopencl.array
queue = cl.CommandQueue(cl.create_some_context(False))
program = cl.Program(queue.context, """
kernel void light(global float *a) { a[0] += 1; }
kernel void heavy(global float *a, int n)
{ for (int j = 0; j < n; j++) a[get_global_id(0)] = sqrt(a[get_global_id(0)] + j); }
""").build()
data = cl.array.to_device(queue, numpy.ones(4096, numpy.float32))
for size, n in [(4096, 200), (64, 1), (4096, 1), (4096, 200), (4096, 200), (4096, 200)]:
    program.light(queue, (1,), None, data.data)
    program.heavy(queue, (size,), None, data.data, numpy.int32(n))
print(data.get().sum())
'''


class Saving(TestCase):
    @needs("svm")
    def test_every_kind_of_argument(self):
        result = self.capture("every", kernel="every", launch=1)
        self.assertEqual(result.stdout, run(SUBJECT, "every").stdout)
        self.assertIn("inner 5.5", result.stdout)
        self.assertEqual(self.file.stat().st_mode & 0o777, 0o600)
        # The buffer and its part share a storage, and the second node was found by its pointer.
        self.assertEqual(value(self.file, "SELECT count(*) FROM storages"), 7)
        changed = "SELECT count(DISTINCT storage) FROM contents WHERE is_after"
        self.assertEqual(value(self.file, changed), 4)
        self.assertEqual(self.replay_quickly()["results"], "equal")
        # The check can fail: another sampler gives other pixels.
        with sqlite3.connect(self.file) as database:
            database.execute("UPDATE arguments SET filter = 0x1140 WHERE filter != 0")
        self.assertEqual(self.replay_quickly()["results"], "different")

    @needs("oclgrind")
    def test_headers_come_along(self):
        self.write('#pragma once\n#include "../deep/scale.h" // comment\n', "a b/first.h")
        self.write('#ifndef SCALE\n#define SCALE 3\n#include "scale.h"\n#endif\n', "deep/scale.h")
        self.write("float shift(float x)\n{\n    return sqrt(x);\n}\n", "deep/shift.h")
        head = '#include "a b/first.h"\n#define TEXT(x) #x\n#define PATH(x) TEXT(x)\n'
        head += "#include PATH(FOLDER/shift.h)\n"
        source = self.write(head + work("out[i] = SCALE * shift(in[i]);"))
        self.capture("source", source, f"-I {self.folder} -DFOLDER=deep")
        for name in "a b", "deep":
            shutil.rmtree(self.folder / name)
        replay = self.replay_quickly()
        self.assertEqual(replay["results"], "equal")
        self.assertIsNone(replay["obstacle"])
        counted = {(line["file"], line["line"]) for line in replay["lines"] if line["instructions"]}
        self.assertLessEqual({(str(source), 8), (str(self.folder / "deep/shift.h"), 3)}, counted)
        text = clgantt("kernel", self.file, self.same_size(), env=ONE_BUILD).stdout
        self.assertRegex(text, r"\n +In shift.h:\n(.*\n)*.* 3 +return sqrt\(x\);\n")

    @needs("oclgrind")
    def test_a_binary(self):
        self.capture("binary", self.write(work(SQUARE)))
        replay = self.replay_quickly()
        self.assertEqual((replay["results"], replay["lines"]), ("equal", []))
        self.assertIn("not made from source", replay["obstacle"])
        self.assertEqual(self.edit(SQUARE)["results"], "equal")

    @needs("oclgrind")
    def test_a_typical_launch_of_the_costliest_kernel_in_python(self):
        script = self.write(SCRIPT, "script.py")
        result = clgantt("capture", "-o", self.file, "--", sys.executable, script)
        self.assertEqual(len(result.stdout.splitlines()), 1)
        launch = query(self.file, "SELECT kernel, global_x, number > 2 FROM launch")
        self.assertEqual(launch, [("heavy", 4096, 1)])
        replay = self.replay_quickly()
        self.assertEqual(replay["results"], "equal")
        self.assertIsNone(replay["obstacle"])
        line = max(replay["lines"], key=lambda line: line["share"])
        self.assertEqual((line["file"], line["line"]), (str(script), 7))

    def test_both_runs_get_the_input_and_the_status_is_the_programs(self):
        arguments = "source", "-", "", 3, 7
        result = self.capture(*arguments, kernel=None, launch=None, input=work(SQUARE), status=7)
        self.assertRegex(result.stdout, r"^sum [\d.]+\n$")
        self.assertEqual(query(self.file, "SELECT path FROM origins"), [])


class Refusals(TestCase):
    def assertRunsOnUnsaved(self, result, *words):
        self.assertRegex(result.stdout, r"^(sum|done)")
        self.assertRefused(result, *words)
        self.assertFalse(self.file.exists())

    def test_memory_that_cannot_be_saved(self):
        result = self.capture("ordinary-pointer", self.write(work(SQUARE)), status=2)
        self.assertRunsOnUnsaved(result, "argument 2", "ordinary memory")
        result = self.capture("huge", kernel="huge", launch=1, status=2)
        self.assertRunsOnUnsaved(result, "more than 4 GiB")

    def test_a_launch_that_waits_for_the_program(self):
        result = self.capture("gated", self.write(work(SQUARE)), status=2)
        self.assertRunsOnUnsaved(result, "user event")

    def test_a_launch_that_is_not_made(self):
        source = self.write(work(SQUARE))
        self.assertRunsOnUnsaved(self.capture("source", source, launch=4, status=2), "only 3 times")
        result = self.capture("source", source, kernel="wrok", status=2)
        self.assertRunsOnUnsaved(result, "wrok", "there are work")

    def test_bad_usage(self):
        self.assertRefused(self.capture("every", launch="first", status=2), "--launch")
        missing = "capture", "-o", self.file, "--kernel=a", "--launch=1", "--", "no-such-program"
        self.assertRefused(clgantt(*missing, status=127), "no-such-program")
        self.write("older", self.file.name)
        self.assertRefused(clgantt(*missing, status=2), "already exists")
        self.assertEqual(self.file.read_text(), "older")

    def test_files_that_are_no_sound_captures(self):
        trace = self.record(SUBJECT, "source", self.write(work(SQUARE)))
        self.assertRefused(clgantt("kernel", trace, status=2), "it is a trace")
        self.capture_work(SQUARE)
        self.assertRefused(clgantt("report", self.file, status=2), "for 'clgantt kernel'")
        sound = self.file.read_bytes()
        for damage in (
            "UPDATE contents SET offset = 1 << 40",
            "UPDATE storages SET size = 1 << 40",
            "UPDATE objects SET storage = 9",
            "UPDATE arguments SET object = -1",
            "UPDATE origins SET length = 1 << 20",
            "UPDATE launch SET dimensions = 4",
            "DELETE FROM sources",
            "DROP TABLE units",
        ):
            with self.subTest(damage):
                self.file.write_bytes(sound)
                with sqlite3.connect(self.file) as database:
                    database.execute(damage)
                self.assertRefused(clgantt("kernel", self.file, status=2), "is damaged")
