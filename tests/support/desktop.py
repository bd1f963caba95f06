"""A private X server with a window manager and a message bus, and the viewer's window on it."""

import ast
import collections
import contextlib
import os
import re
import subprocess
import tempfile
import time

import harness

WINDOW = "/org/clgantt/Viewer/window/1"
PATIENCE_S = 60

Text = collections.namedtuple("Text", "text tooltip x y")

# The default bus would start whatever desktop services the machine has.
BUS_CONFIG = """<busconfig><type>session</type><listen>unix:tmpdir={folder}</listen>
<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/>
<allow own="*"/></policy></busconfig>"""


def wait_for(what, read, accept=bool):
    """Calls `read` until `accept` takes its result, and returns that."""
    deadline = time.monotonic() + PATIENCE_S
    while not accept(result := read()):
        if time.monotonic() > deadline:
            raise AssertionError(f"gave up waiting for {what}; last saw {result}")
        time.sleep(0.02)
    return result


class Desktop(contextlib.ExitStack):
    def __init__(self, size="1920x1080"):
        super().__init__()
        self.screen = f"{size}x24"

    def __enter__(self):
        super().__enter__()
        folder = self.enter_context(tempfile.TemporaryDirectory())
        self.env = {
            **{f"XDG_{kind}_HOME": folder for kind in ("CONFIG", "DATA", "STATE")},
            "WAYLAND_DISPLAY": None,
            "GDK_BACKEND": "x11",
            "GSK_RENDERER": "cairo",
            "GSETTINGS_BACKEND": "memory",
            "GTK_A11Y": "none",
            "G_DEBUG": "fatal-criticals",
        }
        server = self.start("Xvfb", "-displayfd", "1", "-noreset", "-screen", "0", self.screen)
        self.env["DISPLAY"] = ":" + server.stdout.readline().strip()
        with open(f"{folder}/bus.conf", "w", encoding="utf-8") as config:
            config.write(BUS_CONFIG.format(folder=folder))
        bus = self.start("dbus-daemon", f"--config-file={config.name}", "--print-address")
        self.env["DBUS_SESSION_BUS_ADDRESS"] = bus.stdout.readline().strip()
        self.start("openbox")
        wait_for("the window manager", lambda: self.run("xdotool", "get_num_desktops", status=None))
        return self

    def start(self, *command, output=subprocess.PIPE, errors=subprocess.DEVNULL, **env):
        process = subprocess.Popen(
            [str(word) for word in command],
            env=harness.environment(**self.env | env),
            stdout=output,
            stderr=errors,
            text=True,
        )
        self.enter_context(process)
        self.callback(process.terminate)
        return process

    def run(self, *command, status=0):
        return harness.run(*command, env=self.env, status=status).stdout

    def xdotool(self, *arguments):
        return self.run("xdotool", *arguments)

    def drag(self, files, viewer, has_arrived):
        """Drags files from another program's window onto the viewer's."""
        source = self.start(harness.BUILD / "tests/viewer/drag-source", *files)
        search = "xdotool", "search", "--onlyvisible", "--name", "^Files to drag$"
        window = wait_for("the files", lambda: self.run(*search, status=None)).strip()

        def drop():
            self.xdotool("windowraise", window, "mousemove", "--window", window, 20, 20)
            self.xdotool("mousedown", 1, "mousemove_relative", 40, 0, "sleep", 0.2)
            for y in (150, 160, 170):
                viewer.point(1200, y, "sleep", 0.1)
            self.xdotool("mouseup", 1, "sleep", 1)
            return has_arrived()

        wait_for("the drop", drop)
        source.terminate()
        viewer.wait_for_focus(lambda title: True)

    def call(self, name, path, method, *arguments):
        """A D-Bus call, whose answer is empty if it failed."""
        command = "gdbus", "call", "--session", "-d", name, "-o", path, "-m", method
        return self.run(*command, *arguments, status=None)


class Viewer:
    """A running viewer with the keyboard's focus, and the pointer out of its way."""

    def __init__(self, desktop, *command, **env):
        self.desktop = desktop
        self.log = desktop.enter_context(tempfile.TemporaryFile("a+"))
        desktop.xdotool("mousemove", 0, 0)
        self.process = desktop.start(*command, output=self.log, errors=self.log, **env)
        self.name = wait_for("the viewer on the bus", self.find_name)
        self.window = self.wait_for_focus(lambda title: True)

    def output(self):
        return os.pread(self.log.fileno(), 1 << 24, 0).decode(errors="replace")

    def check_alive(self):
        if self.process.poll() is not None:
            raise AssertionError(
                f"the viewer ended with {self.process.returncode}\n{self.output()}"
            )

    def find_name(self):
        self.check_alive()
        bus = "org.freedesktop.DBus"
        for name in re.findall(r":1\.\d+", self.desktop.call(bus, "/", f"{bus}.ListNames")):
            owner = self.desktop.call(bus, "/", f"{bus}.GetConnectionUnixProcessID", name)
            # GTK's first connection may close again.
            if f" {self.process.pid}," in owner and self.desktop.call(
                name, WINDOW, "org.gtk.Actions.List"
            ):
                return name
        return None

    def wait_for_focus(self, accept_title):
        def focused():
            self.check_alive()
            query = "getwindowfocus", "getwindowpid", "getwindowname", "getwindowfocus"
            lines = self.desktop.run("xdotool", *query, status=None).splitlines()
            ours = len(lines) == 3 and lines[0] == str(self.process.pid)
            return lines[2] if ours and accept_title(lines[1]) else None

        return wait_for("a window with the focus", focused)

    def state(self, action, parameter=""):
        """The state of one of the window's actions, as a Python value."""
        self.check_alive()
        if action in ("status", "texts"):
            activate = "org.gtk.Actions.Activate", action, f"[{parameter}]", "{}"
            self.desktop.call(self.name, WINDOW, *activate)
        text = self.desktop.call(self.name, WINDOW, "org.gtk.Actions.Describe", action)
        words = {"true": "True", "false": "False"}
        text = re.sub(
            r"""('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")|[<>]|int64|signature|@\S+|true|false""",
            lambda match: match[1] or words.get(match[0], ""),
            text,
        )
        return ast.literal_eval(text)[0][2][0] if text else {}

    def wait(self, field, accept):
        """Waits for a field of the status to equal `accept`, or to pass it. Returns the status."""
        test = accept if callable(accept) else lambda value: value == accept
        return wait_for(field, lambda: self.state("status"), lambda s: s and test(s[field]))

    def texts(self, widget):
        """What the widget with that id in window.ui shows, and where."""
        return [Text(*each) for each in self.state("texts", f"<'{widget}'>")]

    def find(self, widget, text):
        """Waits for the widget to show the text, and gives its first place."""
        shown = wait_for(text, lambda: self.texts(widget), lambda s: text in [t.text for t in s])
        return next((each.x, each.y) for each in shown if each.text == text)

    def read_until(self, widget, text):
        """Waits for the widget to show something that holds the text, and gives all its texts."""

        def read():
            return "\n".join(each.text for each in self.texts(widget))

        return wait_for(text, read, lambda shown: text in shown)

    def point_until(self, widget, text, field, accept, *then):
        """Points at a text until the status is as `wait` wants it: a text can be there a frame
        before it has its place."""
        test = accept if callable(accept) else lambda value: value == accept

        def point():
            self.point(*self.find(widget, text), *then)
            return self.state("status")

        return wait_for(field, point, lambda status: test(status[field]))

    def click_until(self, widget, text, field, accept):
        return self.point_until(widget, text, field, accept, "click", 1, "sleep", 0.5)

    def choose_from_menu(self, widget, text, button, *keys):
        """Clicks on a text, and presses the keys once its menu has a window on the screen."""
        search = "xdotool", "search", "--onlyvisible", "--pid", self.process.pid

        def windows():
            return len(self.desktop.run(*search, status=None).split())

        wait_for("the last menu to close", windows, lambda count: count == 1)
        self.point(*self.find(widget, text), "sleep", 0.3, "click", button)
        wait_for("the menu", windows, lambda count: count > 1)
        self.keys(*keys)

    def keys(self, *keys):
        self.desktop.xdotool("key", *keys)

    def type(self, text):
        self.desktop.xdotool("type", "--delay", "2", text)

    def point(self, x, y, *then):
        self.desktop.xdotool("mousemove", "--window", self.window, x, y, *then)

    def quit(self):
        self.keys("ctrl+q")
        return self.process.wait(PATIENCE_S)
