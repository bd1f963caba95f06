"""The views mean what docs/database.md says, and its examples work."""

import json
import math
import re
import shutil

import samples
from harness import BUILD, SOURCE, clgantt, query, run, value

PAGE = (SOURCE / "docs/database.md").read_text(encoding="utf-8")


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
        documented = re.findall(r"^\| `(\w+)` \|(.*)", PAGE, re.MULTILINE)
        self.assertGreater(len(views), 25)
        for view in views:
            for column in view["columns"].split(", "):
                self.assertIn(f"`{column}`", dict(documented)[view["view"]], view["view"])

    def test_the_shell_and_python_get_the_same_answers(self):
        views = self.rows("SELECT name FROM sqlite_schema WHERE type = 'view'")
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
