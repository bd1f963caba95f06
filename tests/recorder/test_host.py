"""What the host was doing: samples, loops, ranges and windows of time, on real programs."""

import json
import os
import shutil

from harness import BUILD, CLGANTT, RECORDER, SOURCE, clgantt, needs, query, run, value
from recording import PYTHONS, TestCase, line_of

SUBJECT = BUILD / "host-subject"
TOP_CODE = "SELECT function, line, state FROM idle_by_code LIMIT 1"
TOP_DETAIL = """SELECT detail FROM gaps WHERE cause = 'host-computing'
    GROUP BY 1 ORDER BY sum(duration_ns) DESC LIMIT 1"""
HOST_BOUND = "SELECT line, message FROM leads WHERE rule = 'host-bound' ORDER BY cost_ns DESC"
BUSY = ("running", "runnable")

SCRIPT = """import threading, time, numpy, pyopencl as cl, pyopencl.array
queue = cl.CommandQueue(cl.create_some_context(interactive=False))
def prepare():
    return sum(range(3_000_000))
def rest():
    time.sleep(0.03)
def work():
    for _ in range(12):
        prepare()
        rest()
        cl.array.to_device(queue, numpy.ones(4))
thread = threading.Thread(target=work)
thread.start()
thread.join()
"""


def line(marker):
    return line_of("host-subject.c", f"/* {marker} */")


def report(trace, *options):
    return json.loads(clgantt("report", "--json", trace, *options).stdout)


class HostCase(TestCase):
    def study(self, how, **options):
        run(SUBJECT, "twins" if how == "twins" else "nest")  # fills the driver's cache
        return self.record(SUBJECT, how, **options)

    def assertBlamesCrunch(self, trace):
        """Needs perf events; a note would say what the system denied."""
        self.assertEqual(query(trace, "SELECT text FROM notes WHERE topic = 'host-samples'"), [])
        [(function, at, state)] = query(trace, TOP_CODE)
        self.assertEqual((function, at), ("crunch", line("the crunching")))
        self.assertIn(state, BUSY)
        self.assertEqual(query(trace, HOST_BOUND)[0][0], at)

    def assertNamesNeighbours(self, trace):
        [(function, state)] = query(trace, "SELECT function, state FROM idle_by_code LIMIT 1")
        self.assertIsNone(function)
        self.assertIn(state, BUSY)
        self.assertTrue(query(trace, HOST_BOUND))


class States(HostCase):
    def test_computing(self):
        run(SUBJECT, "nest")
        for _, trace in self.both_ways(SUBJECT, "compute"):
            self.assertBlamesCrunch(trace)
            self.assertIn(value(trace, TOP_DETAIL), BUSY)

    def test_a_program_that_paces_itself_is_told_so(self):
        trace = self.study("sleep")
        self.assertEqual(query(trace, TOP_CODE), [("pause_between", line("the sleep"), "sleeping")])
        self.assertEqual(value(trace, TOP_DETAIL), "sleeping")
        self.assertEqual(query(trace, HOST_BOUND), [])
        self.assertEqual(query(trace, "SELECT rule FROM findings"), [])
        self.assertIn("paces itself", report(trace)["verdict"])
        text = clgantt("report", "--all", trace).stdout
        self.assertIn("the host was sleeping", " ".join(text.split()))

    def test_input_and_builds(self):
        self.assertEqual(value(self.study("io"), TOP_DETAIL), "io")
        self.assertEqual(value(self.study("build", name="b.db"), TOP_DETAIL), "building")

    def test_a_starved_thread_leads_to_the_busy_one(self):
        trace = self.study("starve")
        self.assertBlamesCrunch(trace)
        self.assertIn("That is thread", query(trace, HOST_BOUND)[0][1])

    def test_exported_functions_come_before_those_that_they_call(self):
        clgantt("export", self.study("nest"), "-o", self.folder / "out.json")
        events = json.loads((self.folder / "out.json").read_text())["traceEvents"]
        functions = [event for event in events if event.get("cat") == "function"]
        self.assertIn("round_trip", [event["name"] for event in functions])
        self.assertEqual(functions, sorted(functions, key=lambda e: (e["ts"], -e["dur"])))

    def test_a_window_that_ends_in_a_gap_names_its_code(self):
        trace = self.study("sleep")
        sql = "SELECT start_ns FROM commands ORDER BY id LIMIT 1 OFFSET 5"
        begin = value(trace, sql)
        part = report(trace, f"--from={begin}ns", f"--to={begin + 25_000_000}ns")
        self.assertEqual(part["idle_by_code"][0]["line"], line("the sleep"))

    def test_samples_can_be_turned_off(self):
        trace = self.study("compute", flags=["--no-host-samples"])
        self.assertEqual(value(trace, "SELECT count(*) FROM host_samples"), 0)
        sql = "SELECT state, after_line FROM idle_by_code LIMIT 1"
        self.assertEqual(query(trace, sql), [(None, line("the wait"))])


class OrdinaryUser(HostCase):
    def record_as_user(self, *wrapper):
        self.folder.chmod(0o777)
        tool, _, subject = [shutil.copy(path, self.folder) for path in (CLGANTT, RECORDER, SUBJECT)]
        user = {"user": 65534, "group": 65534, "extra_groups": []} if os.getuid() == 0 else {}
        env = {"POCL_CACHE_DIR": self.folder / "cache", "HOME": self.folder}
        trace = self.folder / "run.db"
        run(subject, "nest", env=env, **user)
        wrapper = (subject, *wrapper) if wrapper else ()
        result = run(*wrapper, tool, "record", "-o", trace, subject, "compute", env=env, **user)
        return trace, result.stderr.count("sysctl kernel.perf_event_paranoid")

    def test_with_perf_events(self):
        trace, n_hints = self.record_as_user()
        self.assertBlamesCrunch(trace)
        self.assertEqual(n_hints, 0)

    def test_without_perf_events(self):
        trace, n_hints = self.record_as_user("without-perf")
        self.assertEqual(n_hints, 1)
        self.assertNamesNeighbours(trace)
        self.assertIn(
            f"between clFinish at host-subject.c:{line('the wait')} and",
            query(trace, HOST_BOUND)[0][1],
        )


class Python(TestCase):
    def test_offsets_agree_with_the_headers(self):
        for python in PYTHONS:
            with self.subTest(python):
                ask = "import sysconfig; print(sysconfig.get_path('include'))"
                headers = run(python, "-c", ask).stdout.strip()
                sources = "tests/recorder/python-offsets.c", "libtrace/spool/python-layout.c"
                run("gcc", "-I.", "-I", headers, *sources, "-o", self.folder / "check", cwd=SOURCE)
                run(self.folder / "check")

    def test_lines_of_a_thread(self):
        script = self.folder / "\u00e9\u4e2d.py"
        script.write_text(SCRIPT)
        for python in PYTHONS:
            with self.subTest(python):
                env = {"OCL_ICD_VENDORS": "/etc/OpenCL/vendors/pocl.icd"}
                trace = self.record(python, script, flags=["-f"], env=env)
                rows = query(trace, "SELECT function, file, line, state FROM idle_by_code")
                self.assertIn(("prepare", str(script), 4, "running"), rows)
                self.assertIn(("rest", str(script), 6, "sleeping"), rows)
                self.assertEqual(query(trace, "SELECT DISTINCT line FROM commands"), [(11,)])


class Phases(HostCase):
    def test_nested_loops_and_the_call_tree(self):
        trace = self.study("nest")
        loops = "SELECT id, parent_id, line, steps, is_main FROM loops"
        self.assertEqual(
            query(trace, loops),
            [(1, None, line("the outer loop"), 6, 1), (2, 1, line("the inner loop"), 30, 0)],
        )
        self.assertGreater(value(trace, "SELECT median_ns FROM loops WHERE id = 2"), 5e6)
        self.assertEqual(value(trace, "SELECT count(*) FROM steps"), 36)
        sql = "SELECT wall_ns, device_ns, idle_ns FROM call_tree WHERE function = 'nest'"
        [(wall, device, idle)] = query(trace, sql)
        self.assertEqual(device, value(trace, "SELECT sum(duration_ns) FROM commands"))
        self.assertTrue(100e6 < idle < wall)
        nested = """SELECT DISTINCT n.depth = p.depth + 1 AND n.wall_ns <= p.wall_ns
            FROM call_tree n JOIN call_tree p ON p.id = n.parent_id"""
        self.assertEqual(query(trace, nested), [(1,)])
        warm_up = value(trace, "SELECT warm_up_steps FROM loops WHERE is_main")
        self.assertIn(warm_up, (1, 2, 3))  # Noise may slow the steps after the first.
        self.assertEqual(report(trace, "--range", "steady")["commands"], (6 - warm_up) * 6)

    def test_a_wrapper_of_all_launches_is_passed_over(self):
        sql = "SELECT line FROM commands WHERE name = 'c'"
        self.assertEqual(value(self.study("nest"), sql), line("the last launch"))

    def test_kernels_of_one_name_from_two_programs(self):
        trace = self.study("twins")
        sql = "SELECT name, variant FROM kernels_by_name ORDER BY 1, 2"
        self.assertEqual(query(trace, sql), [("a", 1), ("a", 2), ("b", None)])
        self.assertIn("a #2", clgantt("report", "--all", trace).stdout)

    def test_a_burst_in_a_long_run(self):
        trace = self.study("stutter")
        whole = report(trace)
        found = [f for f in whole["findings"] + whole["leads"] if f["burst_begin_ns"]]
        self.assertTrue(found, whole["verdict"])
        begin, end = found[0]["burst_begin_ns"], found[0]["burst_end_ns"]
        hiccup = "SELECT min(begin_ns), max(end_ns) FROM calls WHERE line = ?"
        [(first, last)] = query(trace, hiccup, line("the hiccup"))
        self.assertTrue(first - 1e8 < begin < end < last + 1e8)
        [main] = [loop for loop in whole["loops"] if loop["is_main"]]
        self.assertEqual((main["steps"], main["slowest_step"]), (150, 101))
        self.assertIn(main["slow_excess"]["items"][0]["function"], ("hiccup", "launch"))

        part = report(trace, "--from", f"{first}ns", "--to", f"{last}ns")
        self.assertEqual((part["from_ns"], part["to_ns"]), (first, last))
        call = (part["findings"] + part["leads"])[0]["typical_call_id"]
        at = value(trace, "SELECT begin_ns FROM calls WHERE id = ?", call)
        self.assertTrue(first - 1e6 < at < last, (first, at, last))
        clgantt("check", trace, "wait-in-loop=0", "--to", "2s")


class Ranges(HostCase):
    def test_all_kinds_reach_sql_and_commands_belong_to_them(self):
        for _, trace in self.both_ways(SUBJECT, "ranges"):
            sql = (
                "SELECT name, domain, kind, depth, count(*) FROM ranges GROUP BY 1 ORDER BY min(id)"
            )
            self.assertEqual(
                query(trace, sql),
                [
                    ("set-up", None, "pushed", 0, 1),
                    ("all \u00b5", None, "started", 0, 1),
                    ("step", "solver", "pushed", 0, 4),
                    ("between", None, "mark", 0, 4),
                    ("left open", None, "pushed", 0, 1),
                ],
            )
            sql = """SELECT c.name, count(*) FROM command_ranges JOIN ranges r ON r.id = range_id
                JOIN commands c ON c.id = command_id WHERE r.name = 'step' GROUP BY 1"""
            self.assertEqual(query(trace, sql), [("a", 8)])
            sql = "SELECT commands FROM ranges_by_name WHERE name GLOB 'all*'"
            self.assertEqual(value(trace, sql), 12)

    @needs("layers", "viewer")
    def test_a_range_restricts_every_command(self):
        trace = self.study("ranges", flags=["--layer-only"])
        for name, count in ("step", 8), ("solver:step", 8), ("step#2", 2):
            kernels = report(trace, "--range", name)["kernels"]
            self.assertEqual([(k["name"], k["count"]) for k in kernels], [("a", count)])
        clgantt("check", trace, "kernel:b=1h", "--range", "step", status=2)
        changes = json.loads(clgantt("diff", "--json", trace, trace, "--range", "step").stdout)
        self.assertEqual(len(changes["kernels"]), 1)
        events = json.loads(clgantt("export", trace, "-o", "-", "--range", "step").stdout)
        starts = [round(e["ts"] * 1000) for e in events["traceEvents"] if e["cat"] == "kernel"]
        sql = "SELECT start_ns FROM commands WHERE name = 'a' ORDER BY id"
        self.assertEqual([(start,) for start in starts], query(trace, sql))
        self.assertIn("solver:step", {event["name"] for event in events["traceEvents"]})
        clgantt("render", trace, "-o", self.folder / "part.png", "--range", "step")
        self.assertRefused(clgantt("report", trace, "--range", "x", status=2), "solver:step")
        self.assertRefused(clgantt("report", trace, "--from", "1h", status=2), "before the end")
