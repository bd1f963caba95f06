"""On every example, the window shows the figures of `report --json`, as far as it rounds them."""

import json
import os
import re

import harness
import traces
from desktop import Desktop, Viewer, wait_for

EXAMPLES = "take-turns", "wait-in-loop", "eight-queues", "concurrent-kernels", "host-thread"
UNITS = {
    "ns": 1,
    "µs": 1e3,
    "ms": 1e6,
    "s": 1e9,
    "B": 1,
    "KiB": 2**10,
    "MiB": 2**20,
    "GiB": 2**30,
}
COLUMNS = {
    "Count": "count",
    "Total": "total_ns",
    "Least": "min_ns",
    "Median": "median_ns",
    "95%": "p95_ns",
    "Most": "max_ns",
    "Bytes": "bytes",
    "Bandwidth": "bytes_per_s",
}


def shows(text, figure):
    """Whether a text such as "1.25 ms" is the figure, to its last digit."""
    if text == "–" or figure is None:
        return text == "–" and figure is None
    number, _, unit = text.removeprefix("~").removesuffix("/s").replace(",", "").partition(" ")
    last_digit = 10 ** -len(number.partition(".")[2])
    return abs(float(number) - figure / UNITS.get(unit, 1)) <= 0.501 * last_digit


class Agreement(harness.TestCase):
    def assertShown(self, texts, figures):
        self.assertEqual(len(texts), len(figures), (texts, figures))
        self.assertTrue(all(map(shows, texts, figures)), (texts, figures))

    def check_overview(self, viewer, report):
        headline, *others = viewer.texts("verdict_panel")
        self.assertEqual(headline.tooltip, report["verdict"])
        text = "\n".join(each.text for each in others)
        left_out = report["split_ns"].pop("timing") if report["trust"]["distorted"] else 0
        run_ns = report["wall_ns"] - left_out
        extent = re.search(r"A run of (.*?), (.*) command", text).groups()
        self.assertShown(extent, [run_ns, report["commands"]])
        estimated = report["trust"]["not_sampled_commands"]
        self.assertEqual(f"{estimated:,} are estimated" in text, estimated > 0, text)
        parts = sorted((ns for ns in report["split_ns"].values() if ns > run_ns / 50), reverse=True)
        text = viewer.read_until("figures", "Time")
        self.assertShown(re.findall(r"^(.*s)\n.*%$", text, re.M), parts)

    def check_findings(self, viewer, report):
        ranked = sorted(report["findings"] + report["leads"], key=lambda cause: cause["number"])
        rules = [cause["rule"] for cause in ranked]
        texts = [each.tooltip for each in viewer.texts("findings")]
        self.assertEqual([text for text in texts if text in rules], rules)

    def check_idleness(self, viewer, report):
        for queue in report["queues"]:
            title = re.compile(rf"Queue {queue['id']}\b")
            while not (names := [t.text for t in viewer.texts("view") if title.match(t.text)]):
                shown = viewer.texts("view")
                viewer.keys("Page_Down")
                wait_for("the next rows", lambda: viewer.texts("view") != shown)
            facts = viewer.point_until("view", names[0], "hover", title.match)["hover"]
            self.assertEqual("Busy: ~" in facts, queue["estimated"] > 0, facts)
            idle = [ns for ns in queue["idle_by_cause_ns"].values() if ns > 0]
            self.assertShown(
                re.findall(r"(?:Commands|Busy|Idle): ([^:;]*)", facts),
                [queue["commands"], queue["busy_ns"], *idle],
            )

    def read_table(self, viewer, first_title):
        """The rows, by the titles of their columns. The name of the chooser comes last."""
        viewer.find("statistics", first_title)
        texts = [each.text for each in viewer.texts("statistics")][:-1]
        width = texts.index("Bandwidth" if "Bandwidth" in texts else "Most") + 1
        titles, *rows = (texts[at : at + width] for at in range(0, len(texts), width))
        return [dict(zip(titles, row)) for row in rows]

    def check_statistics(self, viewer, report):
        def place(site):
            return f"{os.path.basename(site['file'])}:{site['line']}"

        tables = (
            ("Kernel", report["kernels"], lambda group: {"Kernel": group["name"]}),
            ("Transfer", report["transfers"], lambda group: {}),
            ("Call", report["call_sites"], lambda s: {"Call": s["function"], "Place": place(s)}),
        )
        for position, (title, groups, name_of) in enumerate(tables):
            viewer.keys("alt+2")
            if position > 0:
                viewer.keys("space")
                viewer.find("statistics", "Call sites")
                viewer.keys("Home", *["Down"] * position, "Return")
            rows = self.read_table(viewer, title)
            self.assertEqual(len(rows), len(groups), rows)
            for group in groups:
                fitting = [
                    row
                    for row in rows
                    if name_of(group).items() <= row.items()
                    and all(shows(row[t], group[key]) for t, key in COLUMNS.items() if t in row)
                ]
                self.assertTrue(fitting, (group, rows))
                marked = {title for title, text in fitting[0].items() if text.startswith("~")}
                totals = {"Total", "Bandwidth"} & fitting[0].keys()
                self.assertEqual(marked, totals if group.get("estimated") else set())
                rows.remove(fitting[0])

    def check_gap_and_step(self, viewer, report):
        for row in viewer.texts("figures"):
            if row.text == "largest gap":
                self.assertEqual(row.tooltip, report["largest_gap"]["text"])
        for loop in (loop for loop in report["loops"] if loop["is_main"]):
            viewer.keys("x")
            title = f"Step {loop['slowest_step']} of {loop['steps']}"
            viewer.wait("selection", lambda text, title=title: text.startswith(title))

    def check_trace(self, desktop, trace):
        report = json.loads(harness.clgantt("report", "--json", trace).stdout)
        viewer = Viewer(desktop, harness.CLGANTT, "view", trace)
        viewer.wait("page", "trace")
        with self.subTest(trace.name):
            self.check_overview(viewer, report)
            self.check_findings(viewer, report)
            self.check_idleness(viewer, report)
            self.check_statistics(viewer, report)
            self.check_gap_and_step(viewer, report)
        self.assertEqual(viewer.quit(), 0, viewer.output())

    def test_examples(self):
        desktop = self.enter(Desktop())
        for name in EXAMPLES:
            for variant in "slow", "fixed":
                program = harness.BUILD / f"example-{name}", variant, "--scale", 0.05
                self.check_trace(desktop, self.record(*program, name=f"{name}-{variant}.db"))

    def test_a_sampled_trace(self):
        program = traces.build(self.folder, "subject")
        trace = self.record(program, "loop", flags=["--sampled"])
        self.assertTrue(harness.value(trace, "SELECT sampled FROM trace_info"))
        self.check_trace(self.enter(Desktop()), trace)
