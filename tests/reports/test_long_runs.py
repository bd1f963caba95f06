"""A long run is read from its digest, and gives what a fresh analysis of it gives."""

import contextlib
import filecmp
import pathlib
import shutil
import sqlite3
import tempfile

from harness import BUILD, CLGANTT, TestCase, clgantt, has, needs, query, run, value

WORKLOAD = BUILD / "bench-workload"
RUNS = {
    "threads": ([], [WORKLOAD, "threads", 60_000]),
    "sampled": (["--sampled"], [WORKLOAD, "batch", 60_000]),
    "waits": ([], [WORKLOAD, "each", 26_000]),
    "buffers": ([], [BUILD / "bench-shapes", "buffers", 30_000]),
    "ranges": ([], [BUILD / "bench-shapes", "ranges", 60_000]),
}


def edit(trace, sql):
    with contextlib.closing(sqlite3.connect(trace)) as database:
        database.executescript(sql)


class LongRuns(TestCase):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.traces = {name: pathlib.Path(folder.name, f"{name}.db") for name in RUNS}
        for name, (flags, command) in RUNS.items():
            clgantt("record", "-q", "-o", cls.traces[name], *flags, "--", *command)

    def copy(self, name, sql="", into="copy"):
        (self.folder / into).mkdir(exist_ok=True)
        trace = pathlib.Path(shutil.copy(self.traces[name], self.folder / into / "run.db"))
        edit(trace, sql)
        return trace

    def answers(self, trace):
        commands = [
            ("report", "--all", trace.name),
            ("report", "--json", trace.name),
            ("export", trace.name, "-o", "-"),
            ("diff", "--json", trace.name, trace.name),
        ]
        answers = [hash(clgantt(*command, cwd=trace.parent).stdout) for command in commands]
        part = value(trace, "SELECT start_ns FROM commands WHERE id > 30000 AND start_ns LIMIT 1")
        views = [], [f"--from={part}ns", f"--to={part + 3_000_000}ns"]
        for view in views if has("viewer") else []:
            clgantt("render", trace.name, "-o", "picture.png", *view, cwd=trace.parent)
            answers.append(hash((trace.parent / "picture.png").read_bytes()))
            (trace.parent / "picture.png").unlink()
        return answers

    def test_a_digest_of_another_build_is_passed_over_for_the_same_answers(self):
        for name in RUNS:
            with self.subTest(name):
                other = self.copy(name, "UPDATE stored_digest SET stamp = 'other'", into="other")
                self.assertEqual(self.answers(self.copy(name)), self.answers(other))

    def test_the_report_reads_next_to_nothing(self):
        for name, trace in self.traces.items():
            with self.subTest(name):
                log = self.folder / "reads"
                run("strace", "-f", "-o", log, "-e", "pread64", CLGANTT, "report", trace)
                sizes = [line.split()[-1] for line in log.read_text().splitlines()]
                read = sum(int(size) for size in sizes if size.isdigit())
                self.assertLess(read, trace.stat().st_size / 2)

    def test_it_outlives_what_sqlite_does_to_the_file(self):
        before = clgantt("report", "--json", self.copy("threads")).stdout
        for sql in (
            "CREATE TABLE mine AS SELECT * FROM gaps; PRAGMA page_size = 512; VACUUM",
            "UPDATE stored_digest SET head_size = head_size - 1",
            "UPDATE stored_digest SET head_offset = -5, head_size = 1 << 40",
            "DELETE FROM stored_digest_words",
            "DROP TABLE stored_digest",
        ):
            with self.subTest(sql):
                self.assertEqual(
                    clgantt("report", "--json", self.copy("threads", sql)).stdout, before
                )

    def test_damage_is_refused_when_it_is_reached(self):
        before_head = "id * 47 * 8 < (SELECT head_offset FROM stored_digest)"
        for sql, table in (
            ("UPDATE stored_calls SET site_id = 9999 WHERE id = 30000", "stored_calls"),
            ("DELETE FROM stored_calls WHERE id = 30000", "stored_calls"),
            ("DELETE FROM stored_spans WHERE id % 100 = 0", "stored_spans"),
            ("UPDATE stored_spans SET w3 = 15", "stored_spans"),
            ("UPDATE stored_spans SET call_id = 1 << 30", "stored_spans"),
            ("UPDATE stored_spans SET d3 = 9223372036854775807", "stored_spans"),
            (f"UPDATE stored_digest_words SET w9 = ~w9 WHERE {before_head}", "stored_digest_words"),
        ):
            with self.subTest(sql):
                result = clgantt("export", self.copy("threads", sql), "-o", "-", status=2)
                self.assertRefused(result, "run.db is damaged", table)

    def test_ranges_and_buffers_are_read_only_when_they_are_reached(self):
        for name, table, sql in (
            ("ranges", "ranges", "UPDATE stored_ranges SET end_ns = 0 WHERE id = 5000"),
            ("ranges", "ranges", "UPDATE stored_ranges SET thread_id = 99 WHERE id = 5000"),
            ("ranges", "ranges", "DELETE FROM stored_ranges WHERE id BETWEEN 4000 AND 5000"),
            ("buffers", "memories", "UPDATE stored_memories SET parent_id = id WHERE id = 5000"),
            ("buffers", "use_sets", "UPDATE stored_use_sets SET skipped = 1 << 20 WHERE id = 5000"),
        ):
            with self.subTest(sql):
                trace = self.copy(name, sql)
                clgantt("report", trace)
                reader = ("export", "-o", "-") if name == "ranges" else ("report", "--range=steady")
                self.assertRefused(clgantt(*reader, trace, status=2), "run.db is damaged", table)

    def test_steps_are_found_by_number(self):
        trace = self.traces["waits"]
        sums = "SELECT count(*), sum(duration_ns), max(number) FROM steps WHERE loop_id = 1"
        self.assertEqual(
            query(trace, sums), query(trace, "SELECT steps, total_ns, steps FROM loops")
        )
        pairs = """SELECT count(*) FROM steps a JOIN steps b
            ON b.loop_id = a.loop_id AND b.number = a.number + 1 WHERE b.begin_ns >= a.end_ns"""
        self.assertEqual(value(trace, pairs), value(trace, "SELECT steps - 1 FROM loops"))
        scans = [row for row in query(trace, f"EXPLAIN QUERY PLAN {pairs}") if "SCAN" in row[-1]]
        self.assertEqual(len(scans), 1, scans)

    @needs("plain-build")
    def test_large_blocks_in_files_give_the_same_trace(self):
        """Without room on the disk they stay in memory."""
        parts = [self.traces["threads"]] * 24
        log = self.folder / "calls"
        spilt, plain = self.folder / "spilt.db", self.folder / "plain.db"
        strace = "strace", "-f", "--seccomp-bpf", "-o", log, "-e", "fallocate"
        run(*strace, CLGANTT, "merge", "-o", spilt, *parts)
        self.assertIn("fallocate", log.read_text())
        run(*strace, "-e", "inject=fallocate:error=ENOSPC", CLGANTT, "merge", "-o", plain, *parts)
        self.assertTrue(filecmp.cmp(spilt, plain, shallow=False))
        self.assertEqual(len(list(self.folder.iterdir())), 3)
