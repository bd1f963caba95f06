"""A trace that an earlier clgantt wrote keeps opening, and what was public then still is."""

import json
import shutil

import samples
from harness import SOURCE, clgantt, needs, query, run
from samples import VIEWS

# The slow variant of kernels/wait-in-loop.c, recorded on PoCL. Never write this file again.
FORMAT_1 = SOURCE / "tests/store/formats/1.db"
# Recorded on PoCL with --sampled: a build that fails, then 150 rounds that each leak a buffer, write
# the same bytes, launch a kernel and wait. Never write this file again.
FORMAT_2 = SOURCE / "tests/store/formats/2.db"
# Written by `try` on PoCL: five rounds that each build and launch a kernel with double constants.
# Never write this file again.
FORMAT_3 = SOURCE / "tests/store/formats/3.db"
ANALYSED = {
    "gaps",
    "findings",
    "gaps_by_cause",
    "time_split",
    "process_time_split",
    "waits_by_site",
    "leads",
    "idle_by_code",
    "call_tree",
    "loops",
    "steps",
}
# In a sampled trace, these change with any better estimate.
ESTIMATED = {
    "top_kernels",
    "kernels_by_name",
    "transfer_bandwidth",
    "queue_utilisation",
    "device_utilisation",
    "queue_overlap",
}


class Formats(samples.TestCase):
    def check_opens_whole(self, trace):
        rewritten = self.folder / "rewritten.db"
        clgantt("merge", "-o", rewritten, trace)
        estimated = ESTIMATED if trace == FORMAT_2 else set()
        for (view,) in query(trace, VIEWS):
            names = query(trace, "SELECT name FROM pragma_table_info(?)", view)
            sql = f"SELECT {', '.join(name for (name,) in names)} FROM {view}"
            now = query(rewritten, sql)
            if view not in ANALYSED | estimated | {"notes", "trace_info"}:
                self.assertEqual(now, query(trace, sql), view)

    @needs("sqlite-3.35")
    def test_format_1_opens_whole(self):
        self.check_opens_whole(FORMAT_1)

    @needs("sqlite-3.35")
    def test_format_2_opens_whole(self):
        self.assertEqual(query(FORMAT_2, "PRAGMA user_version"), [(2,)])
        self.check_opens_whole(FORMAT_2)

    def test_format_3_opens_whole(self):
        self.assertEqual(query(FORMAT_3, "PRAGMA user_version"), [(3,)])
        self.check_opens_whole(FORMAT_3)
        report = json.loads(clgantt("report", "--json", FORMAT_3).stdout)
        trials = {(trial["rule"], trial["outcome"]) for trial in report["trials"]}
        self.assertIn(("rebuild-in-loop", "faster"), trials)
        causes = report["findings"] + report["leads"]
        self.assertIn(("double-precision", 5), [(each["rule"], each["line"]) for each in causes])

    @needs("sqlite-3.35")
    def test_format_2_is_analysed(self):
        report = json.loads(clgantt("report", "--json", FORMAT_2).stdout)
        [(not_sampled,)] = query(FORMAT_2, "SELECT count(*) FROM commands WHERE start_ns IS NULL")
        self.assertGreater(not_sampled, 0)
        self.assertEqual(report["trust"]["not_sampled_commands"], not_sampled)
        self.assertEqual(report["commands"], 300)
        [failure] = report["failed_calls"]
        self.assertIn("undeclared_name", failure["build_log"])
        self.assertIn("leak", [lead["rule"] for lead in report["leads"]])
        self.assertIn("repeated-transfer", [finding["rule"] for finding in report["findings"]])
        self.assertTrue(query(FORMAT_2, "SELECT * FROM transfers WHERE content_id IS NOT NULL"))

    def test_older_formats_have_todays_views(self):
        listed = clgantt("sql", "--list", self.sample()).stdout
        for old in FORMAT_1, FORMAT_2:
            self.assertEqual(clgantt("sql", "--list", old).stdout, listed)
            new = self.folder / old.name
            clgantt("merge", "-o", new, old)
            views = {name for (name,) in query(new, VIEWS)} - {"notes", "trace_info"}
            sql = "; ".join(f"SELECT * FROM {view}" for view in views)
            self.assertEqual(clgantt("sql", old, sql).stdout, clgantt("sql", new, sql).stdout)
        for sql, expected in [("count(*) FROM commands", 501), ("count(*) FROM transfers", 0)]:
            self.assertEqual(
                clgantt("sql", FORMAT_1, f"SELECT {sql}").stdout.split()[1], str(expected)
            )

    def answer(self, *arguments):
        return clgantt("sql", "--csv", *arguments).stdout.split()[1:]

    @needs("sqlite-3.35")
    def test_a_query_changes_nothing_and_leaves_nothing(self):
        own = (
            "CREATE TABLE runs AS SELECT 'mine' AS label;"
            "CREATE VIEW labelled AS SELECT label, count(*) AS n FROM runs, commands;"
            "UPDATE stored_trace SET written_by = 'long-ago'"
        )
        for old, commands in (FORMAT_1, 501), (FORMAT_2, 300):
            trace = samples.edit(shutil.copyfile(old, self.folder / "old.db"), own)
            before = trace.read_bytes()
            sql = "SELECT l.*, r.*, written_by FROM labelled l, main.runs r, trace_info"
            result = clgantt("sql", "--csv", trace, sql, env={"TMPDIR": str(self.folder)})
            self.assertEqual(result.stdout.split()[1:], [f"mine,{commands},mine,long-ago"])
            self.assertEqual(list(self.folder.iterdir()), [trace])
            self.assertEqual(trace.read_bytes(), before)

    def test_a_dump_of_any_format_opens_whole(self):
        for number, trace in enumerate((FORMAT_1, FORMAT_2, self.sample())):
            dump = samples.edit(
                shutil.copyfile(trace, self.folder / f"{number}.db"), "PRAGMA user_version = 0"
            )
            for view in "transfers", "processes", "ranges":
                self.assertEqual(self.answer(dump, view), self.answer(trace, view))

    @needs("sqlite-3.35")
    def test_a_user_keeps_the_names_that_later_formats_took(self):
        today = [name for (name,) in query(self.sample(), VIEWS)]
        added = set(today) - {name for (name,) in query(FORMAT_1, VIEWS)}
        self.assertIn("transfers", added)
        sums = " UNION ALL ".join(f"SELECT mine FROM {name}" for name in added)
        others = "; ".join(f"SELECT * FROM {name} LIMIT 0" for name in set(today) - added)
        for kind in ("TABLE", "VIEW"):
            define = "".join(
                f"CREATE {kind} {name.upper()} AS SELECT count(*) AS mine FROM commands;"
                for name in added
            )
            own = samples.edit(shutil.copy(FORMAT_1, self.folder / f"{kind}.db"), define)
            for *source, prelude in (
                (own, ""),
                (f"--attach=own={own}", FORMAT_1, ""),
                (FORMAT_1, define.replace("CREATE", "CREATE TEMP")),
            ):
                self.assertEqual(self.answer(*source, prelude + sums), ["501"] * len(added))
                clgantt("sql", *source, prelude + others)
            self.assertIn("wait-in-loop", clgantt("report", own).stdout)

    def test_a_temporary_table_may_hide_a_view(self):
        copy = "CREATE TEMP TABLE commands AS SELECT id FROM commands LIMIT 7;"
        for trace in (FORMAT_1, self.sample()):
            self.assertEqual(self.answer(trace, f"{copy} SELECT count(*) FROM commands"), ["7"])
            clgantt("sql", trace, f"{copy} SELECT * FROM raw_times")

    @needs("sqlite-3.35")
    def test_format_1_shows_its_failures_and_memory(self):
        old, new = self.folder / "old.db", self.folder / "new.db"
        shutil.copyfile(FORMAT_1, old)
        samples.edit(
            old,
            "UPDATE stored_sites SET result = -11 WHERE function = 'clBuildProgram';"
            "UPDATE stored_sites SET result = -1 WHERE function = 'clGetDeviceIDs'",
        )
        clgantt("merge", "-o", new, old)
        for sql in (
            "SELECT function, result, line, count, of_command FROM failed_calls",
            "SELECT * FROM memory_use",
            "SELECT name, count, total_ns FROM kernels_by_name",
        ):
            rows = [json.loads(clgantt("sql", "--json", trace, sql).stdout) for trace in (old, new)]
            self.assertTrue(rows[0], sql)
            self.assertEqual(*rows)

    def test_format_1_is_analysed(self):
        report = json.loads(clgantt("report", "--json", FORMAT_1).stdout)
        self.assertEqual(report["commands"], 501)
        self.assertEqual(report["findings"][0]["rule"], "wait-in-loop")
        self.assertEqual(report["findings"][0]["file"], "wait-in-loop.c")

    def test_fixtures_lose_host_and_paths(self):
        trace = samples.edit(
            self.sample(),
            "UPDATE stored_processes SET host = 'secret', command_line = '/secret/a -i ../secret/b';"
            "UPDATE stored_summary SET verdict = 'use /secret/a';"
            "UPDATE stored_build_logs SET text = 'error: /secret/a.cl:1';"
            "UPDATE stored_frames SET file = '/secret/' || file, module = '/secret/' || module",
        )
        fixture = self.folder / "fixture.db"
        run(SOURCE / "tests/store/make-fixture.py", trace, fixture)
        self.assertNotIn(b"secret", fixture.read_bytes())
        self.assertEqual(query(fixture, "SELECT command_line FROM processes"), [("a -i b",)])
        clgantt("report", fixture)
