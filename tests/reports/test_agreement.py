"""The report, its JSON, SQL, export and check give one answer, on every example and kept trace.
The answer keeps the invariants of tests/analysis/invariants.c."""

import json

import subjects
from harness import BUILD, SOURCE, TestCase, clgantt, needs, query, run

EXAMPLES = "take-turns", "wait-in-loop", "eight-queues", "concurrent-kernels", "host-thread"
SPLIT = "earlier_work_ns", "own_transfer_ns", "wake_up_ns"
CLAIM = "id", "number", "rule", "line", "count", "advice", "condition"
TRAFFIC = "line", "count", "bytes", "up_bytes", "down_bytes", "mapped_bytes"
FIGURES = "count", "total_ns", "median_ns", "p95_ns", "max_ns"
OF_COMMANDS = *FIGURES, "estimated"
ACTIVITY = "commands", "estimated", "busy_ns", "idle_ns", "overlapped_ns"
LOOP = "id", "parent_id", "is_main", "line", "steps", "slow_steps", "total_ns", "median_ns"


def rows(trace, view, columns):
    return query(trace, f"SELECT {', '.join(columns)} FROM {view}")


def members(objects, keys):
    return [tuple(each[key] for key in keys) for each in objects]


def has_one_context(trace):
    return len(rows(trace, "memory_use", ["DISTINCT context_id"])) == 1


def can_limit_idle_time(report):
    trust = report["trust"]
    timed = trust["timed_commands"] + trust["not_sampled_commands"] == report["commands"]
    return timed and not report["flaw"] and 0.001 < report["idle_share"] < 0.999


class Agreement(TestCase):
    def check_causes(self, trace, report, text):
        causes = sorted(report["findings"] + report["leads"], key=lambda cause: cause["number"])
        self.assertEqual([cause["number"] for cause in causes], list(range(1, len(causes) + 1)))
        for cause in causes:
            claim = f"costs {cause['cost']}" if "cost" in cause else "(saves|may save) "
            self.assertRegex(text, rf" {cause['number']}\. [^[]+: {claim}[^[]*\[{cause['rule']}]")
            self.assertIn(f"{'Try' if 'cost' in cause else 'Fix'}: {cause['advice']}", text)
            self.assertIn((cause["condition"] or "")[1:], text)
        for rule in {cause["rule"] for cause in causes}:
            own = [cause for cause in causes if cause["rule"] == rule]
            total = sum(cause.get("saving_ns", cause.get("cost_ns")) for cause in own)
            clgantt("check", trace, f"{rule}={max(total - 1, 0)}ns", status=1)
            kept = clgantt("check", trace, f"{rule}={total + 1}ns", status=None)
            self.assertRegex(kept.stdout, "^(ok|UNKNOWN)")
        for fault in report["minor_faults"]:
            self.assertRegex(
                text, rf"Under the threshold .*{fault['rule']} \S+ {fault['count']:,} "
            )

    def check_gaps_and_steps(self, trace, report, text):
        events = json.loads(clgantt("export", trace, "-o", "-").stdout)["traceEvents"]

        def exported(category, *keys):
            return sorted(
                (round(e["ts"] * 1000), round(e["dur"] * 1000), e["name"])
                + tuple(e["args"].get(key) or "" for key in keys)
                for e in events
                if e.get("cat") == category
            )

        gaps = rows(trace, "gaps", ["begin_ns, duration_ns, cause, ifnull(detail, ''), call_id"])
        self.assertEqual(exported("gap", "detail", "call_id"), sorted(gaps))
        if largest := report["largest_gap"]:
            self.assertIn(largest["text"], text)
            middle = largest["begin_ns"] + largest["duration_ns"] // 2
            if len(report["queues"]) == 1:
                [cause] = [cause for begin, ns, cause, *_ in gaps if begin <= middle < begin + ns]
                self.assertEqual(largest["cause"], cause)

        steps = exported("step", "number")
        self.assertEqual(
            [(begin, ns, number) for begin, ns, _, number in steps],
            sorted(rows(trace, "steps", ["begin_ns, duration_ns, number"])),
        )
        self.assertEqual(
            [name for _, _, name, _ in steps].count("slow step"),
            sum(loop["slow_steps"] for loop in report["loops"]),
        )
        for loop in report["loops"]:
            self.assertIn(f"oop: {loop['steps']:,} steps of", text)

    def check_trace(self, trace):
        run(BUILD / "check-invariants", trace)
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
            ("findings", report["findings"], (*CLAIM, "saving_ns", "alone_ns")),
            ("leads", report["leads"], (*CLAIM, "cost_ns", "cost")),
            ("failed_calls", report["failed_calls"], ("line", "result_name", "count", "build_log")),
            ("buffer_traffic", report["buffers"], TRAFFIC),
            ("kernels_by_name", report["kernels_by_name"], ("name", *OF_COMMANDS)),
            ("top_kernels", report["kernels"], ("global_size", "local_size", *OF_COMMANDS)),
            ("transfer_bandwidth", report["transfers"], ("type", "direction", *OF_COMMANDS)),
            ("calls_by_site", calls, ("function", "line", *FIGURES)),
            ("waits_by_site", [call for call in calls if call["blocking"]], ("line", *SPLIT)),
            ("queue_utilisation", report["queues"], ACTIVITY),
            ("device_utilisation", report["devices"], ACTIVITY),
            ("loops", report["loops"], LOOP),
        ]:
            self.assertEqual(rows(trace, view, keys), members(objects, keys), view)

        self.check_causes(trace, report, text)
        self.check_gaps_and_steps(trace, report, text)
        flaw, peak = report["flaw"], report["peak_memory_bytes"]
        self.assertEqual(rows(trace, "trace_info", ["flaw, peak_memory_bytes"]), [(flaw, peak)])
        if has_one_context(trace):
            self.assertEqual(rows(trace, "memory_use", ["max(bytes)"]), [(peak,)])
        for kernel in report["kernels_by_name"]:
            sizes = [k for k in report["kernels"] if (k["name"] or k["type"]) == kernel["name"]]
            self.assertEqual(kernel["count"], sum(size["count"] for size in sizes))

        rates = rows(trace, "transfer_bandwidth", ["gb_per_s"])
        for (rate,), transfer in zip(rates, report["transfers"]):
            self.assertEqual(rate is None, transfer["bytes_per_s"] is None)
            self.assertAlmostEqual(rate or 0, (transfer["bytes_per_s"] or 0) / 1e9, places=3)
        for queue, cause, total_ns in rows(trace, "gaps_by_cause", ["queue_id, cause, total_ns"]):
            self.assertEqual(report["queues"][queue - 1]["idle_by_cause_ns"][cause], total_ns)

        estimated = report["trust"]["not_sampled_commands"]
        self.assertEqual(rows(trace, "trace_info", ["not_sampled_commands"]), [(estimated,)])
        if can_limit_idle_time(report):
            clgantt("check", trace, f"idle={100 * idle_share + 0.1:.2f}%", status=0)
            clgantt("check", trace, f"idle={100 * idle_share - 0.1:.2f}%", status=1)
        return report

    def test_examples(self):
        for name in EXAMPLES:
            for variant in "slow", "fixed":
                with self.subTest(name=name, variant=variant):
                    self.check_trace(subjects.example(name, variant, 0.05))

    def test_sampled_examples(self):
        for name in EXAMPLES:
            for variant in "slow", "fixed":
                with self.subTest(name=name, variant=variant):
                    program = BUILD / f"example-{name}", variant, "--scale", 0.05
                    self.check_trace(subjects.record(*program, flags=("--sampled",)))

    def test_traces_from_a_gpu(self):
        traces = sorted((SOURCE / "tests/analysis/gpu").glob("*.db"))
        self.assertTrue(traces)
        for kept in traces:
            with self.subTest(kept.name):
                clgantt("merge", "-o", self.folder / kept.name, kept)
                self.check_trace(self.folder / kept.name)

    def test_sampled_traces(self):
        transfers = subjects.record(
            subjects.build("reads/subject.c", subjects.READS), "loop", flags=("--sampled",)
        )
        for trace, groups in (subjects.sampled_trace(), "kernels"), (transfers, "transfers"):
            with self.subTest(groups):
                report = self.check_trace(trace)
                self.assertTrue(any(group["estimated"] for group in report[groups]))

    def test_a_finding_beside_a_lead(self):
        report = self.check_trace(subjects.leaky_trace())
        self.assertTrue(report["findings"] and report["leads"])

    def test_the_checks_of_idle_time_and_memory_are_reached(self):
        trace = subjects.example("wait-in-loop", "slow", 0.05)
        self.assertTrue(can_limit_idle_time(self.check_trace(trace)))
        self.assertTrue(has_one_context(trace))

    def test_runs_that_went_wrong(self):
        for mode in "build", "enqueue", "command":
            with self.subTest(mode):
                self.assertTrue(self.check_trace(subjects.mishap_trace(mode))["failed_calls"])

    def test_no_split_without_device_times(self):
        report = self.check_trace(subjects.host_only_trace())
        self.assertEqual(set(members(report["call_sites"], SPLIT)), {(None, None, None)})

    @needs("svm")
    def test_a_map_has_no_bandwidth(self):
        report = self.check_trace(self.record(BUILD / "recorder-client", "every_command"))
        rates = dict(members(report["transfers"], ("type", "bytes_per_s")))
        self.assertIsNone(rates["CL_COMMAND_MAP_BUFFER"])
        self.assertGreater(rates["CL_COMMAND_READ_BUFFER"], 0)
