"""Builds, installs and uses clgantt as its users do. `make check-package` runs this."""

import os
import shutil
import subprocess

import harness
from harness import BUILD, SOURCE, run, value

BUILD_TIMEOUT_S = 1200
PROGRAM = [BUILD / "example-wait-in-loop", "--scale", "0.05"]
CLEAN = {"MAKEFLAGS": None, "MAKELEVEL": None}

# Stands for a machine without the viewer's libraries.
PKG_CONFIG_WITHOUT_GUI = """#!/bin/sh
case "$*" in *gtk* | *adwaita* | *cairo* | *pango*) exit 1 ;; esac
exec pkg-config "$@"
"""

SHOW_WINDOW = """
"$0" view "$1" & viewer=$!
timeout 60 xdotool search --sync --onlyvisible --name 'spur'; status=$?
kill $viewer; exit $status
"""


class Installs(harness.TestCase):
    def setUp(self):
        super().setUp()
        self.source = self.folder / "source"
        self.prefix = self.folder / "my prefix/größe 日本"
        self.clgantt = self.prefix / "bin/clgantt"
        self.trace = self.folder / "eine spur ü.db"

    def unpack(self):
        self.source.mkdir()
        run("tar", "-xf", os.environ["CLGANTT_TARBALL"], "--strip-components=1", "-C", self.source)

    def install(self, *options):
        """Builds out of tree, and leaves nothing but the install."""
        build = self.folder / "build"
        build.mkdir()
        for command in (
            [self.source / "configure", f"--prefix={self.prefix}", "CFLAGS=-O0", *options],
            ["make", f"-j{os.cpu_count()}"],
            ["make", "install"],
        ):
            run(*command, cwd=build, env=CLEAN, timeout=BUILD_TIMEOUT_S)
        shutil.rmtree(build)
        shutil.rmtree(self.source)

    def assertRecords(self):
        run(self.clgantt, "record", "-o", self.trace, "--", *PROGRAM)
        self.assertGreater(value(self.trace, "SELECT count(end_ns) FROM commands"), 0)
        self.assertIn("wait-in-loop.c", run(self.clgantt, "report", "--all", self.trace).stdout)

        # The dynamic loader splits LD_PRELOAD at spaces, but not LD_LIBRARY_PATH.
        bare = self.folder / "bare ü.db"
        preload = {"LD_LIBRARY_PATH": self.prefix / "lib", "LD_PRELOAD": "libclgantt.so"}
        run(*PROGRAM, env={**preload, "CLGANTT_OUTPUT": bare})
        self.assertGreater(value(bare, "SELECT count(end_ns) FROM commands"), 0)

        for name in ("man/man1/clgantt-record.1", "bash-completion/completions/clgantt.bash"):
            self.assertTrue((self.prefix / "share" / name).is_file(), name)

    def assertDraws(self):
        picture = self.folder / "ein bild ü.png"
        run(self.clgantt, "render", self.trace, "-o", picture)
        self.assertEqual(picture.read_bytes()[:4], b"\x89PNG")
        run(
            *("xvfb-run", "-a", "dbus-run-session", "sh", "-c", SHOW_WINDOW),
            *(self.clgantt, self.trace),
            env={"GSK_RENDERER": "cairo", "GTK_A11Y": "none", "WAYLAND_DISPLAY": None},
            stdin=subprocess.DEVNULL,
        )

    def test_tarball(self):
        self.unpack()
        self.install()
        self.assertRecords()
        self.assertDraws()

    def test_clone(self):
        run("git", "clone", SOURCE.as_uri(), self.source)
        run("autoreconf", "-fi", cwd=self.source)
        self.install()
        self.assertRecords()
        self.assertDraws()

    def test_without_the_viewer(self):
        pkg_config = self.folder / "pkg-config"
        pkg_config.write_text(PKG_CONFIG_WITHOUT_GUI)
        pkg_config.chmod(0o755)
        self.unpack()
        self.install("--disable-viewer", f"PKG_CONFIG={pkg_config}")
        self.assertRecords()
        self.assertNotRegex(run("ldd", *self.clgantt.parent.iterdir()).stdout, "gtk|cairo|pango")
        self.assertRefused(run(self.clgantt, "view", self.trace, status=2), "viewer")
