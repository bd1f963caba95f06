"""SQLite 3.26 gives the same rows as today's, from its shell and from Python's module."""

import json
import os
import pathlib
import re

from harness import BUILD, SOURCE, TestCase, clgantt, query, run

OLD = pathlib.Path(os.environ["CLGANTT_OLD_SQLITE"]) / "bin"
OLD_QUERY = """import json, sqlite3, sys
assert sqlite3.sqlite_version.startswith("3.26."), sqlite3.sqlite_version
database = sqlite3.connect(sys.argv[1])
print(json.dumps([database.execute(sql).fetchall() for sql in sys.argv[2:]], default=list))
"""
EXAMPLE = BUILD / "example-wait-in-loop", "--scale", 0.05


class OldSqlite(TestCase):
    def assertSameRows(self, trace, queries):
        old = json.loads(run(OLD / "python", "-c", OLD_QUERY, trace, *queries).stdout)
        for sql, rows in zip(queries, old):
            with self.subTest(sql):
                self.assertCountEqual(rows, json.loads(json.dumps(query(trace, sql), default=list)))
                counted = run(OLD / "sqlite3", trace, f"SELECT count(*) FROM ({sql.strip(';')})")
                self.assertEqual(int(counted.stdout), len(rows))
        self.assertEqual(run(OLD / "sqlite3", trace, "PRAGMA integrity_check").stdout, "ok\n")

    def assertOpensWhole(self, file):
        names = query(file, "SELECT name FROM sqlite_master WHERE type IN ('view', 'table')")
        self.assertSameRows(file, [f"SELECT * FROM {name}" for (name,) in names])

    def sample(self):
        run(BUILD / "tests/store/make-sample", self.folder / "sample.db", 1)
        return self.folder / "sample.db"

    def test_every_view(self):
        self.assertOpensWhole(self.sample())
        self.assertOpensWhole(self.record(*EXAMPLE))
        self.assertOpensWhole(SOURCE / "tests/store/formats/3.db")

    def test_an_older_trace_once_merge_has_rewritten_it(self):
        for name in "1.db", "2.db":
            clgantt("merge", "-o", self.folder / name, SOURCE / "tests/store/formats" / name)
            self.assertOpensWhole(self.folder / name)

    def test_a_capture(self):
        clgantt("capture", "-o", self.folder / "launch.db", "--", *EXAMPLE)
        self.assertOpensWhole(self.folder / "launch.db")

    def test_the_cookbook(self):
        page = (SOURCE / "docs/database.md").read_text(encoding="utf-8")
        queries = re.findall(r"^```sql\n(.*?)\n```", page, re.DOTALL | re.MULTILINE)
        self.assertGreater(len(queries), 10)
        self.assertSameRows(self.sample(), queries)
