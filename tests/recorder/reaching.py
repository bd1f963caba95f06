"""Runs recorder-reach, and checks the trace of its small job."""

import pathlib
import re

from harness import BUILD, query, run
from recording import TestCase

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


class ReachCase(TestCase):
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

    def assertReached(self, way, *libraries, env=None):
        for result, trace in self.both_ways(REACH, way, *libraries, env=env):
            with self.subTest(way=way, trace=trace.name):
                self.assertJobs(result, trace, len(libraries))

    def assertRenamedLoaderReached(self, way):
        renaming = {"libOpenCL.so": "libOtherC.so"}
        self.copy_loader("libOtherC.so.1", **renaming)
        module = self.copy_with(MODULE, "module.so", renaming)
        self.assertReached(way, module, MODULE, env={"LD_LIBRARY_PATH": self.folder})
