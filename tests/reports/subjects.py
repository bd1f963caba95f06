"""Recorded traces that the tests of one file share, and ways to read what clgantt prints."""

import atexit
import contextlib
import fcntl
import functools
import json
import os
import pathlib
import pty
import shlex
import shutil
import sqlite3
import struct
import subprocess
import tempfile
import termios

from fake_icd import FakeDriver
from harness import BUILD, CLGANTT, SOURCE, clgantt, environment, run

SUBJECT = (SOURCE / "tests/reports/subject.c").read_text(encoding="utf-8")
MISHAP = (SOURCE / "tests/reports/mishap.c").read_text(encoding="utf-8")
READS = SUBJECT.replace(
    "    for (int i = 0; i < ROUNDS; i++) {",
    """    cl_mem read = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof work, &work, NULL);
    for (int i = 0; i < ROUNDS; i++) {
        check(clEnqueueReadBuffer(queue, read, CL_TRUE, 0, sizeof work, &work, 0, NULL, NULL));""",
)
ODD_TEXT = '=1+1"\\\x1b[2J\x1f\n\u202e'

FOLDER = pathlib.Path(tempfile.mkdtemp())
atexit.register(shutil.rmtree, FOLDER)
LAZY_DRIVER = FakeDriver(FOLDER, lazy=True).env


def line_of(marker, text=SUBJECT):
    [number] = [n for n, line in enumerate(text.split("\n"), 1) if marker in line]
    return number


@functools.cache
def build(name="subject.c", text=SUBJECT, *more_sources):
    """Compiles `text`, saved as `name`, and returns the program."""
    source = FOLDER / name
    source.parent.mkdir(parents=True, exist_ok=True)
    source.write_text(text, encoding="utf-8")
    program = source.with_suffix("")
    flags = shlex.split(run("pkg-config", "--cflags", "--libs", "OpenCL").stdout)
    run("cc", "-g", "-pthread", "-o", program, source, *more_sources, *flags)
    return program


@functools.cache
def record(*command, flags=(), status=0, **env):
    """On PoCL, a run beforehand fills the kernel cache: compiling would dwarf every saving."""
    if status == 0 and "OCL_ICD_VENDORS" not in env:
        run(*command, env=env)
    trace = pathlib.Path(tempfile.mkdtemp(dir=FOLDER)) / "trace.db"
    clgantt("record", "-q", "-o", trace, *flags, "--", *command, status=status, env=env)
    return trace


def example(name, variant, scale=0.2, **env):
    return record(BUILD / f"example-{name}", variant, "--scale", scale, **env)


def loop_trace():
    return record(build(), "loop")


def sampled_trace():
    return record(build(), "loop", flags=("--sampled",))


def hung_trace():
    return record(build(), "hang", status=142)


@functools.cache
def simulated(name, *changes, kernel_ns=100_000):
    """The subject's loop on the fake driver, whose times are the same on any machine."""
    text = SUBJECT.replace("ROUNDS = 2000", "ROUNDS = 200")
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    driver = FakeDriver(FOLDER, skip_time=True, kernel_ns=kernel_ns, latency_ns=5_000_000)
    program = build(name, text, SOURCE / "tests/reports/first-sample.c")
    return record(program, "loop", **driver.env)


def leaky_trace():
    """A lead, for the events that it never releases, and a finding, for its waits."""
    leak = "steady, NULL, NULL", "steady, NULL, &(cl_event){NULL}"
    return simulated("leaks/subject.c", ("ROUNDS = 200", "ROUNDS = 5000"), leak)


def mishap_trace(mode, status=0):
    return record(build("mishap.c", MISHAP), mode, status=status)


def host_only_trace():
    return record(build(), "loop", flags=("--host-only",))


def odd_trace():
    """Odd text in the source's name, the command line, a thread's name and a kernel's."""
    return record(build(f"odd/{ODD_TEXT}.c"), "loop", 1, ODD_TEXT)


def edited(trace, folder, sql, *parameters):
    """A copy of a trace, changed by one statement."""
    copy = pathlib.Path(tempfile.mkdtemp(dir=folder)) / "edited.db"
    shutil.copy(trace, copy)
    with contextlib.closing(sqlite3.connect(copy)) as database, database:
        assert database.execute(sql, parameters).rowcount > 0
    return copy


def json_of(subcommand, *arguments):
    return json.loads(clgantt(subcommand, "--json", *arguments).stdout)


def words_of(*arguments):
    """What clgantt prints, with each run of white space as one space."""
    return " ".join(clgantt(*arguments).stdout.split())


def on_terminal(*arguments, rows=50, columns=100, **env):
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", rows, columns, 0, 0))
    process = subprocess.Popen(
        [CLGANTT, *arguments],
        stdout=theirs,
        env=environment(**{"TERM": "xterm", "NO_COLOR": None, **env}),
    )
    os.close(theirs)
    output = b""
    with contextlib.suppress(OSError):  # the end of a terminal's output reads as EIO
        while chunk := os.read(ours, 65536):
            output += chunk
    os.close(ours)
    assert process.wait() == 0
    return output.decode().replace("\r\n", "\n")
