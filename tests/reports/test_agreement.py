"""The report, its JSON, SQL and check give one answer, on every example and kept trace."""

import json

import subjects
from harness import BUILD, SOURCE, TestCase, clgantt, query

EXAMPLES = "take-turns", "wait-in-loop", "eight-queues", "concurrent-kernels", "host-thread"
SPLIT = "earlier_work_ns", "own_transfer_ns", "wake_up_ns"
FIGURES = "count", "total_ns", "median_ns", "p95_ns", "max_ns"


def rows(trace, view, columns):
    return query(trace, f"SELECT {', '.join(columns)} FROM {view}")


def members(objects, keys):
    return [tuple(each[key] for key in keys) for each in objects]


class Agreement(TestCase):
    def check_trace(self, trace):
        report = json.loads(clgantt("report", "--json", trace).stdout)
        text = " ".join(clgantt("report", "--all", trace).stdout.split())

        [(verdict, idle_share, wall_ns)] = rows(
            trace, "trace_info", ["verdict, idle_share, wall_ns"]
        )
        self.assertEqual((verdict, wall_ns), (report["verdict"], report["wall_ns"]))
        self.assertIn(verdict, text)
        self.assertAlmostEqual(idle_share, report["idle_share"])
        self.assertEqual(dict(rows(trace, "time_split", ["part, duration_ns"])), report["split_ns"])

        calls = report["call_sites"]
        for view, objects, keys in [
            ("findings", report["findings"], ("rule", "line", "count", "saving_ns", "advice")),
            ("top_kernels", report["kernels"], ("global_size", "local_size", *FIGURES)),
            ("transfer_bandwidth", report["transfers"], ("type", *FIGURES)),
            ("calls_by_site", calls, ("function", "line", *FIGURES)),
            ("waits_by_site", [call for call in calls if call["blocking"]], ("line", *SPLIT)),
            ("queue_utilisation", report["queues"], ("commands", "busy_ns", "idle_ns")),
            ("device_utilisation", report["devices"], ("busy_ns", "idle_ns", "overlapped_ns")),
        ]:
            self.assertEqual(rows(trace, view, keys), members(objects, keys), view)

        rates = rows(trace, "transfer_bandwidth", ["gb_per_s"])
        for (rate,), transfer in zip(rates, report["transfers"]):
            self.assertEqual(rate is None, transfer["bytes_per_s"] is None)
            self.assertAlmostEqual(rate or 0, (transfer["bytes_per_s"] or 0) / 1e9, places=3)
        for queue, cause, total_ns in rows(trace, "gaps_by_cause", ["queue_id, cause, total_ns"]):
            self.assertEqual(report["queues"][queue - 1]["idle_by_cause_ns"][cause], total_ns)

        if report["trust"]["timed_commands"] == report["commands"] and 0.01 < idle_share < 0.99:
            clgantt("check", trace, f"idle={100 * idle_share + 0.1:.2f}%", status=0)
            clgantt("check", trace, f"idle={100 * idle_share - 0.1:.2f}%", status=1)
        return report

    def test_examples(self):
        for name in EXAMPLES:
            for variant in "slow", "fixed":
                with self.subTest(name=name, variant=variant):
                    self.check_trace(subjects.example(name, variant, 0.05))

    def test_traces_from_a_gpu(self):
        for kept in sorted((SOURCE / "tests/analysis/gpu").glob("*.db")):
            with self.subTest(kept.name):
                clgantt("merge", "-o", self.folder / kept.name, kept)
                self.check_trace(self.folder / kept.name)

    def test_no_split_without_device_times(self):
        report = self.check_trace(subjects.host_only_trace())
        self.assertEqual(set(members(report["call_sites"], SPLIT)), {(None, None, None)})

    def test_a_map_has_no_bandwidth(self):
        report = self.check_trace(self.record(BUILD / "recorder-client", "every_command"))
        rates = dict(members(report["transfers"], ("type", "bytes_per_s")))
        self.assertIsNone(rates["CL_COMMAND_MAP_BUFFER"])
        self.assertGreater(rates["CL_COMMAND_READ_BUFFER"], 0)
