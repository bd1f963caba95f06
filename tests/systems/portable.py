"""The portable tarball works from any folder, on a bare Debian 11 and on glibc 2.28."""

import json
import os
import pathlib
import re
import shutil

from harness import SOURCE, TestCase, query, run, value

TARBALL = pathlib.Path(os.environ["CLGANTT_TARBALL"])
SYSTEMS = pathlib.Path(os.environ["CLGANTT_SYSTEMS"])
TOOLS = SYSTEMS / "portable/tools"
ROOT = SYSTEMS / "bare-debian11"
HOME = pathlib.PurePath("/my tools ü")
CLGANTT = HOME / "bin/clgantt"
OUTSIDE = ROOT / HOME.name
PROGRAM = "./wait-in-loop", "--scale", 0.4
SLOW_S = 1200


def inside(*command, **options):
    """Debian 11 with PoCL, and with neither GLib nor libdw."""
    enter = SOURCE / "tests/systems/in-debian", ROOT, "bullseye", "env", f"--chdir={HOME}"
    return run(*enter, *command, timeout=SLOW_S, **options)


class Portable(TestCase):
    @classmethod
    def setUpClass(cls):
        inside("true", status=None)
        shutil.rmtree(OUTSIDE, ignore_errors=True)
        OUTSIDE.mkdir()
        run("tar", "-xf", TARBALL, "--strip-components=1", "-C", OUTSIDE)
        shutil.copy(SYSTEMS / "portable/build/example-wait-in-loop", OUTSIDE / "wait-in-loop")

    def test_it_records_and_reports(self):
        inside(CLGANTT, "record", "-o", "run.db", "--", *PROGRAM)
        self.assertRegex(inside(CLGANTT, "report", "run.db").stdout, r"wait-in-loop\.c:\d+")
        self.assertGreater(value(OUTSIDE / "run.db", "SELECT count(*) FROM host_samples"), 0)

    def test_a_bare_preload(self):
        inside(
            f"LD_LIBRARY_PATH={HOME}/lib",
            "LD_PRELOAD=libclgantt.so",
            "CLGANTT_OUTPUT=bare.db",
            *PROGRAM,
        )
        self.assertEqual(value(OUTSIDE / "bare.db", "SELECT count(end_ns) FROM commands"), 4001)

    def test_it_tries(self):
        inside(CLGANTT, "try", "-o", "tried.db", "--only", "wait-in-loop", "--", *PROGRAM)
        trials = query(OUTSIDE / "tried.db", "SELECT outcome, results FROM trials")
        self.assertIn(("faster", "equal"), trials)

    def test_it_replays_a_kernel_through_the_systems_loader(self):
        inside(CLGANTT, "capture", "-o", "launch.db", "--", *PROGRAM)
        replay = json.loads(inside(CLGANTT, "kernel", "--json", "--local", 1, "launch.db").stdout)
        self.assertEqual(replay["results"], "equal")

    def test_nothing_that_it_carries_reaches_the_program(self):
        look = "sh", "-c", "env; cat /proc/$$/maps"
        seen = inside(CLGANTT, "record", "-qf", "-o", "no.db", "--", *look).stdout
        self.assertIn("libclgantt.so", seen)
        self.assertNotIn("lib/clgantt", seen)
        for library in OUTSIDE.glob("lib/*.so"):
            dynamic = run("readelf", "-d", library).stdout
            self.assertNotRegex(dynamic, "RPATH|RUNPATH")
            for needed in re.findall(r"NEEDED.*\[(.*)\]", dynamic):
                self.assertRegex(needed, r"^(libc|libdl|libpthread|libm|ld-linux.*)\.so")

    def test_glibc_2_28_binds_every_symbol(self):
        [loader] = TOOLS.glob("*/sysroot/lib64/ld-2.28.so")
        start = loader, "--inhibit-cache", "--library-path", loader.parent, OUTSIDE / "bin/clgantt"
        trace = SOURCE / "tests/store/formats/1.db"
        report = run(*start, "report", trace, env={"LD_BIND_NOW": 1})
        self.assertIn("wait-in-loop", report.stdout)
        for library in OUTSIDE.glob("lib/*.so"):
            listing = {"LD_TRACE_LOADED_OBJECTS": 1, "LD_WARN": 1, "LD_BIND_NOW": 1}
            bound = run(*start[:-1], library, env=listing)
            self.assertNotRegex(bound.stdout + bound.stderr, "undefined|not found")

    def test_the_manual_and_each_librarys_licence(self):
        self.assertTrue((OUTSIDE / "share/doc/clgantt/docs/clusters.md").is_file())
        self.assertTrue((OUTSIDE / "share/man/man1/clgantt.1").is_file())
        listed = (OUTSIDE / "share/licenses/CARRIED").read_text().splitlines()
        packages = {line.split()[0]: line.split()[1] for line in listed}
        for library in (OUTSIDE / "lib/clgantt").iterdir():
            folder = OUTSIDE / "share/licenses" / packages[library.name]
            self.assertTrue("sqlite" in library.name or list(folder.iterdir()), library)
