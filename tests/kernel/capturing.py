"""What the tests of `clgantt capture` and `clgantt kernel` share."""

import json

import harness
from harness import BUILD, SOURCE, clgantt

SUBJECT = BUILD / "kernel-subject"
HEAD = """kernel void work(global float *out, global const float *in, global uint *counts, int n)
{
    size_t i = get_global_id(0);
"""
SQUARE = "out[i] = in[i] * in[i];"
# PoCL then compiles a kernel once, and not again for each size.
ONE_BUILD = {"POCL_WORK_GROUP_SPECIALIZATION": "0"}


def work(*lines):
    """The source of the subject's kernel. The first of these lines is its line 4."""
    return HEAD + "".join(f"    {line}\n" for line in lines) + "}\n"


def line_of(mark):
    lines = (SOURCE / "tests/kernel/subject.c").read_text().splitlines()
    [number] = [number for number, line in enumerate(lines, 1) if f"/* [{mark}] */" in line]
    return number


class TestCase(harness.TestCase):
    def setUp(self):
        super().setUp()
        self.file = self.folder / "capture.db"

    def write(self, text, name="work.cl"):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    def capture(self, *arguments, kernel="work", launch=2, **options):
        flags = (
            *(("--kernel", kernel) if kernel else ()),
            *(("--launch", launch) if launch else ()),
        )
        command = "capture", "-f", "-o", self.file, *flags, "--", SUBJECT, *arguments
        return clgantt(*command, cwd=self.folder, **options)

    def capture_work(self, *lines, options=""):
        self.capture("source", self.write(work(*lines)), options)

    def replay(self, *flags, env=None):
        env = {**ONE_BUILD, **(env or {})}
        return json.loads(clgantt("kernel", "--json", self.file, *flags, env=env).stdout)

    def replay_quickly(self):
        """An edit that changes nothing takes the place of the search, and needs no new build."""
        return self.replay(self.same_size())

    def same_size(self):
        return "--global=" + str(harness.value(self.file, "SELECT global_x FROM launch"))

    def edit(self, *lines, flags=()):
        return self.replay("--source", self.write(work(*lines), "edited.cl"), *flags)
