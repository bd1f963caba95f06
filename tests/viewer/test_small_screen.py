"""The window at 1366x768: what is in view, its lanes, and what it remembers."""

import harness
from desktop import wait_for
from fake_icd import FakeDriver
from window_case import WindowCase

WINDOW_BORDER = 5
QUEUES = [f"Queue {number}" for number in range(1, 9)]


class SmallScreen(WindowCase):
    screen = "1366x768"

    def eight_queues(self, variant):
        driver = FakeDriver(self.folder, skip_time=True, serialize_host_ptr=True)
        program = harness.BUILD / "example-eight-queues", variant, "--scale", 0.1
        return self.record(*program, env=driver.env, name=f"{variant}.db")

    def wait_for_queues(self, viewer, wanted):
        def names():
            return [each.text for each in viewer.texts("view") if each.text in QUEUES]

        wait_for("the queues", names, lambda shown: shown == wanted)

    def test_both_runs_have_all_their_queues_in_view(self):
        viewer, _ = self.view(self.eight_queues("slow"), self.eight_queues("fixed"))
        self.wait_for_queues(viewer, QUEUES + QUEUES)
        self.close(viewer)

    def test_lanes_are_pinned_hidden_and_resized(self):
        viewer, _ = self.view(self.eight_queues("slow"))
        self.wait_for_queues(viewer, QUEUES)
        viewer.click_until("view", "Queue 8", "selection", lambda text: text.startswith("Queue 8"))
        (x, first), (_, second) = (viewer.find("view", name) for name in QUEUES[:2])
        viewer.keys("b", "Page_Down")
        wait_for("the pinned lane", lambda: viewer.texts("view")[0].text == "Queue 8")
        viewer.keys("b", "Page_Up")
        self.wait_for_queues(viewer, QUEUES)
        viewer.choose_from_menu("view", "Queue 2", 3, "Down", "Return")
        self.wait_for_queues(viewer, [name for name in QUEUES if name != "Queue 2"])
        viewer.keys("shift+h")
        self.wait_for_queues(viewer, QUEUES)
        wait_for("the first layout", lambda: viewer.find("view", "Queue 2")[1] == second)
        edge = (first + second) // 2 + WINDOW_BORDER
        viewer.point(x, edge, "mousedown", 1)
        viewer.point(x, edge + 60, "mouseup", 1)
        wait_for("the higher lane", lambda: viewer.find("view", "Queue 2")[1] > second + 20)
        self.close(viewer)

    def test_size_and_style_are_remembered(self):
        viewer, _ = self.view(page="empty")
        viewer.wait("size", lambda size: size[0] > 1300)
        theme = "org.gtk.Actions.Activate", "theme", "[<'dark'>]", "{}"
        self.desktop.call(viewer.name, "/org/clgantt/Viewer", *theme)
        viewer.wait("dark", True)
        self.close(viewer)
        # GTK times a double click on the title bar by its own clock, so a busy machine loses it.
        memory = self.folder / "clgantt/history.ini"
        self.assertIn("maximized=true", memory.read_text())
        memory.write_text(memory.read_text().replace("maximized=true", "maximized=false"))
        viewer, _ = self.view(page="empty")
        self.desktop.xdotool("windowsize", viewer.window, 1100, 600)
        size = viewer.wait("size", lambda size: size[0] <= 1100)["size"]
        self.close(viewer)
        viewer, status = self.view(page="empty")
        self.assertTrue(status["dark"])
        viewer.wait("size", size)
        self.close(viewer)
