"""A trace that an earlier clgantt wrote keeps opening, and what was public then still is."""

import json
import shutil

import samples
from harness import SOURCE, clgantt, query, run

# The slow variant of kernels/wait-in-loop.c, recorded on PoCL. Never write this file again.
FORMAT_1 = SOURCE / "tests/store/formats/1.db"
VIEWS = "SELECT name FROM sqlite_schema WHERE type = 'view' AND name NOT GLOB 'stored_*'"
ANALYSED = {
    "gaps",
    "findings",
    "gaps_by_cause",
    "time_split",
    "process_time_split",
    "waits_by_site",
}


class Formats(samples.TestCase):
    def test_format_1_opens_whole(self):
        rewritten = self.folder / "rewritten.db"
        clgantt("merge", "-o", rewritten, FORMAT_1)
        for (view,) in query(FORMAT_1, VIEWS):
            names = query(FORMAT_1, "SELECT name FROM pragma_table_info(?)", view)
            sql = f"SELECT {', '.join(name for (name,) in names)} FROM {view}"
            now = query(rewritten, sql)
            if view not in ANALYSED | {"notes", "trace_info"}:
                self.assertEqual(now, query(FORMAT_1, sql), view)

    def test_format_1_has_todays_views(self):
        today = self.sample()
        for (view,) in query(today, VIEWS):
            sql = f"SELECT name FROM pragma_table_info('{view}'); SELECT count(*) > -1 FROM {view}"
            self.assertEqual(
                clgantt("sql", FORMAT_1, sql).stdout, clgantt("sql", today, sql).stdout
            )
        listed = [clgantt("sql", "--list", trace).stdout for trace in (FORMAT_1, today)]
        self.assertEqual(*listed)
        for sql, expected in [("count(*) FROM commands", 501), ("count(*) FROM transfers", 0)]:
            self.assertEqual(
                clgantt("sql", FORMAT_1, f"SELECT {sql}").stdout.split()[1], str(expected)
            )

    def answer(self, *arguments):
        return clgantt("sql", "--csv", *arguments).stdout.split()[1:]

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
            "UPDATE stored_frames SET file = '/secret/' || file, module = '/secret/' || module",
        )
        fixture = self.folder / "fixture.db"
        run(SOURCE / "tests/store/make-fixture.py", trace, fixture)
        self.assertNotIn(b"secret", fixture.read_bytes())
        self.assertEqual(query(fixture, "SELECT command_line FROM processes"), [("a -i b",)])
        clgantt("report", fixture)
