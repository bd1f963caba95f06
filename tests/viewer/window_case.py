"""Tests of the real window under Xvfb, by real keys and a real pointer. GTK criticals are fatal."""

import pathlib
import tempfile

import harness
from desktop import Desktop, Viewer, wait_for


def length(span):
    return span[1] - span[0]


class WindowCase(harness.TestCase):
    screen = "1920x1080"

    @classmethod
    def setUpClass(cls):
        cls.shared = pathlib.Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.desktop = cls.enterClassContext(Desktop(cls.screen))

    def open(self, *command, page="trace", **env):
        env.setdefault("XDG_STATE_HOME", self.folder)
        viewer = Viewer(self.desktop, *command, **env)
        self.addCleanup(viewer.process.wait)
        self.addCleanup(viewer.process.terminate)
        return viewer, viewer.wait("page", page)

    def view(self, *traces, **options):
        return self.open(harness.CLGANTT, "view", *traces, **options)

    def close(self, viewer):
        self.assertEqual(viewer.quit(), 0, viewer.output())
        self.assertNotRegex(viewer.output(), "markup|CRITICAL|Theme parser|reported min")

    def choose_file(self, viewer, keys, path):
        viewer.keys(keys)
        viewer.wait_for_focus(lambda title: title.startswith(("Open a", "Export")))
        viewer.keys("ctrl+a" if keys == "ctrl+e" else "ctrl+l")
        viewer.type(str(path))
        viewer.keys("shift+End", "Delete")  # what the dialog's completion left after the cursor

        def accepted():
            if self.desktop.xdotool("getwindowfocus").strip() == viewer.window:
                return True
            self.desktop.xdotool("key", "Return", "sleep", 0.3)

        wait_for("the dialog to close", accepted)
