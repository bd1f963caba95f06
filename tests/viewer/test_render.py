"""clgantt render, and what clgantt view says when it cannot open a window."""

import pathlib
import tempfile
from xml.etree import ElementTree

import harness
import traces

NO_DISPLAY = {"DISPLAY": None, "WAYLAND_DISPLAY": None, "GDK_BACKEND": "x11"}


class Render(harness.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = pathlib.Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.trace = traces.record_waits(folder, "slow")

    def render(self, *options, name="out.png", **more):
        picture = self.folder / name
        harness.clgantt("render", self.trace, "-o", picture, *options, env=NO_DISPLAY, **more)
        return picture

    def test_formats(self):
        self.assertEqual(traces.png_size(self.render())[0], 1600)
        self.assertEqual(self.render(name="größe 1.PDF").read_bytes()[:5], b"%PDF-")
        root = ElementTree.parse(self.render("--size", "800x400", name="out.svg")).getroot()
        self.assertEqual(root.get("viewBox"), "0 0 800 400")
        self.assertIsNone(root.find(".//{*}image"))

    def test_pocl_recordings_with_and_without_times(self):
        program = harness.BUILD / "example-eight-queues", "--scale", "0.05"
        for name, flags in [("timed.db", ()), ("untimed.db", ("--host-only",))]:
            with self.subTest(name):
                trace = self.record(*program, name=name, flags=flags)
                harness.clgantt("render", trace, "-o", self.folder / "out.png")
                # Queues with nothing to draw take no row.
                height = traces.png_size(self.folder / "out.png")[1]
                self.assertEqual(height > 8 * 44, not flags, height)

    def test_size_and_scale(self):
        self.assertEqual(traces.png_size(self.render("--size=640×300", "--scale=2")), (1280, 600))

    def test_what_if_and_a_second_trace_add_lanes(self):
        alone = traces.png_size(self.render())[1]
        self.assertGreater(traces.png_size(self.render("--what-if"))[1], alone)
        self.assertGreater(traces.png_size(self.render(self.trace))[1], alone)

    def test_each_option_changes_the_picture_and_spellings_do_not(self):
        groups = [
            [[], ["--theme=Light"]],
            [["--theme=dark"]],
            [["--critical-path"]],
            [["--finding=1"], ["--finding=wait-in-loop"]],
            [["--from=0.05s", "--to=0,1 s"], ["--from=50 MS", "--to=100000µs"]],
        ]
        pictures = [{self.render(*options).read_bytes() for options in same} for same in groups]
        self.assertEqual([len(same) for same in pictures], [1] * len(groups))
        self.assertEqual(len(set.union(*pictures)), len(groups))

    def test_wrong_options_leave_the_picture(self):
        picture = self.folder / "out.png"
        picture.write_text("earlier")
        for options, words in [
            (["--size=99999x300"], "--size"),
            (["--size="], "--size"),
            (["--from=12"], "unit"),
            (["--from=1,000ms"], "ambiguous"),
            (["--from=2s", "--to=1s"], "--to"),
            (["--from=90min"], "end"),
            (["--theme=pink"], "light or dark"),
            (["--finding=99"], "no finding"),
            (["-o", self.folder / "out.gif"], ".svg"),
            (["-o", self.folder / "nowhere" / "out.png"], "nowhere"),
        ]:
            with self.subTest(options):
                result = harness.clgantt("render", self.trace, "-o", picture, *options, status=2)
                self.assertRefused(result, words)
        self.assertEqual(picture.read_text(), "earlier")
        self.assertRefused(harness.clgantt("render", self.trace, status=2), "-o")

    def test_unreadable_traces(self):
        for trace, words in traces.unreadable(self.trace, self.folder).items():
            with self.subTest(trace.name):
                result = harness.clgantt("render", trace, "-o", self.folder / "out.png", status=2)
                self.assertRefused(result, trace.name, words)

    def test_view_without_a_display(self):
        result = harness.clgantt("view", self.trace, env=NO_DISPLAY, status=2)
        self.assertRefused(result, "display", "clgantt render")
