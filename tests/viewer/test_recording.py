"""Recording from the real window, and following jobs in it."""

import shlex

import harness
import traces
from desktop import wait_for
from window_case import WindowCase

SERVICE = shlex.quote(str(harness.BUILD / "service"))
ENDLESS = f"sleep 100 | {SERVICE} counter 1000"


class Recording(WindowCase):
    def view(self, *files, **options):
        return super().view(*files, XDG_STATE_HOME=self.folder, **options)

    def fill_in(self, viewer, command, *keys):
        viewer.keys("ctrl+r")
        viewer.wait_for_focus(lambda title: title == "Record a Program")
        viewer.keys("ctrl+a")
        viewer.type(command)
        viewer.keys("alt+f", "ctrl+a")
        viewer.type(f"{self.folder} ")
        viewer.keys(*keys, "ctrl+Return")

    def wait_for_main_window(self, viewer):
        viewer.wait_for_focus(lambda title: title != "Record a Program")

    def test_a_job_is_started_followed_held_stopped_and_ended(self):
        viewer, _ = self.view(page="empty")
        self.fill_in(viewer, f"printf '1%%\\r\\033[1m<b>up\\377\\n'; {ENDLESS}", "alt+p")
        self.wait_for_main_window(viewer)
        viewer.wait("page", "waiting")
        self.assertNotIn("1%", viewer.read_until("job_bar", "<b>up"))
        counter = self.folder / "counter"
        wait_for("the job", lambda: counter.exists() and any(counter.read_bytes()))
        viewer.find("job_bar", "Start Recording")
        viewer.keys("r")
        first = viewer.wait("page", "trace")
        viewer.wait("view", lambda view: view != first["view"])
        viewer.wait("job", "followed")
        viewer.keys("slash")
        viewer.type("answer")
        viewer.wait("job", "held")
        viewer.wait("marks", lambda count: count > 0)
        viewer.keys("alt+3", "ctrl+a")
        viewer.type("SELECT name FROM commands WHERE name = 'answer' LIMIT 1")
        viewer.keys("ctrl+Return")
        viewer.wait("query", "1 row")
        viewer.click_until("job_bar", "Follow", "job", "followed")
        viewer.point(*viewer.find("job_bar", "Stop Recording"), "click", 1)
        viewer.find("job_bar", "Not recording")
        viewer.point(*viewer.find("job_bar", "End Program"), "click", 1)
        viewer.wait("job", "")
        viewer.find("job_bar", "Ended with status 143")
        [trace] = self.folder.glob("clgantt-*")
        self.assertGreater(harness.value(trace, "SELECT count(*) FROM commands"), 0)
        self.close(viewer)

    def test_record_again_and_compare_is_one_key_and_commands_are_remembered(self):
        command = f"{SERVICE} counter 0"
        viewer, _ = self.view(page="empty")
        self.fill_in(viewer, f"test ! -e broken && sleep 1 | {command}", "alt+s")
        self.wait_for_main_window(viewer)
        viewer.find("job_bar", "Record Again and Compare")
        viewer.wait("job", "")
        (self.folder / "broken").touch()
        viewer.keys("ctrl+shift+r")
        viewer.find("job_bar", "Ended with status 1")
        viewer.wait("page", "trace")
        (self.folder / "broken").unlink()
        viewer.keys("ctrl+shift+r")
        viewer.read_until("comparison", "Wall time: ")
        recorded = sorted(self.folder.glob("clgantt-*"))
        self.assertEqual(
            [harness.value(t, "SELECT sampled FROM processes") for t in recorded], [1, 1]
        )
        self.close(viewer)
        viewer, _ = self.view(page="empty")
        viewer.keys("ctrl+r")
        viewer.read_until("dialog", command)

    def test_a_command_from_a_trace_is_shown_and_runs_only_when_confirmed(self):
        sign = self.folder / "ran"
        change = f"UPDATE stored_processes SET command_line = 'touch {sign}'"
        trace = traces.altered(
            traces.record_waits(self.folder, "slow"), self.folder / "t.db", change
        )
        viewer, _ = self.view(trace)
        for keys in (["Return", "Escape"], ["ctrl+Return"]):
            self.assertFalse(sign.exists())
            viewer.keys("ctrl+shift+r")
            viewer.wait_for_focus(lambda title: title == "Record a Program")
            self.assertIn("comes from the trace", viewer.read_until("dialog", f"touch {sign}"))
            viewer.keys(*keys)
            self.wait_for_main_window(viewer)
        viewer.read_until("job_bar", "made no OpenCL call")
        viewer.wait("page", "trace")
        self.assertTrue(sign.exists())
        self.close(viewer)

    def test_wrong_input_is_named_and_kept(self):
        viewer, _ = self.view(page="empty")
        self.fill_in(viewer, "./no-such-program", "alt+l", "x")
        self.assertIn("./no-such-program", viewer.read_until("dialog", "Keep last needs"))
        viewer.keys("BackSpace", "ctrl+Return")
        self.wait_for_main_window(viewer)
        viewer.wait("page", "no-trace")
        viewer.read_until("job_bar", "not found")
        self.close(viewer)

    def test_the_program_outlives_the_window(self):
        viewer, _ = self.view(page="empty")
        loop = "until [ -e stop ]; do echo waiting >&2 || exit; sleep 0.1; done"
        self.fill_in(viewer, f"{loop} | {SERVICE} counter 1000")
        self.wait_for_main_window(viewer)
        viewer.wait("page", "trace")
        viewer.keys("ctrl+q")
        wait_for(
            "the question", lambda: self.desktop.xdotool("getwindowfocus").strip() != viewer.window
        )
        viewer.keys("alt+l")
        self.assertEqual(viewer.process.wait(60), 0, viewer.output())
        [trace] = self.folder.glob("clgantt-*.db")

        viewer, _ = self.view(trace)
        viewer.wait("job", "followed")
        viewer.keys("w")
        held = viewer.wait("job", "held")
        (self.folder / "stop").touch()
        self.assertEqual(viewer.wait("job", "ended")["view"], held["view"])
        viewer.click_until("job_bar", "Show All", "job", "")
        self.assertEqual(harness.value(trace, "SELECT exit_status FROM processes"), 0)
        self.close(viewer)
