"""Opening, moving, selecting and the panels, in the real window."""

import fcntl
import os
import shutil

import harness
import traces
from desktop import wait_for
from window_case import WindowCase, length

ODD_NAME = "<b>&amp;<span"
SMALL_PROGRAM = """#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
int main(void) { cl_uint count; return clGetPlatformIDs(0, 0, &count); /* the blamed line */ }
"""


class Window(WindowCase):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        folder = cls.shared
        rename = f"UPDATE stored_shapes SET name = '{ODD_NAME}' WHERE name = 'take_step'"
        cls.slow = traces.altered(traces.record_waits(folder, "slow"), folder / "<i>&.db", rename)
        cls.fixed = traces.record_waits(folder, "fixed")

    def test_zoom_select_hover_and_measure(self):
        viewer, opened = self.view(self.slow)
        first = harness.value(self.slow, "SELECT min(start_ns) FROM commands")
        self.assertLess(opened["view"][0], first)
        viewer.keys("w")
        zoomed = viewer.wait("view", lambda view: length(view) < length(opened["view"]))
        viewer.keys("d")
        viewer.wait("view", lambda view: view[0] > zoomed["view"][0])
        viewer.keys("ctrl+0")
        viewer.wait("view", opened["view"])

        viewer.keys("period", "period", "f")
        status = viewer.wait("view", lambda view: length(view) == 3 * 200_000)
        self.assertIn("Ran for: 200 µs", status["selection"])
        x, y = status["selection-point"]
        viewer.keys("Escape")
        viewer.wait("selection", "")
        viewer.point(x, y, "click", 1)
        viewer.wait("selection-span", status["selection-span"])
        kernel_width = round(200_000 / status["ns-per-pixel"])
        viewer.point(x + kernel_width * 3 // 4, y)
        viewer.wait("hover", lambda text: text.startswith("Gap") and "Why: " in text)

        viewer.point(x, y, "mousedown", 1)
        viewer.point(x + kernel_width // 4, y)
        viewer.point(x + kernel_width * 5 // 8, y, "mouseup", 1)
        viewer.wait("measured", lambda span: 100_000 < length(span) < 150_000)
        self.desktop.xdotool("keydown", "ctrl", "click", 5, "keyup", "ctrl")
        viewer.wait("view", lambda view: length(view) > 3 * 200_000)
        self.close(viewer)

    def test_finding_what_if_and_groups(self):
        viewer, opened = self.view(self.slow)
        status = viewer.click_until("findings", "Waiting in a loop", "finding", "wait-in-loop")
        self.assertIn("clWaitForEvents", status["selection"])
        self.assertLess(length(status["view"]), length(opened["view"]) / 20)
        viewer.keys("n")
        viewer.wait("selection-span", lambda span: span != status["selection-span"])
        viewer.keys("p")
        viewer.wait("selection-span", status["selection-span"])
        viewer.keys("i")
        self.assertGreater(viewer.wait("what-if", True)["rows"], opened["rows"])
        viewer.keys("i", "6", "Escape", "Down", "Return")
        viewer.wait("rows", opened["rows"] - 1)
        self.assertTrue(viewer.state("highlight-critical-path"))
        viewer.keys("question")
        viewer.wait_for_focus(lambda title: title != self.slow.name)
        viewer.keys("Escape")
        viewer.wait_for_focus(lambda title: title == self.slow.name)
        self.close(viewer)

    def test_search_and_statistics(self):
        viewer, opened = self.view(self.slow)
        count = "SELECT count(*) FROM commands WHERE name = ?"
        viewer.keys("slash")
        viewer.type("<SPAN")
        status = viewer.wait("marks", harness.value(self.slow, count, ODD_NAME))
        self.assertEqual(status["view"], opened["view"])
        viewer.keys("Return")
        viewer.wait("selection", lambda text: text.startswith(ODD_NAME))
        viewer.keys("Escape")
        viewer.wait("marks", -1)
        viewer.keys("alt+2")
        slopes = harness.value(self.slow, count, "take_slope")
        viewer.click_until("statistics", "take_slope", "marks", slopes)
        self.close(viewer)

    def test_sql_can_be_cancelled_and_leads_to_commands(self):
        viewer, _ = self.view(self.slow)
        endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT max(i) FROM n"

        def ask(sql):
            viewer.keys("alt+3", "ctrl+a")
            for line in sql.splitlines():
                viewer.type(line)
                viewer.keys("Return")
            viewer.keys("ctrl+Return")

        ask(endless)
        viewer.wait("query", "Running…")
        viewer.keys("Escape")
        viewer.wait("query", "Cancelled")
        ask("DELETE FROM stored_calls")
        viewer.wait("query", lambda text: "read-only" in text)
        query = "SELECT id, start_ns, end_ns, duration_ns\nFROM commands LIMIT 1 OFFSET 77"
        ask(query)
        viewer.wait("query", "1 row")
        [(_, *span, _)] = harness.query(self.slow, query)
        viewer.click_until("sql", "200 µs", "selection-span", tuple(span))
        for menu, sql in ("Cookbook", "ORDER BY duration_ns DESC LIMIT 10;"), ("Views", "SELECT *"):
            viewer.choose_from_menu("sql", menu, 1, "Return")
            viewer.read_until("sql", sql)
            viewer.wait("query", lambda text: text.endswith(("row", "rows")))
        self.close(viewer)

    def test_open_compare_and_export_by_dialog(self):
        viewer, _ = self.view(page="empty")
        self.choose_file(viewer, "ctrl+o", self.slow)
        viewer.wait("page", "trace")
        self.choose_file(viewer, "ctrl+shift+o", self.fixed)
        viewer.wait("second", True)
        picture = self.folder / "view.png"
        self.choose_file(viewer, "ctrl+e", picture)
        wait_for("the picture", picture.exists)
        self.assertGreater(traces.png_size(picture)[0], 1000)
        self.close(viewer)

    def test_source_in_a_folder_whose_name_is_not_utf_8(self):
        folder = self.folder / os.fsdecode(b"caf\xe9")
        folder.mkdir()
        (folder / "job.c").write_text(SMALL_PROGRAM)
        harness.run("cc", "-g", "-o", "../job", "job.c", "-lOpenCL", cwd=folder)
        viewer, _ = self.view(self.record(self.folder / "job"))
        viewer.keys("alt+1", "slash")
        viewer.type("clGetPlatformIDs")
        viewer.wait("marks", 1)
        viewer.keys("Return")
        wait_for("the source", lambda: "the blamed line" in str(viewer.texts("details")))
        self.close(viewer)

    def test_a_source_file_that_moved_can_be_located(self):
        (self.folder / "old").mkdir()
        (self.folder / "old/job.c").write_text(SMALL_PROGRAM)
        harness.run("cc", "-g", "-o", "../job", "job.c", "-lOpenCL", cwd=self.folder / "old")
        trace = self.record(self.folder / "job")
        (self.folder / "old").rename(self.folder / "new")
        viewer, _ = self.view(trace)
        viewer.keys("slash")
        viewer.type("clGetPlatformIDs")
        viewer.wait("marks", 1)
        viewer.keys("Return")
        viewer.find("details", "Locate…")
        self.choose_file(viewer, "ctrl+l", self.folder / "new/job.c")
        viewer.read_until("details", "the blamed line")
        self.close(viewer)

    def test_a_comparison_says_what_diff_says(self):
        said = harness.clgantt("diff", self.slow.name, self.fixed.name, cwd=self.shared).stdout
        viewer, _ = self.view(self.slow, self.fixed)
        remarks = viewer.read_until("comparison", "Wall time: ").splitlines()[1:]
        self.assertIn("wait-in-loop", " ".join(remarks))
        for remark in remarks:
            self.assertIn(remark, " ".join(said.split()))
        viewer.keys("alt+2")
        table = viewer.read_until("statistics", "take_slope")
        self.assertRegex(table, "Before\nAfter\nChange\n")
        self.assertRegex(table, r"take_step\n.*\n.*\n–\n40.0 ms\n\+40.0 ms\n.*\nnew")
        self.close(viewer)

    def test_dropped_traces_open_and_are_remembered(self):
        viewer, _ = self.view(page="empty")
        self.desktop.drag([self.slow, self.fixed], viewer, lambda: viewer.state("status")["second"])
        self.close(viewer)
        viewer, _ = self.view(page="empty")
        viewer.click_until("recent", self.slow.name, "page", "trace")
        self.close(viewer)

    def test_opening_can_be_cancelled(self):
        held = shutil.copy(self.fixed, self.folder)
        os.mkdir(f"{held}.spool")
        open(f"{held}.spool/1-1.spool", "xb").close()
        lock = os.open(f"{held}.spool/lock", os.O_RDWR | os.O_CREAT)
        fcntl.flock(lock, fcntl.LOCK_EX)  # as while another process writes the trace
        viewer, opened = self.view(self.slow)
        self.choose_file(viewer, "ctrl+o", held)
        viewer.wait("page", "loading")
        viewer.keys("Escape")
        viewer.wait("page", "trace")
        shutil.rmtree(f"{held}.spool")
        os.close(lock)
        viewer.keys("w")
        viewer.wait("view", lambda view: view != opened["view"])
        viewer.wait_for_focus(lambda title: title == self.slow.name)
        self.close(viewer)

    def test_on_a_dense_screen_the_pointer_hits_and_pictures_are_sharp(self):
        viewer, _ = self.view(self.slow, GDK_SCALE=2)
        viewer.keys("period", "period", "f")
        status = viewer.wait("view", lambda view: length(view) == 3 * 200_000)
        viewer.keys("Escape")
        viewer.wait("selection", "")
        viewer.point(*(2 * each for each in status["selection-point"]), "click", 1)
        viewer.wait("selection-span", status["selection-span"])
        picture = self.folder / "view.png"
        self.choose_file(viewer, "ctrl+e", picture)
        wait_for("the picture", picture.exists)
        time_width = length(status["view"]) / status["ns-per-pixel"]
        self.assertGreater(traces.png_size(picture)[0], 2 * time_width)
        self.close(viewer)

    def test_unreadable_traces(self):
        files = traces.unreadable(self.slow, self.folder)
        for trace, words in files.items():
            with self.subTest(trace.name):
                result = harness.clgantt("view", trace, env=self.desktop.env, status=2)
                self.assertRefused(result, trace.name, words)
        missing = self.folder / ODD_NAME
        viewer, _ = self.open(harness.BUILD / "clgantt-viewer", missing, page="error")
        self.close(viewer)

    def test_a_failed_build_shows_its_log_and_its_line(self):
        trace = self.record(traces.build(self.folder, "mishap"), "build")
        viewer, _ = self.view(trace)
        viewer.find("verdict_panel", "clBuildProgram failed")
        overview = "\n".join(each.text for each in viewer.texts("verdict_panel"))
        self.assertRegex(overview, r"(?s)Failed: [^\n]*CL_BUILD_PROGRAM_FAILURE.*'undeclared_name'")
        wait_for(
            "the line that builds",
            lambda: viewer.texts("details"),
            lambda texts: any("clBuildProgram(program" in each.text for each in texts),
        )
        self.close(viewer)
