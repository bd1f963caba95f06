"""Leads beside findings, in the real window and in pictures."""

import json
import pathlib
import tempfile

import harness
import traces
from desktop import Desktop, Viewer

LEAK = "UPDATE stored_sites SET unreleased = 1 WHERE function = 'clEnqueueNDRangeKernel'"


class Leads(harness.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = pathlib.Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.trace = traces.altered(traces.record_waits(folder, "slow"), folder / "leak.db", LEAK)
        report = json.loads(harness.clgantt("report", "--json", cls.trace).stdout)
        causes = sorted(report["findings"] + report["leads"], key=lambda cause: cause["number"])
        cls.rules = [cause["rule"] for cause in causes]

    def test_the_window_steps_through_them_in_the_order_of_the_report(self):
        self.assertLessEqual({"leak", "wait-in-loop"}, set(self.rules))
        viewer = Viewer(self.enter(Desktop()), harness.CLGANTT, "view", self.trace)
        viewer.wait("page", "trace")
        for rule in self.rules:
            viewer.keys("j")
            shown = viewer.wait("finding", rule)["selection-span"]
            viewer.keys("i", "n")
            viewer.wait("selection-span", lambda span, shown=shown: span != shown)
            viewer.wait("what-if", rule != "leak")
        self.assertEqual(viewer.quit(), 0, viewer.output())

    def test_a_picture_finds_a_lead_by_number_or_rule_but_has_no_replay_of_it(self):
        def render(*options, **more):
            result = harness.clgantt("render", self.trace, "-o", picture, *options, **more)
            return result, picture.read_bytes()

        picture = self.folder / "out.png"
        by_rule = render("--finding=leak")[1]
        self.assertEqual(render(f"--finding={self.rules.index('leak') + 1}")[1], by_rule)
        self.assertNotEqual(render("--finding=wait-in-loop")[1], by_rule)
        self.assertRefused(render("--finding=leak", "--what-if", status=2)[0], "leak is a lead")
