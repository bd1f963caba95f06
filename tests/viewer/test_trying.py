"""Try and Examine, in the real window."""

import harness
from fake_icd import FakeDriver
from harness import needs
from window_case import WindowCase

KERNEL = """kernel void work(global float *out, global const float *in, global uint *n, int m) {
    size_t i = get_global_id(0);
    float x = i;
    for (int k = 0; k < 200; k++) x = x * 0.5f + 1; /* the loop */
    out[i] = x;
}
"""


class Trying(WindowCase):
    def confirm(self, viewer, panel, button):
        viewer.point(*viewer.find(panel, button), "sleep", 0.3)
        viewer.point(*viewer.find(panel, button), "click", 1)
        viewer.wait_for_focus(lambda title: title == "Run the Program Many Times")
        self.assertIn("comes from the trace", viewer.read_until("dialog", "compute wrongly"))
        self.assertEqual(list(self.folder.glob("clgantt-*.db")), [])
        viewer.keys("ctrl+Return")

    def test_a_finding_gets_its_measured_saving(self):
        driver = FakeDriver(self.folder, still_time=True, kernel_ns=200_000, latency_ns=200_000)
        program = harness.BUILD / "example-wait-in-loop", "slow", "--scale", 0.01
        viewer, _ = self.view(self.record(*program, env=driver.env), **driver.env)
        self.confirm(viewer, "findings", "Try")
        shown = viewer.read_until("findings", "measured")
        [tried] = self.folder.glob("clgantt-*.db")
        saving_ns = harness.value(tried, "SELECT saving_ns FROM trials WHERE outcome = 'faster'")
        self.assertIn(f"Saves {saving_ns / 1e6:.1f} ms, measured", shown)
        self.assertNotIn("Try", shown.splitlines())
        self.close(viewer)

    @needs("oclgrind")
    def test_a_kernel_gets_its_lines_and_local_sizes(self):
        source = self.folder / "work.cl"
        source.write_text(KERNEL)
        trace = self.record(harness.BUILD / "kernel-subject", "source", source, "", 30)
        viewer, _ = self.view(trace)
        self.confirm(viewer, "figures", "Examine")
        viewer.wait("panel", "kernel")
        shown = viewer.read_until("kernel", "/* the loop */")
        self.assertRegex(shown, r"(?s)share\n.*\n9\d%\n.*instr\n")
        tooltips = [each.tooltip for each in viewer.texts("kernel")]
        self.assertEqual(sum("as the program has it" in tooltip for tooltip in tooltips), 1)
        self.close(viewer)
