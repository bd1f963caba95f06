"""What every recording knows of kernels, and what `clgantt try` adds by examining them."""

import json

from capturing import SQUARE, SUBJECT, TestCase, line_of, work
from harness import clgantt, needs, query, require, run

HEAVY = "float x = in[i];", "for (int k = 0; k < 4 * n; k++)"


def report(trace):
    return json.loads(clgantt("report", "--json", trace).stdout)


class Recording(TestCase):
    def test_options_local_memory_and_offered_devices(self):
        source = self.write(work("local int a[10]; a[i % 10] = i; barrier(1); out[i] = a[n % 7];"))
        env = {"POCL_DEVICES": "pthread basic"}
        trace = self.record(SUBJECT, "source", source, "-DA=1", env=env)
        builds = query(trace, "SELECT function, options, line FROM builds")
        self.assertEqual(builds, [("clBuildProgram", "-DA=1", line_of("the build"))])
        sql = "SELECT options, own_local_bytes, private_bytes FROM top_kernels"
        self.assertEqual(query(trace, "SELECT count(DISTINCT name) FROM offered_devices"), [(2,)])
        require("pocl-3")  # later ones tell no local memory
        self.assertEqual(query(trace, sql), [("-DA=1", 40, None)])
        self.assertRegex(clgantt("report", "--all", trace).stdout, r"work .* 40 B +-DA=1")

    def test_an_unoptimized_build_is_blamed_on_its_line(self):
        source = self.write(work(*HEAVY, "x = x * 0.5f + 1;", "out[i] = x;"))
        trace = self.record(SUBJECT, "source", source, "-w -cl-opt-disable", 20)
        [lead] = [lead for lead in report(trace)["leads"] if lead["rule"] == "unoptimized-build"]
        self.assertEqual((lead["line"], lead["count"]), (line_of("the build"), 20))

    def test_a_kernel_that_was_not_examined_is_not_called_sound(self):
        source = self.write(work(*HEAVY, "x = x * 0.5f + 1;", "out[i] = x;"))
        run(SUBJECT, "source", source, "")  # or compiling would be the answer
        trace = self.record(SUBJECT, "source", source, "", 400)
        self.assertRegex(clgantt("report", trace).stdout, "'clgantt try -- .* examines the kernels")
        self.assertNotIn("Nothing worth", report(trace)["verdict"])
        result = clgantt("check", trace, "private-array=0", status=None)
        self.assertRegex(result.stdout, "^UNKNOWN .* kernel work were not examined")


class Trying(TestCase):
    @needs("oclgrind")
    def test_a_lead_of_a_line_reaches_every_front_end(self):
        fill = "float a[8]; for (int k = 0; k < 8; k++) a[k] = i * k;"
        lines = *HEAVY, "x += a[(k + i) & 7] * a[(k * i) & 7];", "out[i] = x;"
        source = self.write(work(fill, *lines))
        trace = self.folder / "tried.db"
        command = "try", "-o", trace, "--only", "private-array", "--", SUBJECT
        printed = clgantt(*command, "source", source, "", 30).stdout
        self.assertRegex(printed, r"\n1\. .*\[private-array]\n +work\.cl:7 \|")
        source.unlink()
        sql = "SELECT file, line FROM leads WHERE rule = 'private-array'"
        self.assertEqual(query(trace, sql), [(str(source), 7)])
        sql = """SELECT name, line, private_accesses / work_items FROM examined_kernels
            JOIN kernel_lines ON kernel_id = id ORDER BY share DESC LIMIT 1"""
        self.assertEqual(query(trace, sql), [("work", 7, 512)])
        [lead] = [lead for lead in report(trace)["leads"] if lead["rule"] == "private-array"]
        self.assertEqual(lead["source"], lines[2])
        self.assertIn(f"7 | {lines[2]}", clgantt("report", "--all", trace).stdout)
        clgantt("check", trace, "private-array=0", status=1)
        merged = self.folder / "merged.db"
        clgantt(
            "merge", "-o", merged, self.record(SUBJECT, "source", self.write(work(SQUARE))), trace
        )
        self.assertEqual(query(merged, sql), [("work", 7, 512)])
