"""Made-up traces for the tests of the store."""

import contextlib
import sqlite3

import harness

ODD_NAME = '=cmd|"<b>\033[31mé\n'  # of a kernel in the sample
VIEWS = "SELECT name FROM sqlite_master WHERE type = 'view' AND name NOT GLOB 'stored_*'"


def edit(trace, script):
    with contextlib.closing(sqlite3.connect(trace)) as database:
        database.executescript(script)
    return trace


class TestCase(harness.TestCase):
    def sample(self, name="trace.db", seed=1, commands=None):
        """A trace with everything in it, or a loop of that many commands."""
        trace = self.folder / name
        length = [] if commands is None else [commands]
        harness.run(harness.BUILD / "tests/store/make-sample", trace, seed, *length)
        return trace
