"""The host's lanes in the real window, and panels that follow what is selected in them."""

import json

import harness
from window_case import WindowCase, length

SERVICE = harness.BUILD / "service"
SUBJECT = harness.BUILD / "host-subject"


class Parts(WindowCase):
    def test_the_slowest_step_has_the_figures_of_that_part_and_names_its_cause(self):
        trace = self.record(SUBJECT, "stutter")
        viewer, _ = self.view(trace)
        status = viewer.click_until("figures", "slowest step", "part", lambda name: "Step " in name)
        begin, end = status["selection-span"]
        self.assertGreater(end - begin, 400e6)
        self.assertRegex(viewer.read_until("details", "Slow because of"), "hiccup|stutter")
        part = f"--from={begin}ns", f"--to={end}ns"
        report = json.loads(harness.clgantt("report", "--json", *part, trace).stdout)
        self.assertIn(report["verdict"], [each.tooltip for each in viewer.texts("verdict_panel")])
        self.assertTrue(report["findings"] + report["leads"])
        for cause in report["findings"] + report["leads"]:
            self.assertIn(cause["rule"], [each.tooltip for each in viewer.texts("findings")])

        viewer.keys("alt+2", "Escape", "t")
        typical = viewer.wait("part", lambda name: name not in ("", status["part"]))
        self.assertLess(length(typical["selection-span"]), 100e6)
        viewer.click_until("statistics", "a", "marks", 1)
        self.assertNotIn("b", [each.text for each in viewer.texts("statistics")])
        viewer.keys("e")
        viewer.wait("selection-span", lambda span: span[0] == typical["selection-span"][1])
        viewer.click_until("verdict_panel", "Whole Run", "part", "")
        viewer.find("statistics", "b")
        self.close(viewer)

    def test_a_range_is_found_by_name_and_keeps_the_commands_enqueued_in_it(self):
        viewer, _ = self.view(self.record(SUBJECT, "ranges"))
        viewer.find("view", "ranges")
        viewer.keys("slash")
        viewer.type("STEP")
        viewer.wait("marks", 4)
        viewer.keys("Return")
        viewer.wait("part", "step")
        viewer.read_until("verdict_panel", "2 commands in ")
        self.close(viewer)

    def test_the_function_behind_a_gap_is_in_the_details_the_search_and_the_flame_graph(self):
        viewer, _ = self.view(self.record(SUBJECT, "compute"))
        for lane in ("Steps", "functions", "state"):
            viewer.find("view", lane)
        viewer.keys("l")
        viewer.wait("selection", lambda text: text.startswith("Gap"))
        self.assertIn("crunch", viewer.read_until("details", "Filled by"))
        viewer.keys("Escape", "slash")
        viewer.type("crunch")
        viewer.wait("marks", lambda count: count > 0)
        viewer.keys("Return")
        viewer.wait("selection", lambda text: text.startswith("crunch"))
        viewer.read_until("details", "the crunching")
        viewer.keys("Escape", "Escape", "alt+4")
        viewer.wait("marks", -1)
        viewer.point(*viewer.find("flame", "While Devices Idle"), "click", 1)
        viewer.click_until("flame", "crunch", "marks", lambda count: count > 0)
        viewer.find("flame", "Click it again to zoom out")
        self.close(viewer)

    def test_work_after_the_last_command_is_named(self):
        trace = self.record(harness.BUILD / "blame-subject", "epilogue")
        viewer, _ = self.view("--library=nowhere", trace)
        viewer.find("figures", "convert")
        tooltips = " ".join(each.tooltip for each in viewer.texts("figures"))
        self.assertRegex(tooltips, r"convert at blame-subject.c:\d+ \(teardown\)")
        viewer.find("findings", "Slow host code in convert")
        self.close(viewer)
        self.assertIn("--library nowhere matches no code", viewer.output())

    def test_selecting_a_buffer_marks_the_commands_that_use_it(self):
        script = 'until [ -s "$1" ]; do sleep 1; done | (cat; sleep 0.5) | "$0" "$1" 1000'
        trace = self.record("sh", "-c", script, SERVICE, self.folder / "counter")
        viewer, _ = self.view(trace)
        viewer.keys("ctrl+F9", "t")
        while not viewer.state("status")["selection"].startswith("Buffer"):
            before = viewer.state("status")["selection"]
            viewer.keys("Down")
            viewer.wait("selection", lambda text, before=before: text != before)
        marked = viewer.wait("marks", lambda count: count > 0)["marks"]
        self.assertEqual(marked, harness.value(trace, "SELECT count(*) FROM transfers"))
        self.close(viewer)
