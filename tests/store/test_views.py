"""The views mean what docs/reference.md says, and the examples of docs/database.md work."""

import contextlib
import json
import math
import re
import shutil
import sqlite3

import samples
from harness import BUILD, SOURCE, clgantt, query, run, value

PAGE = (SOURCE / "docs/database.md").read_text(encoding="utf-8")
REFERENCE = (SOURCE / "docs/reference.md").read_text(encoding="utf-8").split("## JSON")[0]


def examples(language):
    found = re.findall(rf"^```{language}\n(.*?)^```", PAGE, re.DOTALL | re.MULTILINE)
    assert found, f"the page has no example in {language}"
    return found


class Views(samples.TestCase):
    def setUp(self):
        super().setUp()
        self.trace = self.sample("run.db")

    def rows(self, sql):
        return query(self.trace, sql)

    def test_every_view_and_column_is_documented(self):
        views = json.loads(clgantt("sql", "--json", "--list", self.trace).stdout)
        documented = re.findall(r"^\| `(\w+)` \|(.*)", REFERENCE, re.MULTILINE)
        self.assertGreater(len(views), 25)
        for view in views:
            for column in view["columns"].split(", "):
                self.assertIn(f"`{column}`", dict(documented)[view["view"]], view["view"])

    def test_the_shell_and_python_get_the_same_answers(self):
        views = self.rows("SELECT name FROM sqlite_master WHERE type = 'view'")
        self.assertGreater(len(views), 25)
        for (view,) in views:
            sql = f"SELECT * FROM {view}"
            ours = json.loads(clgantt("sql", "--json", self.trace, view).stdout)
            self.assertEqual([tuple(row.values()) for row in ours], self.rows(sql))
            shell = run("sqlite3", "-json", "-readonly", self.trace, sql).stdout
            # The shell of SQLite 3.46 leaves out the backslash of a control character.
            self.assertEqual(json.loads(re.sub(r"(?<!\\)u00", r"\\u00", shell) or "[]"), ours)

    def test_cookbook(self):
        self.assertGreater(len(examples("sql")), 10)
        for sql in examples("sql"):
            with self.subTest(sql):
                self.assertTrue(json.loads(clgantt("sql", "--json", self.trace, sql).stdout))

    def test_other_examples(self):
        for name in ("run-0.db", "run-1.db", "slow.db"):
            shutil.copy(self.trace, self.folder / name)
        for script in examples("sh"):
            output = run("sh", "-ec", f'PATH="$0:$PATH"; {script}', BUILD, cwd=self.folder).stdout
            self.assertIn("stage7", output)
        for script in examples("python"):
            self.assertIn("stage7", run("python3", "-c", script, cwd=self.folder).stdout)

    def test_states(self):
        self.assertEqual(
            self.rows("SELECT DISTINCT state, status, end_ns IS NULL FROM commands ORDER BY id"),
            [
                ("complete", 0, 0),
                ("untimed", 0, 1),
                ("bad-times", 0, 1),
                ("failed", -14, 1),
                ("unfinished", None, 1),
            ],
        )

    def test_calls_that_made_no_command(self):
        self.assertEqual(
            self.rows(
                "SELECT function, result, end_ns IS NULL, queue_id FROM calls "
                "WHERE result IS NOT 0 AND id NOT IN (SELECT call_id FROM commands)"
            ),
            [("clEnqueueTask", -48, 0, None), ("clFinish", None, 1, 1)],
        )
        self.assertEqual(self.rows("SELECT polls FROM calls WHERE polls NOTNULL"), [(77,)])

    def test_sizes(self):
        self.assertEqual(
            self.rows("SELECT DISTINCT global_size, local_size, bytes FROM commands ORDER BY id"),
            [("1024", None, None), ("1024x768", "16x8", None), (None, None, 4096)],
        )
        self.assertEqual(
            self.rows("SELECT count(*) FROM commands WHERE global_size = 1024"), [(4,)]
        )

    def test_waits_and_user_events_are_no_dependencies(self):
        self.assertEqual(self.rows("SELECT * FROM dependencies"), [(33, 1)])
        self.assertEqual(
            self.rows("SELECT id, set_call_id, status FROM user_events"), [(36, 38, -5)]
        )

    def test_raw_times_lead_back_to_the_timeline(self):
        clocks = self.rows("SELECT first_command_id, origin_raw, origin_ns, drift_ppb FROM clocks")
        commands = self.rows(
            "SELECT id, start_ns, start_raw FROM commands JOIN raw_times ON command_id = id "
            "WHERE NOT rejected"
        )
        self.assertEqual(len(commands), 17)
        for command, start, raw in commands:
            _, origin_raw, origin, drift = max(clock for clock in clocks if clock[0] <= command)
            self.assertAlmostEqual(origin + (raw - origin_raw) * (1 + drift / 1e9), start, delta=1)
        self.assertEqual(self.rows("SELECT * FROM raw_times WHERE rejected"), [(35, 0, 1, 3, 2, 1)])

    def test_named_queries_agree_with_the_rows(self):
        self.trace = self.sample(commands=1000)
        kernels = self.rows("SELECT name, total_ns, median_ns, p95_ns FROM top_kernels")
        self.assertEqual(len(kernels), 8)
        for name, *figures in kernels:
            sql = f"SELECT end_ns - start_ns FROM commands WHERE name = '{name}' ORDER BY 1"
            times = [time for (time,) in self.rows(sql)]
            ranked = [times[math.ceil(share * len(times)) - 1] for share in (0.5, 0.95)]
            self.assertEqual(figures, [sum(times), *ranked])
        for named, plain in {
            "busy_ns FROM queue_utilisation": "sum(end_ns - start_ns) FROM commands",
            "idle_ns FROM queue_utilisation": "sum(end_ns - begin_ns) FROM gaps",
            "sum(count) FROM gaps_by_cause": "count(*) FROM gaps",
            "total_ns FROM waits_by_site": "sum(end_ns - begin_ns) FROM calls WHERE blocking",
            "earlier_work_ns + own_transfer_ns + wake_up_ns FROM waits_by_site": (
                "total_ns FROM waits_by_site"
            ),
            "sum(duration_ns) FROM time_split": "wall_ns FROM trace_info",
        }.items():
            self.assertEqual(
                value(self.trace, f"SELECT {named}"), value(self.trace, f"SELECT {plain}"), named
            )


# Around each call, each fifth with its successors, and all; and one that holds none.
ADD_RANGES = """
    INSERT INTO stored_ranges (thread_id, begin_ns, end_ns, depth, kind, name)
    SELECT 1, begin_ns, end_ns, 0, 'started', name FROM (
        SELECT begin_ns, end_ns, 'call' AS name FROM calls
        UNION ALL SELECT a.begin_ns, b.end_ns, 'some' FROM calls a, calls b
            WHERE a.id % 5 = 0 AND b.id = a.id + a.id % 23
        UNION ALL SELECT 0, wall_ns, 'all' FROM trace_info
        UNION ALL SELECT 1, 1, 'none')
    ORDER BY begin_ns, end_ns DESC"""


class Scaling(samples.TestCase):
    """Counts the steps of SQLite's virtual machine, which no load on the computer changes."""

    def merged(self, name, *traces):
        clgantt("merge", "-o", self.folder / name, *traces)
        return self.folder / name

    def with_ranges(self, commands):
        trace = samples.edit(self.sample(commands=commands), ADD_RANGES)
        return self.merged(f"ranges-{commands}.db", trace)

    def processes(self, count):
        traces = [self.folder / f"{number}.db" for number in range(count)]
        whole = self.sample()
        for pid, trace in enumerate(traces, 1):
            samples.edit(shutil.copy(whole, trace), f"UPDATE stored_processes SET pid = {pid}")
        return self.merged(f"processes-{count}.db", *traces)

    def steps(self, trace, queries):
        counts = []

        def count():
            counts[-1] += 100

        with contextlib.closing(sqlite3.connect(trace)) as database:
            database.set_progress_handler(count, 100)
            for sql in queries:
                counts.append(1000)
                database.execute(sql).fetchall()
        return counts

    def check_linear(self, small, large, queries):
        """`large` is eight times as large."""
        for sql, few, many in zip(queries, self.steps(small, queries), self.steps(large, queries)):
            with self.subTest(sql):
                self.assertLess(many, 12 * few)

    def test_no_view_is_quadratic_whole_or_filtered(self):
        for small, large in (
            (self.processes(8), self.processes(64)),
            (self.with_ranges(100), self.with_ranges(800)),
        ):
            queries = []
            for (view,) in query(small, samples.VIEWS):
                queries.append(f"SELECT * FROM {view}")
                for (name,) in query(small, "SELECT name FROM pragma_table_info(?)", view):
                    for (typical,) in query(small, f"SELECT quote({name}) FROM {view} LIMIT 1"):
                        queries.append(f"SELECT * FROM {view} WHERE {name} = {typical}")
            self.check_linear(small, large, queries)

    def test_commands_join_their_memory_objects(self):
        sql = "SELECT * FROM command_memory JOIN memory_objects m ON m.id = memory_id"
        queries = [sql, f"{sql} WHERE bytes = 64", f"{sql} WHERE kind = 'buffer'"]
        self.check_linear(self.processes(8), self.processes(64), queries)

    def test_gaps_join_commands_and_calls(self):
        after = "gaps g ON g.queue_id = c.queue_id AND g.begin_ns = c.end_ns"
        queries = [
            f"SELECT * FROM commands c JOIN {after}",
            f"SELECT * FROM commands c LEFT JOIN {after}",
            "SELECT * FROM calls c JOIN gaps g ON g.call_id = c.id",
            "SELECT * FROM calls c LEFT JOIN gaps g ON g.call_id = c.id",
        ]
        self.check_linear(self.with_ranges(100), self.with_ranges(800), queries)

    def test_commands_and_ranges_join_either_way(self):
        small, large = self.with_ranges(100), self.with_ranges(800)
        pairs = """SELECT c.id, r.id FROM commands c JOIN calls e USING (id) JOIN ranges r
            ON e.begin_ns >= r.begin_ns AND e.begin_ns < r.end_ns"""
        self.assertCountEqual(query(small, "SELECT * FROM command_ranges"), query(small, pairs))
        named = "JOIN ranges r ON r.id = range_id"
        queries = [
            f"SELECT name, count(*) FROM command_ranges {named} GROUP BY name",
            f"SELECT * FROM commands c JOIN command_ranges ON command_id = c.id {named} "
            "WHERE r.name = 'call'",
            "SELECT * FROM commands c LEFT JOIN command_ranges ON command_id = c.id",
            "SELECT (SELECT max(range_id) FROM command_ranges WHERE command_id = id) FROM commands",
            "SELECT (SELECT count(*) FROM command_ranges WHERE range_id = id) FROM ranges",
        ]
        self.check_linear(small, large, queries)
