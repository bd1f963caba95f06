"""What tests and benchmarks share: the built programs, a PoCL environment, and trace queries."""

import contextlib
import functools
import os
import pathlib
import sqlite3
import subprocess
import tempfile
import unittest

SOURCE = pathlib.Path(__file__).resolve().parents[2]
BUILD = pathlib.Path(os.environ["CLGANTT_BUILD_DIR"])
CLGANTT = BUILD / "clgantt"
RECORDER = BUILD / "libclgantt.so"
TIMEOUT_S = int(os.environ.get("CLGANTT_TEST_TIMEOUT_S", 120))
# Set by `make check-driver`, which tests that device in place of PoCL.
OTHER_DEVICE = os.environ.get("EXAMPLE_DEVICE")


def environment(**changes):
    """The environment with PoCL as the only platform. A value of None removes a variable."""
    only_pocl = {"OCL_ICD_VENDORS": "pocl.icd"} if OTHER_DEVICE is None else {}
    merged = {**os.environ, **only_pocl, "POCL_CACHE_DIR": BUILD / "pocl-cache", **changes}
    return {name: str(value) for name, value in merged.items() if value is not None}


def run(*command, status=0, env=None, **options):
    """Runs a command and checks its exit status, unless that is None."""
    result = subprocess.run(
        [str(word) for word in command],
        env=environment(**(env or {})),
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=options.pop("timeout", TIMEOUT_S),
        **options,
    )
    if status is not None and result.returncode != status:
        raise AssertionError(
            f"{result.args} ended with {result.returncode}, not {status}\n"
            f"{result.stdout[-4000:]}{result.stderr[-4000:]}"
        )
    return result


def clgantt(*arguments, **options):
    return run(CLGANTT, *arguments, **options)


@functools.lru_cache(maxsize=None)
def device_features():
    return run(BUILD / "driver-traits", "--features").stdout.split()


@functools.lru_cache(maxsize=None)
def has(feature):
    """Whether this system has something that not every supported one does."""
    if feature == "layers":
        layer = {"OPENCL_LAYERS": BUILD / "libother-layer.so"}
        return "other layer" in run(BUILD / "recorder-client", "run", env=layer).stdout
    if feature == "oclgrind":
        return (BUILD / "libclgantt-oclgrind.so").exists()
    if feature == "viewer":
        return (BUILD / "clgantt-render").exists()
    if feature == "sqlite-3.35":  # for Python to read the views of formats 1 and 2
        return sqlite3.sqlite_version_info >= (3, 35)
    if feature == "rusticl":
        return os.path.exists("/etc/OpenCL/vendors/rusticl.icd")
    if feature == "real-processor":
        return "QEMU_CPU" not in os.environ
    if feature == "plain-build":  # a sanitizer brings its own malloc, and is slow
        return not BUILD.name.startswith("sanitize-")
    if feature == "usual-drivers":
        return OTHER_DEVICE is None
    return feature in device_features()


def require(*features):
    """Skips a test where one of them is lacking. Debian 12 has all, and CI fails on a skip."""
    for feature in features:
        if not has(feature):
            raise unittest.SkipTest(f"needs {feature}")


def needs(*features):
    """The same, as a decorator of a test or a class."""

    def decorate(test):
        lacking = [feature for feature in features if not has(feature)]
        return unittest.skipIf(lacking, f"needs {' and '.join(lacking)}")(test)

    return decorate


def query(trace, sql, *parameters):
    """The rows of a query, through Python's own sqlite3 module."""
    uri = pathlib.Path(trace).resolve().as_uri() + "?mode=ro"
    with contextlib.closing(sqlite3.connect(uri, uri=True)) as database:
        return database.execute(sql, parameters).fetchall()


def value(trace, sql, *parameters):
    [(only,)] = query(trace, sql, *parameters)
    return only


class TestCase(unittest.TestCase):
    """Gives each test a scratch folder."""

    def setUp(self):
        self.folder = pathlib.Path(self.enter(tempfile.TemporaryDirectory()))

    def enter(self, context):
        """Enters a context until the end of the test."""
        stack = contextlib.ExitStack()
        self.addCleanup(stack.close)
        return stack.enter_context(context)

    def record(self, *command, name="trace.db", flags=(), **options):
        """Records a command and returns the path of its trace."""
        trace = self.folder / name
        clgantt("record", "-q", "-o", trace, *flags, "--", *command, **options)
        return trace

    def assertRefused(self, result, *words):
        """The command printed one line, which holds all the words."""
        self.assertEqual(len(result.stderr.splitlines()), 1, result.stderr)
        for word in words:
            self.assertIn(str(word), result.stderr)
