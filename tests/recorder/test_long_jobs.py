"""Reading a job while it runs, and recording or keeping only a part of it."""

import json
import os
import shutil
import time

from fake_icd import FakeDriver
from harness import CLGANTT, clgantt, has, query, run, value
from recording import CLIENT, TestCase, line_of, wait_until
from serving import SERVICE, Service, check_whole, runs_of_requests, size_of_spool


def report(trace, *options):
    return json.loads(clgantt("report", "--json", trace, *options).stdout)


class LongJob(TestCase):
    def setUp(self):
        super().setUp()
        self.trace = self.folder / "run.db"
        self.copy = self.folder / "copy.db"

    def service(self, *flags, **options):
        prefix = CLGANTT, "record", "-qf", "-o", self.trace, *flags, "--"
        return self.enter(Service(self.folder, *prefix, **options))

    def each_way(self, *flags, **options):
        """Under `record`, and then under a bare preload with the variables for the flags."""
        yield self.service(*flags, **options)
        self.trace = self.folder / "bare.db"
        names = [flag[2:].upper().partition("=") for flag in flags]
        env = {f"CLGANTT_{name}": text or 1 for name, _, text in names}
        env = self.preload_environment("bare.db", env)
        yield self.enter(Service(self.folder, env=env, **options))

    def snapshot(self, *options):
        clgantt("snapshot", self.trace, "-f", "-o", self.copy, *options)
        return self.copy


class Live(LongJob):
    def test_every_reader_works_and_the_final_trace_is_whole(self):
        for service in self.each_way():
            service.serve()
            served = service.served()
            check_whole(self.snapshot(), served)
            self.assertEqual(query(self.copy, "SELECT ran_on, vanished FROM processes"), [(1, 0)])
            self.assertIsNone(report(self.copy)["flaw"])
            for command in (
                ("report", self.trace),
                ("sql", self.trace, "top_kernels"),
                ("export", self.trace, "-o", self.folder / "out.json"),
                *[("render", self.trace, "-o", self.folder / "out.png")] * has("viewer"),
            ):
                self.assertRegex(clgantt(*command).stderr, r"still being recorded.* up to \d\d:")
            self.assertEqual(service.end(), "")
            self.assertSound(self.trace, complete=2 * service.served())
            self.assertEqual(value(self.trace, "SELECT ran_on FROM processes"), 0)
            first = "SELECT id, function, begin_ns - min(begin_ns) OVER () FROM calls LIMIT 300"
            self.assertEqual(query(self.copy, first), query(self.trace, first))

    def test_a_hung_job_says_what_it_waits_for(self):
        for flags in (), ("--last=100ms",):
            service = self.service(*flags, fault="hang")
            wait_until(lambda: report(self.trace)["stuck_calls"])
            [stuck] = report(self.trace)["stuck_calls"]
            self.assertEqual(stuck["line"], line_of("service.c", "/* the wait */"))
            self.assertIn("kernel answer", stuck["waited_for"])
            self.assertIn("a user event", stuck["waited_for"])
            self.assertIn("has not returned", clgantt("report", self.trace).stdout)
            self.assertIsNone(service.process.poll())
            service.kill()

    def test_the_last_part_of_any_job(self):
        service = self.service("--sampled")
        service.serve(4000)
        for has_finished in False, True:
            part = self.snapshot("--last", "100ms")
            check_whole(part, seconds=0.1, cut_from_finished=has_finished)
            self.assertGreater(runs_of_requests(self.copy)[0][0], 0)
            self.assertGreaterEqual(report(self.copy)["peak_memory_bytes"], 1 << 20)
            if not has_finished:
                service.end()
        self.assertIn("exists", clgantt("snapshot", self.trace, "-o", self.copy, status=2).stderr)


class Choosing(LongJob):
    def test_start_and_stop_any_number_of_times(self):
        for service in self.each_way("--paused"):
            self.assertIn("no OpenCL call yet", clgantt("report", self.trace, status=2).stderr)
            wanted = []
            for _ in range(3):
                clgantt("control", self.trace, "start")
                first = service.served() + 1
                service.serve()
                wanted.append((first, service.served() - 1))
                clgantt("control", self.trace, "stop")
                service.serve(1500)
            self.assertIn("already", clgantt("control", self.trace, "stop").stderr)
            self.assertEqual(service.end(), "")
            self.assertSound(self.trace)
            runs = runs_of_requests(self.trace)
            self.assertEqual(len(runs), 3)
            for (first, last), (least, most) in zip(runs, wanted):
                self.assertTrue(first <= least < most <= last)
            self.check_pauses_are_no_idle_time()

    def check_pauses_are_no_idle_time(self):
        [(count, paused)] = query(self.trace, "SELECT count(*), sum(end_ns - begin_ns) FROM pauses")
        whole = report(self.trace)
        self.assertEqual((count, paused), (2, whole["split_ns"]["not_recorded"]))
        for view, begin, end in ("gaps", "begin_ns", "end_ns"), (
            "host_samples",
            "at_ns",
            "at_ns + duration_ns",
        ):
            sql = f"""SELECT count(*) FROM (SELECT {begin} AS b, {end} AS e FROM {view})
                JOIN pauses p ON b < p.end_ns AND e > p.begin_ns"""
            self.assertEqual(value(self.trace, sql), 0, view)
        span = value(self.trace, "SELECT span_ns FROM queue_utilisation")
        self.assertLessEqual(span, whole["wall_ns"] - paused + 50e6)
        self.assertEqual([kernel["name"] for kernel in whole["kernels"]], ["answer"])
        self.assertEqual(value(self.trace, "SELECT count(*) FROM commands WHERE reach = 'any'"), 0)
        self.assertNotIn("leak", [lead["rule"] for lead in whole["leads"]])
        self.assertLess(whole["peak_memory_bytes"], (1 << 20) + 1000)
        made = value(self.trace, "SELECT count(*) FROM memory_objects")
        self.assertLess(made, whole["commands"] // 2 + 10)

    def test_a_pause_takes_no_room(self):
        service = self.service("--paused", pause_us=0)
        service.serve(3000)
        size = size_of_spool(self.trace)
        service.serve(10000)
        self.assertEqual(size_of_spool(self.trace), size)
        self.assertIn("no trace", service.end())
        self.assertEqual(list(self.folder.glob("run.db*")), [])

    def test_the_trace_is_written_when_the_duration_ends(self):
        run(SERVICE, self.folder / "warm", 0, input="")
        for service in self.each_way("--delay=1.5s", "--duration=300ms"):
            wait_until(lambda: not os.path.exists(f"{self.trace}.spool"))
            service.serve()
            check_whole(self.trace)
            [(length, before)] = query(
                self.trace, "SELECT end_ns, unrecorded_before_ns FROM processes"
            )
            self.assertEqual(length, 300e6)
            self.assertEqual(value(self.trace, "SELECT lost_calls FROM processes"), 0)
            self.assertTrue(1e9 < before <= 1.5e9)
            self.assertIn("Recorded: 300 ms, from", clgantt("report", self.trace).stdout)
            self.assertIn("not being", clgantt("control", self.trace, "start", status=2).stderr)
            self.assertEqual(service.end(), "")

    def test_a_process_that_starts_after_the_duration_is_silent(self):
        script = 'while test -d "$1.spool"; do sleep 0.05; done; "$2" run 5; exit 7'
        flags = "-o", self.trace, "--duration", "10ms"
        result = clgantt("record", *flags, "sh", "-c", script, "sh", self.trace, CLIENT, status=7)
        self.assertNotIn("unrecorded", result.stderr)

    def test_ranks_and_children_follow_one_command(self):
        script = 'sleep 1000 | "$0" "$1-$OMPI_COMM_WORLD_RANK" 100 & sleep 1000 | "$0" "$1" 100'
        mpirun = "mpirun", "--allow-run-as-root", "--oversubscribe", "-n", "2"
        record = CLGANTT, "record", "-q", "--paused", "--sampled", "-o", self.folder / "run-%r.db"
        job = self.start(*mpirun, *record, "sh", "-c", script, SERVICE, self.folder / "counter")
        self.addCleanup(job.wait)
        self.addCleanup(job.terminate)
        traces = [self.folder / f"run-{rank}.db" for rank in (0, 1)]
        wait_until(lambda: len(list(self.folder.glob("*.spool/*.spool"))) == 4)
        clgantt("control", *traces, "start")
        busy = "SELECT count(DISTINCT process_id) FROM commands"
        wait_until(
            lambda: clgantt("sql", *traces, busy, status=None).stdout.split()[4::2] == ["2"] * 2
        )
        clgantt("control", *traces, "stop")
        clgantt("merge", "-o", self.copy, *traces)
        self.assertEqual(value(self.copy, busy), 4)

    def test_only_its_user_controls_it(self):
        self.service("--paused")
        self.assertEqual(os.stat(f"{self.trace}.spool/control").st_mode & 0o022, 0)
        self.folder.chmod(0o755)
        tool = shutil.copy(CLGANTT, self.folder)
        # Only root can become another user. Anyone else gives up the right to the file.
        stranger = {"user": 65534} if os.getuid() == 0 else {}
        if not stranger:
            os.chmod(f"{self.trace}.spool/control", 0o444)
        result = run(tool, "control", self.trace, "start", status=2, **stranger)
        self.assertIn("only the user", result.stderr)

    def test_mistakes(self):
        for flags, words in [
            (["--last", "30"], "needs a unit"),
            (["--duration", "0s"], "above 0"),
            (["--paused", "--delay", "1s"], "give one"),
        ]:
            self.assertIn(words, clgantt("record", *flags, "true", status=2).stderr)
        self.assertIn("start or stop", clgantt("control", "start", self.trace, status=2).stderr)
        result = run(
            CLIENT, "run", 5, env=self.preload_environment("run.db", {"CLGANTT_LAST": "soon"})
        )
        self.assertEqual((result.stdout, result.stderr.count("CLGANTT_LAST")), ("done\n", 1))

    def test_a_variable_is_read_as_its_option_is(self):
        for text, problem in [
            ("1,500ms", "is ambiguous"),
            ("5 s later", "unknown unit"),
            ("0s", "above 0"),
            ("1e999s", "too large"),
            ("6e4\u00a0MSEC", None),
            ("1,5 mins", None),
        ]:
            self.trace.unlink(missing_ok=True)
            option = clgantt("record", "-qo", self.copy, "--duration", text, "true", status=None)
            env = self.preload_environment("run.db", {"CLGANTT_DURATION": text})
            variable = run(CLIENT, "run", 5, env=env)
            self.assertEqual(self.trace.exists(), problem is None, text)
            for result in option, variable:
                self.assertEqual("duration" in result.stderr.lower(), problem is not None, text)
                self.assertIn(problem or "", result.stderr)

    def test_a_variable_that_says_no_is_off(self):
        env = {"CLGANTT_PAUSED": "false", "CLGANTT_HOST_ONLY": "No", "CLGANTT_LAST": "0"}
        for _, trace in self.both_ways(CLIENT, "run", 5, env=env):
            self.assertSound(trace, complete=5)


class FlightRecorder(LongJob):
    def test_whole_through_snapshots_and_a_kill(self):
        for service in self.each_way("--last=200ms", pause_us=0):
            begin = time.monotonic()
            while time.monotonic() < begin + 4:
                served = service.served()
                check_whole(self.snapshot(), served, 0.2)
            service.kill()
            check_whole(self.trace, service.served(), 0.2)
            commands, made = query(
                self.trace,
                "SELECT (SELECT count(*) FROM commands), (SELECT count(*) FROM memory_objects)",
            )[0]
            self.assertLess(commands, service.served())
            self.assertLess(made, commands // 2 + 5)
            self.assertEqual(
                value(
                    self.trace,
                    "SELECT follows_unrecorded FROM calls WHERE kind = 'enqueue' LIMIT 1",
                ),
                1,
            )

    def test_chunks_are_used_again(self):
        """A request lasts a millisecond and takes over 500 bytes. Those of 2 s are kept."""
        driver = FakeDriver(self.folder, still_time=True, kernel_ns=1_000_000)
        service = self.service("--last=1ms", pause_us=0, env=driver.env)
        (spool,) = self.folder.glob("*.spool/*.spool")
        service.serve(50_000)
        self.assertLess(spool.stat().st_size, 10_000 * 500)

    def test_from_a_stutter_to_its_line(self):
        service = self.service("--last=1min", fault="stutter")
        service.serve(4100)
        [loop] = [loop for loop in report(self.snapshot())["loops"] if loop["is_main"]]
        sql = "SELECT begin_ns, end_ns FROM steps WHERE loop_id = ? ORDER BY duration_ns DESC"
        begin, end = query(self.copy, sql, loop["id"])[0]
        part = report(self.copy, "--from", f"{begin}ns", "--to", f"{end}ns")
        self.assertEqual(part["wall_ns"], end - begin)
        self.assertEqual(part["peak_memory_bytes"] >> 20, 1)
        text = clgantt("report", self.copy).stdout
        self.assertIn(f"service.c:{line_of('service.c', 'the stutter')}", text)
