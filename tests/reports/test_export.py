"""clgantt export, read by the rules of the Trace Event Format as Perfetto applies them."""

import collections
import decimal
import json
import resource
import shutil
import signal

import harness
import subjects
from harness import clgantt, query, value
from subjects import ODD_TEXT, build, loop_trace, record


def nanoseconds(microseconds):
    return int(microseconds * 1000)


class Imported:
    """Fails on whatever an importer would drop, misplace or leave unnamed."""

    def __init__(self, text):
        events = json.loads(text, parse_float=decimal.Decimal)["traceEvents"]
        self.process_names, self.track_names = {}, {}
        self.slices, self.free_slices, self.counters, self.flows = [], [], [], []
        self.stacks = collections.defaultdict(list)
        self.begun = {}
        # At one moment, slices come first, longest first; the rest keep the order of the file.
        for event in sorted(events, key=lambda e: (e["ph"] != "M", e["ts"], -e.get("dur", -1))):
            assert event["name"] and event["ts"] >= 0 and event["pid"] > 0, event
            getattr(self, "read_" + event["ph"])(event)
        assert not self.begun, self.begun

    def read_M(self, event):
        if event["name"] == "process_name":
            self.process_names[event["pid"]] = event["args"]["name"]
        elif event["name"] == "thread_name":
            assert event["tid"] not in self.track_names, event
            self.track_names[event["tid"]] = event["args"]["name"]

    def read_X(self, event):
        assert event["dur"] >= 0 and event["pid"] in self.process_names, event
        event["track"] = self.track_names[event["tid"]]
        event["end"] = event["ts"] + event["dur"]
        stack = self.stacks[event["tid"]]
        while stack and stack[-1]["end"] <= event["ts"]:
            stack.pop()
        assert not stack or event["end"] <= stack[-1]["end"], (event, stack)
        stack.append(event)
        self.slices.append(event)

    def enclosing_slice(self, event):
        top = self.stacks[event["tid"]][-1]
        assert top["ts"] <= event["ts"] <= top["end"], (event, top)
        return top

    def begin(self, event, content):
        key = event["cat"], event["name"], event["id"]
        assert key not in self.begun, event
        self.begun[key] = content

    def end(self, event):
        return self.begun.pop((event["cat"], event["name"], event["id"]))

    def read_s(self, event):
        self.begin(event, self.enclosing_slice(event))

    def read_f(self, event):
        source, target = self.end(event), self.enclosing_slice(event)
        assert event["bp"] == "e" and source["ts"] <= target["ts"], event
        self.flows.append((event["name"], source, target))

    def read_b(self, event):
        self.begin(event, event)

    def read_e(self, event):
        self.free_slices.append(self.end(event))

    def read_C(self, event):
        assert event["args"] and all(isinstance(n, int) for n in event["args"].values()), event
        self.counters.append(event)

    def spans(self, key, *categories):
        return [
            (key(s), nanoseconds(s["ts"]), nanoseconds(s["end"]))
            for s in self.slices
            if s["cat"] in categories
        ]

    def arrows(self, name):
        return [(a["args"]["id"], b["args"].get("id")) for n, a, b in self.flows if n == name]


def imported(trace):
    return Imported(clgantt("export", trace, "-o", "-").stdout)


def slice_id(event):
    return event["args"]["id"]


class Content(harness.TestCase):
    def test_every_call_command_and_gap_is_there_to_the_nanosecond(self):
        trace = subjects.example("wait-in-loop", "slow", 0.05)
        result = imported(trace)
        self.assertEqual(
            sorted(result.spans(slice_id, "call", "wait")),
            query(trace, "SELECT id, begin_ns, end_ns FROM calls ORDER BY id"),
        )
        self.assertEqual(
            sorted(result.spans(slice_id, "kernel", "transfer", "command")),
            query(trace, "SELECT id, start_ns, end_ns FROM commands ORDER BY id"),
        )
        self.assertCountEqual(
            result.spans(lambda s: s["name"], "gap"),
            query(trace, "SELECT cause, begin_ns, end_ns FROM gaps"),
        )
        self.assertCountEqual(
            result.arrows("enqueue"), query(trace, "SELECT call_id, id FROM commands")
        )
        self.assertEqual(
            len(result.arrows("wait")), value(trace, "SELECT sum(blocking) FROM calls")
        )
        self.assertTrue(result.counters)
        self.assertLessEqual({"call", "wait", "kernel", "gap"}, {s["cat"] for s in result.slices})

    def test_findings_and_leads_carry_their_words_and_mark_each_instance(self):
        trace = subjects.leaky_trace()
        found = imported(trace).free_slices
        instances = sum(s["cat"] == "instance" for s in found)
        self.assertLessEqual({"finding", "lead", "instance"}, {s["cat"] for s in found})
        for kind in "finding", "lead":
            self.assertCountEqual(
                [(s["args"]["rule"], s["args"]["advice"]) for s in found if s["cat"] == kind],
                query(trace, f"SELECT rule, advice FROM {kind}s"),
            )
            instances -= value(trace, f"SELECT sum(count) FROM {kind}s")
        self.assertEqual(instances, 0)

    def test_overlapping_commands_get_lanes_and_keep_their_dependencies(self):
        trace = record(build(), "chains", 3000000, POCL_MAX_PTHREAD_COUNT=3)
        result = imported(trace)
        self.assertGreater(len({s["track"] for s in result.slices if s["cat"] == "kernel"}), 1)
        dependencies = query(trace, "SELECT depends_on_id, command_id FROM dependencies")
        self.assertEqual(len(dependencies), 21)
        self.assertCountEqual(result.arrows("dependency"), dependencies)

    def test_unfinished_and_untimed_traces(self):
        [stuck] = [
            s for s in imported(subjects.hung_trace()).slices if "never_returned" in s["args"]
        ]
        self.assertEqual(stuck["name"], "clFinish")
        slices = imported(subjects.host_only_trace()).slices
        self.assertEqual(
            {s["cat"] for s in slices} - {"state", "step", "function"}, {"call", "wait"}
        )

    def test_odd_text_arrives_unchanged(self):
        result = imported(subjects.odd_trace())
        self.assertIn("größe", {s["name"] for s in result.slices})
        self.assertTrue(any(name.startswith(ODD_TEXT) for name in result.track_names.values()))
        self.assertTrue(any(s["args"].get("at", "").startswith(ODD_TEXT) for s in result.slices))


class Output(harness.TestCase):
    def test_a_trace_is_never_overwritten(self):
        trace = shutil.copy(loop_trace(), self.folder / "run.db")
        (self.folder / "link.json").symlink_to(trace)
        for source, output in (
            (trace, trace),
            (loop_trace(), trace),
            (trace, self.folder / "link.json"),
        ):
            self.assertRefused(
                clgantt("export", source, "-o", output, status=2), "never overwrites"
            )
        self.assertEqual(trace.read_bytes(), loop_trace().read_bytes())

    def test_an_earlier_export_is_replaced_only_by_a_whole_one(self):
        def limit_file_size():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (10000, 10000))

        output = self.folder / "größe und form.json"
        output.write_text("earlier")
        self.assertRefused(clgantt("export", __file__, "-o", output, status=2), "test_export.py")
        result = clgantt("export", loop_trace(), "-o", output, status=2, preexec_fn=limit_file_size)
        self.assertRefused(result, "cannot write", "File too large")
        self.assertEqual(output.read_text(), "earlier")
        clgantt("export", loop_trace(), "-o", output)
        self.assertTrue(Imported(output.read_text(encoding="utf-8")).slices)
        self.assertEqual(list(self.folder.iterdir()), [output])

    def test_a_missing_or_unwritable_output_is_refused(self):
        self.assertRefused(clgantt("export", loop_trace(), status=2), "-o")
        for output in self.folder / "no" / "out.json", self.folder:
            self.assertRefused(clgantt("export", loop_trace(), "-o", output, status=2), output)
