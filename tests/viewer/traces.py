"""Recordings for the viewer's tests. The fake driver gives the same finding on any machine."""

import contextlib
import shlex
import shutil
import sqlite3
import struct

import harness
from fake_icd import FakeDriver


def record_waits(folder, variant):
    trace = folder / f"{variant}.db"
    driver = FakeDriver(folder, skip_time=True, kernel_ns=200_000, latency_ns=200_000)
    program = harness.BUILD / "example-wait-in-loop", "--scale", "0.1", variant
    harness.clgantt("record", "-q", "-o", trace, "--", *program, env=driver.env)
    return trace


def build(folder, name):
    """Compiles one of the programs of tests/reports."""
    flags = shlex.split(harness.run("pkg-config", "--cflags", "--libs", "OpenCL").stdout)
    source = harness.SOURCE / f"tests/reports/{name}.c"
    harness.run("cc", "-g", "-pthread", "-o", folder / name, source, *flags)
    return folder / name


def altered(trace, copy, sql):
    shutil.copyfile(trace, copy)
    with contextlib.closing(sqlite3.connect(copy)) as database:
        database.executescript(sql)
    return copy


def unreadable(trace, folder):
    """Files that cannot be shown, each with words that the message must hold."""
    (folder / "empty.db").touch()
    (folder / "cut.db").write_bytes(trace.read_bytes()[:9000])
    no_calls = "".join(
        f"DELETE FROM stored_{table};" for table in ("calls", "links", "clocks", "kernels")
    )
    unfinished = "CREATE TABLE still_being_recorded (x)"
    return {
        folder / "missing.db": "No such file",
        folder / "empty.db": "empty",
        folder / "cut.db": "damaged",
        altered(trace, folder / "idle.db", no_calls): "no OpenCL call",
        altered(trace, folder / "newer.db", "PRAGMA user_version = 9999"): "newer",
        altered(trace, folder / "unfinished.db", unfinished): "unfinished",
        altered(trace, folder / "holed.db", "DELETE FROM stored_sites"): "damaged",
    }


def png_size(path):
    return struct.unpack(">II", path.read_bytes()[16:24])
