"""clgantt sql as people use it."""

import csv
import io
import json

import samples
from harness import clgantt

COUNT = "SELECT count(*) AS n FROM commands WHERE name = 'stage7'"


class Sql(samples.TestCase):
    def setUp(self):
        super().setUp()
        self.trace = self.sample()

    def json(self, *arguments, **options):
        return json.loads(clgantt("sql", "--json", *arguments, **options).stdout)

    def csv(self, sql):
        return list(csv.reader(io.StringIO(clgantt("sql", "--csv", self.trace, sql).stdout)))

    def test_table(self):
        output = clgantt(
            "sql", self.trace, "SELECT 'ab' AS name, 5 AS count, NULL AS end_ns"
        ).stdout
        self.assertEqual(output, "name  count  end_ns\nab        5    NULL\n")
        self.assertNotIn("\033", clgantt("sql", self.trace, "top_kernels").stdout)

    def test_empty_result(self):
        sql = "SELECT id, name FROM commands WHERE 0"
        self.assertEqual(clgantt("sql", self.trace, sql).stdout, "id  name\n")
        self.assertEqual(self.csv(sql), [["id", "name"]])
        self.assertEqual(self.json(self.trace, sql), [])

    def test_csv_has_no_formulas(self):
        self.assertEqual(
            self.csv(
                "SELECT name AS '=a', -5 b, '-5' c, ' @x' d, 'x,y' e, NULL f, 1.5 g "
                "FROM commands WHERE id = 3"
            ),
            [["'=a", *"bcdefg"], ["'" + samples.ODD_NAME, "-5", "'-5", "' @x", "x,y", "", "1.5"]],
        )

    def test_json_keeps_every_value(self):
        [row] = self.json(
            self.trace,
            "SELECT name, id, id, char(31) a, 1e999 b, x'00ff' c, CAST(x'ff' AS TEXT) d, "
            "-9223372036854775808 e FROM commands WHERE id = 3",
        )
        odd = {"a": "\x1f", "b": None, "c": "00ff", "d": "\ufffd", "e": -(2**63)}
        self.assertEqual(row, {"name": samples.ODD_NAME, "id": 3, "id:2": 3, **odd})

    def test_queries_as_pasted(self):
        for sql in (
            f"  {COUNT};\n\n",
            f"-- what's there?\n{COUNT}; -- that's all",
            f"\ufeff{COUNT}\r\n;\r\n",
            f"```sql\n{COUNT};\n```",
            "sqlite> " + COUNT.replace(" FROM", "\n   ...> FROM"),
            COUNT.replace(" ", "\u00a0").replace("'stage7'", "‘stage7’").replace(" n ", " “n” "),
            f"CREATE TEMP VIEW mine AS {COUNT}; SELECT * FROM mine",
        ):
            with self.subTest(sql):
                self.assertEqual(self.json(self.trace, sql), [{"n": 2}])
                self.assertEqual(self.json(self.trace, "-", input=sql), [{"n": 2}])

    def test_strings_stay_as_typed(self):
        text = "‘a’\u00a0```\nsqlite> -- “b”"
        self.assertEqual(self.json(self.trace, f"SELECT '{text}' AS t"), [{"t": text}])

    def test_names_of_views(self):
        for name in ("top_kernels", "top-kernels", " TOP_KERNELS; "):
            self.assertEqual(len(self.json(self.trace, name)), 8)

    def test_several_statements(self):
        self.assertEqual(self.csv("SELECT 1 a; SELECT 2 b"), [["a"], ["1"], [], ["b"], ["2"]])

    def test_several_traces(self):
        traces = [self.sample(f"{n}.db", commands=8 * n) for n in range(12)]
        expected = [{"trace": str(trace), "n": n} for n, trace in enumerate(traces)]
        self.assertEqual(self.json(*traces, COUNT), expected)
        self.assertRefused(clgantt("sql", *traces, f"{COUNT}; {COUNT}", status=2), "one query")

    def test_attach(self):
        other = self.sample("a=b.db", commands=80)
        sql = COUNT.replace("commands", "other.commands")
        self.assertEqual(self.json(f"--attach=other={other}", self.trace, sql), [{"n": 10}])
        self.assertRefused(clgantt("sql", "--attach=x", self.trace, sql, status=2), "NAME=FILE")

    def test_nothing_is_written(self):
        before = self.trace.read_bytes()
        for sql in ("DELETE FROM calls", "DROP VIEW calls", "VACUUM INTO 'b'", "ATTACH 'b' AS b"):
            self.assertRefused(
                clgantt("sql", self.trace, sql, status=2, cwd=self.folder), "read-only"
            )
        self.assertEqual(list(self.folder.iterdir()), [self.trace])
        self.assertEqual(self.trace.read_bytes(), before)

    def test_mistakes(self):
        for arguments, words in (
            (["SELECT FROM"], "syntax error"),
            (["kernels"], "--list"),
            ([" ; "], "empty"),
            ([".tables"], "--list"),
            (["SELECT abs(-9223372036854775808)"], "overflow"),
            (["--csv", "--json", COUNT], "exclude"),
            ([], "QUERY"),
        ):
            result = clgantt("sql", self.trace, *arguments, status=2)
            self.assertRefused(result, words)
            self.assertEqual(result.stdout, "")
