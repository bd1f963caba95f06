"""No trace is lost to a spool, to SQLite's journals, or to a kill while it is being written."""

import os
import re
import shutil
import sqlite3
import sys

from harness import CLGANTT, clgantt, query, run, value
from recording import CLIENT, TestCase, kill_group

MINE = "CREATE TABLE mine AS SELECT 42 AS answer"
RENAME = "UPDATE stored_shapes SET name = 'renamed'"


class Keeping(TestCase):
    def setUp(self):
        super().setUp()
        self.trace = self.folder / "trace.db"
        self.spool = self.folder / "trace.db.spool"

    def assertOnlyFiles(self, *names):
        self.assertCountEqual([path.name for path in self.folder.iterdir()], names)

    def edit(self, script):
        """The editor dies before it has closed the trace."""
        editor = "import os, sqlite3, sys; c = sqlite3.connect(sys.argv[1]); c.executescript"
        run(sys.executable, "-c", f"{editor}(sys.argv[2]); os._exit(0)", self.trace, script)

    def cut_off_recording(self):
        process = self.start(CLGANTT, "record", "-o", self.trace, CLIENT, "hang")
        process.stdout.readline()
        kill_group(process)
        process.communicate()

    def under_strace(self, options, *arguments):
        """Gives the system calls of clgantt's main thread."""
        return run("strace", "-y", *options, CLGANTT, *arguments, status=None).stderr

    def kill_at(self, call, *arguments, when=1):
        calls = self.under_strace([f"-einject={call}:signal=KILL:when={when}"], *arguments)
        self.assertIn("killed by SIGKILL", calls)


class Spools(Keeping):
    def test_the_spool_of_another_run_is_left_alone(self):
        self.cut_off_recording()
        os.replace(self.record(CLIENT, "run", 3, name="other.db"), self.trace)
        finished = self.trace.read_bytes()
        for command in (["report", self.trace], ["sql", self.trace, "commands"]):
            self.assertRefused(clgantt(*command), self.spool, "rename")
        self.assertEqual(self.trace.read_bytes(), finished)
        self.spool.rename(self.folder / "new.db.spool")
        clgantt("report", self.folder / "new.db")
        self.assertIn("hang", value(self.folder / "new.db", "SELECT command_line FROM processes"))

    def test_a_spool_replaces_no_other_file(self):
        self.cut_off_recording()
        self.trace.write_text("precious")
        self.assertIn("left alone", clgantt("report", self.trace, status=2).stderr)
        self.assertEqual(self.trace.read_text(), "precious")

    def test_of_one_recording_the_longer_is_kept(self):
        process = self.start(CLGANTT, "record", "-o", self.trace, CLIENT, "until_killed")
        process.stdout.readline()
        process.stdout.readline()
        early = self.folder / "early.db"
        early_spool = shutil.copytree(self.spool, self.folder / "copy")
        shutil.copytree(early_spool, f"{early}.spool")
        clgantt("report", early)
        n_early = value(early, "SELECT count(*) FROM calls")
        while int(process.stdout.readline()) <= n_early:
            pass
        kill_group(process)
        process.communicate()

        shutil.copy(early, self.trace)
        clgantt("report", self.trace)
        self.assertGreater(value(self.trace, "SELECT count(*) FROM calls"), n_early)
        whole = self.trace.read_bytes()
        early_spool.rename(self.spool)
        clgantt("report", self.trace)
        self.assertEqual(self.trace.read_bytes(), whole)

    def test_a_program_that_cannot_start_leaves_a_spool_as_it_was(self):
        self.cut_off_recording()
        clgantt("record", "-f", "-o", self.trace, "./absent", status=127)
        self.assertSound(self.recovered())

    def recovered(self):
        clgantt("report", self.trace)
        self.assertOnlyFiles("trace.db")
        return self.trace

    def test_force_replaces_a_spool(self):
        self.cut_off_recording()
        self.assertSound(self.record(CLIENT, "run", flags=["-f"]), complete=10)
        self.assertOnlyFiles("trace.db")

    def test_the_trace_is_on_the_disk_before_the_spool_goes(self):
        options = ["-etrace=/^(fsync|rename)"]
        calls = self.under_strace(options, "record", "-q", "-o", self.trace, CLIENT, "run")
        steps = [
            (call, os.path.basename(path))
            for call, path in re.findall(r'^(fsync|rename).*[<"](/.*?)[>"]', calls, re.M)
        ]
        self.assertEqual(
            steps[-4:],
            [
                ("fsync", "trace.db.clgantt-tmp"),
                ("rename", "trace.db"),
                ("fsync", self.folder.name),
                ("rename", "trace.db.spool.removed"),
            ],
        )

    def test_a_disk_that_fails_keeps_the_spool(self):
        options = ["-einject=fsync:error=EIO"]
        told = self.under_strace(options, "record", "-o", self.trace, CLIENT, "run")
        self.assertIn("its spool is kept", told)
        self.assertSound(self.recovered(), complete=10)

    def test_a_kill_at_each_step_of_writing(self):
        for call, when in (("fsync", 1), ("fsync", 2), ("/^rename", 3), ("/^unlink", 1)):
            with self.subTest(call=call, when=when):
                self.kill_at(call, "record", "-f", "-o", self.trace, CLIENT, "run", when=when)
                self.assertGreater(len(list(self.folder.iterdir())), 1)
                self.assertSound(self.recovered(), complete=10)

    def test_what_was_added_outlives_the_traces_own_spool(self):
        self.kill_at("fsync", "record", "-o", self.trace, CLIENT, "run", when=2)
        self.edit(MINE)
        self.assertEqual(value(self.recovered(), "SELECT answer FROM mine"), 42)

    def test_a_kill_while_merging(self):
        self.record(CLIENT, "run")
        self.kill_at("fsync", "merge", "-f", "-o", self.trace, self.trace, self.trace)
        self.assertSound(self.recovered(), complete=10)

    def test_a_dropped_privilege_ends_the_recording(self):
        """Anyone but root has no privilege to drop, and gives up the right to the spool."""
        script = """import ctypes, glob, os, sys
count = lambda cl=ctypes.CDLL("libOpenCL.so.1"): cl.clGetPlatformIDs(0, None, (ctypes.c_uint * 1)())
count()
os.setuid(65534) if os.getuid() == 0 else os.chmod(glob.glob(sys.argv[1] + "/*.spool")[0], 0o400)
print({count() for _ in range(20000)})"""
        result = clgantt("record", "-q", "-o", self.trace, sys.executable, "-c", script, self.spool)
        self.assertEqual(result.stdout, "{0}\n")
        self.assertEqual(result.stderr.count("unrecorded"), 1)
        [(lost, reason)] = query(self.trace, "SELECT lost_calls, stop_reason FROM processes")
        self.assertIn("Permission denied", reason)
        self.assertEqual(lost + value(self.trace, "SELECT count(*) FROM calls"), 20001)


class Journals(Keeping):
    IN_LOG = f"PRAGMA journal_mode = WAL; {RENAME}; {MINE}"
    # The cache is too small for the change, so a part of it reaches the file.
    HALF_MADE = f"PRAGMA cache_size = 1; BEGIN; {RENAME}; CREATE TABLE big AS SELECT zeroblob(1e6)"

    def names(self):
        return clgantt("sql", self.trace, "SELECT name FROM top_kernels").stdout

    def test_a_new_trace_does_not_inherit_them(self):
        other = self.record(CLIENT, "run", name="other.db")
        for script in (self.IN_LOG, self.HALF_MADE):
            for replace in (
                lambda: self.record(CLIENT, "run", flags=["-f"]),
                lambda: clgantt("merge", "-f", "-o", self.trace, other),
                lambda: (self.trace.unlink(), self.record(CLIENT, "run")),
            ):
                self.record(CLIENT, "run", 500, flags=["-f"])
                self.edit(script)
                replace()
                self.assertOnlyFiles("trace.db", "other.db")
                self.assertSound(self.trace, complete=10)

    def cure(self, suffix):
        link = self.folder / "it's a link.db"
        link.symlink_to(self.trace)
        for command in (["sql", self.trace, "commands"], ["report", link]):
            result = clgantt(*command, status=2)
            self.assertRefused(result, suffix)
        run("sh", "-c", result.stderr.split("with: ")[1])

    def test_changes_in_a_log_are_not_ignored(self):
        self.record(CLIENT, "run")
        self.edit(self.IN_LOG)
        self.cure("-wal")
        self.assertIn("renamed", self.names())

    def test_the_cure_works_while_an_editor_is_open(self):
        editor = sqlite3.connect(self.record(CLIENT, "run"))
        self.addCleanup(editor.close)
        editor.executescript(self.IN_LOG)
        self.cure("-wal")
        self.assertIn("renamed", self.names())

    def test_a_half_made_change_is_not_read(self):
        self.record(CLIENT, "run")
        self.edit(self.HALF_MADE)
        self.cure("-journal")
        self.assertNotIn("renamed", self.names())

    def test_a_journal_that_is_done_with(self):
        self.record(CLIENT, "run")
        self.edit(f"PRAGMA journal_mode = PERSIST; {RENAME}")
        self.assertIn("renamed", self.names())
