"""Files that are no trace, or damaged, or crafted, are refused in one line."""

import os
import shutil

import samples
from harness import clgantt

ENDLESS = "WITH RECURSIVE n(id) AS (SELECT 1 UNION ALL SELECT id FROM n) SELECT * FROM n"
FIRST_COMMAND = "WHERE id = 1"
FLUSH = "UPDATE stored_sites SET kind = 'flush' WHERE id = 2"

# A change to the sample, and words of the refusal.
DAMAGE = {
    "DELETE FROM stored_trace": "length",
    "UPDATE stored_trace SET end_ns = 1 << 57": "row 1 of stored_trace",
    "UPDATE stored_trace SET end_ns = 5": "end_ns out of range",
    "DROP TABLE stored_frames": "stored_frames is missing",
    "ALTER TABLE stored_notes RENAME COLUMN text TO other": "no such column",
    f"DROP TABLE stored_notes; CREATE VIEW stored_notes AS {ENDLESS}": "no plain table",
    f"DROP TABLE stored_calls; CREATE VIEW stored_calls AS {ENDLESS}": "no plain table",
    "ALTER TABLE stored_notes ADD COLUMN slow AS (hex(zeroblob(1e7)))": "no plain table",
    "DROP TABLE stored_notes; CREATE VIRTUAL TABLE stored_notes USING fts5(id)": "no plain table",
    "DELETE FROM stored_calls WHERE id = 4": "row 4 of stored_calls",
    "DELETE FROM stored_frames WHERE id = 2": "row 2 of stored_frames",
    "INSERT INTO stored_calls (id) VALUES (200000001)": "too large",
    "INSERT INTO stored_frames (id) VALUES (1 << 40)": "too large",
    "UPDATE stored_calls SET begin_ns = 'soon' WHERE id = 2": "row 2 of stored_calls",
    "UPDATE stored_calls SET begin_ns = 0 WHERE id = 2": "row 2 of calls is out of order",
    "UPDATE stored_calls SET duration_ns = -1 WHERE id = 2": "ends before it begins",
    "UPDATE stored_calls SET duration_ns = 9223372036854775807": "row 1 of stored_calls",
    "UPDATE stored_calls SET site_id = 999 WHERE id = 2": "site_id out of range",
    "UPDATE stored_calls SET site_id = 1, object = 0 WHERE id = 2": "no object of its kind",
    f"{FLUSH}; UPDATE stored_calls SET object = 1 WHERE id = 2": "no object of its kind",
    f"UPDATE stored_calls SET site_id = 2 {FIRST_COMMAND}": "no object of its kind",
    f"UPDATE stored_calls SET shape_id = 999 {FIRST_COMMAND}": "row 1 of commands",
    f"UPDATE stored_calls SET use_set_id = 2 {FIRST_COMMAND}": "row 1 of commands",
    f"UPDATE stored_calls SET state = 5 {FIRST_COMMAND}": "row 1 of commands",
    f"UPDATE stored_calls SET state = 1 {FIRST_COMMAND}": "has times but",
    f"UPDATE stored_calls SET run_ns = NULL {FIRST_COMMAND}": "lacks times",
    f"UPDATE stored_calls SET run_ns = -1 {FIRST_COMMAND}": "times out of order",
    f"UPDATE stored_calls SET to_queued_ns = -1 {FIRST_COMMAND}": "times out of order",
    "INSERT INTO stored_links VALUES (1, 2)": "cycle",
    "INSERT INTO stored_links VALUES (1, 0)": "cycle",
    "INSERT INTO stored_links VALUES (3, -1)": "made no event",
    "INSERT INTO stored_links VALUES (999, -1)": "names no call",
    "INSERT INTO stored_links VALUES (1, -1)": "row 1 of stored_links",
    "UPDATE stored_memories SET parent_id = 2 WHERE id = 1": "older than its parent",
    "UPDATE stored_queues SET device_id = NULL": "device_id out of range",
    "UPDATE stored_sites SET kind = 'new'": "row 1 of stored_sites",
    "UPDATE stored_stacks SET count = 4294967295": "frames out of range",
    "UPDATE stored_stacks SET own_frame_id = 1": "another stack",
    "UPDATE stored_use_sets SET skipped = 1": "uses out of range",
    "UPDATE stored_shapes SET dimensions = 4": "impossible size",
    "UPDATE stored_clocks SET first_command_id = 2": "first_command_id out of range",
    "UPDATE stored_cpu_samples SET at_ns = 3 - id": "out of order",
    "UPDATE stored_processes SET realtime_origin_ns = NULL": "impossible clock",
}


class Files(samples.TestCase):
    def assertUnreadable(self, path, *words):
        for command in (["report", path], ["sql", path, "commands"]):
            self.assertRefused(clgantt(*command, status=2), path, *words)

    def test_what_is_no_trace(self):
        path = self.folder / "file"
        self.assertUnreadable(path, "No such file")
        self.assertUnreadable(self.folder, "folder")
        os.mkfifo(self.folder / "fifo")
        self.assertUnreadable(self.folder / "fifo", "pipe")
        path.touch()
        self.assertUnreadable(path, "empty")
        samples.edit(path, "CREATE TABLE commands (id)")
        self.assertUnreadable(path, "another program's")
        path.write_text("hello\n")
        self.assertUnreadable(path, "no SQLite file")

    def test_newer_format(self):
        self.assertUnreadable(samples.edit(self.sample(), "PRAGMA user_version = 4"), "newer")

    def test_cut_short(self):
        trace = self.sample()
        for size in (trace.stat().st_size - 1, 5000, 80, 20):
            os.truncate(trace, size)
            self.assertUnreadable(trace, "cut short")

    def test_too_large(self):
        trace = self.sample()
        os.truncate(trace, 65 << 30)
        self.assertUnreadable(trace, "64 GiB")

    def test_damage(self):
        whole, copy = self.sample(), self.folder / "copy.db"
        for script, words in DAMAGE.items():
            with self.subTest(script):
                shutil.copy(whole, copy)
                samples.edit(copy, f"PRAGMA synchronous = OFF; {script}")
                self.assertRefused(clgantt("report", copy, status=2), copy, words)

    def test_page_that_is_its_own_child(self):
        trace = self.sample(commands=100)
        query = "SELECT rootpage FROM sqlite_master WHERE name = 'stored_links' OR name = "
        for page in clgantt("sql", "--csv", trace, query + "'stored_calls'").stdout.split()[1:]:
            data = bytearray(trace.read_bytes())
            start = (int(page) - 1) * 1024
            data[start] &= ~8
            cell = start + int.from_bytes(data[start + 12 : start + 14], "big")
            data[cell : cell + 4] = int(page).to_bytes(4, "big")
            looped = self.folder / "looped.db"
            looped.write_bytes(data)
            self.assertRefused(clgantt("report", looped, status=2), "damaged")

    def test_endless_view(self):
        trace = samples.edit(self.sample(), f"DROP VIEW gaps; CREATE VIEW gaps AS {ENDLESS}")
        self.assertRefused(clgantt("sql", trace, "gaps", status=2), "recursive view")

    def test_a_recursive_view_stops_only_the_queries_that_read_it(self):
        views = f'CREATE VIEW "for ever" AS {ENDLESS}; CREATE VIEW more AS SELECT * FROM "for ever"'
        trace = samples.edit(self.sample(commands=8), views)
        counting = "WITH n(i) AS (SELECT 1 UNION SELECT i + 1 FROM n WHERE i < 8)"
        sql = "sql", "--csv", f"--attach=other={trace}", trace
        for query in (
            "SELECT count(*) AS n FROM commands",
            "SELECT count(*) AS n FROM other.commands",
            f"{counting} SELECT count(*) AS n FROM n WHERE i IN (SELECT 1 FROM commands) OR i",
        ):
            self.assertEqual(clgantt(*sql, query).stdout.split(), ["n", "8"])
        self.assertIn("for ever", clgantt("sql", "--list", trace).stdout)
        for source in ("[for ever]", "MORE", "other.more", "commands, main.more"):
            result = clgantt(*sql, f"SELECT count(*) FROM {source}", status=2)
            self.assertRefused(result, "recursive view", "sqlite3")

    def test_odd_paths(self):
        for name in ("file:a?mode=rw#b", ":memory:", "100%41 é'\".db", os.fsdecode(b"\xff.db")):
            clgantt("merge", "-o", name, self.sample(), cwd=self.folder)
            self.assertTrue((self.folder / name).exists())
            self.assertIn("stage7", clgantt("sql", name, "top_kernels", cwd=self.folder).stdout)
            clgantt("report", name, cwd=self.folder)

    def test_reading_leaves_the_folder_alone(self):
        trace = samples.edit(self.sample(), "PRAGMA journal_mode = WAL")
        self.folder.chmod(0o555)
        before = self.folder.stat().st_mtime_ns, trace.read_bytes()
        clgantt("report", trace)
        clgantt("sql", trace, "commands")
        self.assertEqual((self.folder.stat().st_mtime_ns, trace.read_bytes()), before)
