#!/usr/bin/env python3
"""make-fixture.py TRACE OUT: copies a trace, without the host's name and the paths of its machine.

Each path keeps its last part, and each host and boot gets a number. Read the strings of the result
before committing it: a command line may hold more that is private.
"""

import contextlib
import pathlib
import re
import sqlite3
import sys

FOLDERS = re.compile(r"(?<![\w.+-])(?:\.{0,2}/)+(?:[^/\s'\"]+/)*(?=[^/\s'\"])")


def rewrite(database: sqlite3.Connection) -> None:
    def run(sql: str) -> list[tuple[str]]:
        return database.execute(sql).fetchall()

    for column, word in (("host", "host"), ("boot_id", "boot")):
        names = run(f"SELECT DISTINCT {column} FROM stored_processes")
        neutral = {name: f"{word}-{number}" for number, (name,) in enumerate(names, 1)}
        database.create_function("neutral", 1, neutral.get)
        run(f"UPDATE stored_processes SET {column} = neutral({column})")

    database.create_function("last_part", 1, lambda path: path and path.rsplit("/", 1)[-1])
    run("UPDATE stored_frames SET file = last_part(file), module = last_part(module)")

    database.create_function("without_folders", 1, lambda text: text and FOLDERS.sub("", text))
    for (table,) in run("SELECT name FROM sqlite_master WHERE type = 'table'"):
        for (column,) in run(f"SELECT name FROM pragma_table_info('{table}') WHERE type = 'TEXT'"):
            run(f"UPDATE {table} SET {column} = without_folders({column})")


def main(trace: str, output: str) -> None:
    uri = pathlib.Path(trace).resolve().as_uri() + "?mode=ro"
    with contextlib.closing(sqlite3.connect(":memory:", isolation_level=None)) as copy:
        with contextlib.closing(sqlite3.connect(uri, uri=True)) as original:
            original.backup(copy)
        rewrite(copy)
        # A fresh file has no free space in which the old text could linger.
        copy.execute("VACUUM INTO ?", (output,))


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
