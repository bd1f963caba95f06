"""The sampler names the right code where that is hard, counts what it misses, and may die."""

import collections
import json
import os
import pathlib
import resource
import signal

from fake_icd import FakeDriver
from harness import BUILD, CLGANTT, clgantt, needs, query, run, value
from processes import holder_of, sampler_of
from recording import CLIENT, TestCase, state_of, wait_until, wait_until_sampled

SUBJECT = BUILD / "sampler-subject"
NOTES = "SELECT text FROM notes WHERE topic IN ('host-samples', 'sampler-failed')"
LEAVES = """SELECT f.function, f.module, at_ns, duration_ns FROM host_samples s
    JOIN stack_frames f ON f.stack_id = s.stack_id AND f.depth = 0
    WHERE state IN ('running', 'runnable')"""
PLUGIN = """__attribute__((noinline)) static void NAME(void)
{ for (volatile int i = 0; i < 200000; i++) {} }
void work(void) { NAME(); }
"""


def time_under(trace, function):
    sql = """SELECT total(duration_ns) FROM host_samples
        WHERE stack_id IN (SELECT stack_id FROM stack_frames WHERE function = ?)"""
    return value(trace, sql, function)


class RightCode(TestCase):
    def test_a_process_that_execs_again_and_again(self):
        """Freed memory is overwritten, so that a use of it shows."""
        trace = self.record(SUBJECT, *["exec"] * 12, env={"MALLOC_PERTURB_": 165})
        self.assertEqual(query(trace, NOTES), [])
        statuses = query(trace, "SELECT exit_status FROM processes")
        self.assertEqual(statuses, [(None,)] * 11 + [(0,)])
        self.assertGreater(time_under(trace, "crunch"), 0.2e9)

    def test_a_program_that_is_reached_by_execs(self):
        wrapper = "sh", "-c", 'sleep 0.1; exec env "$@"', "sh"
        trace = self.record(*wrapper, SUBJECT, "late", env={"MALLOC_PERTURB_": 165})
        self.assertEqual(query(trace, NOTES), [])
        self.assertGreater(time_under(trace, "load_input"), 0.2e9)
        self.assertEqual(query(trace, "SELECT name FROM threads LIMIT 1"), [("sampler-subject",)])

    def test_plugins_that_take_turns_at_one_address(self):
        for name in "ab":
            (self.folder / f"{name}.c").write_text(PLUGIN)
            flags = "-g", "-shared", "-fPIC", f"-DNAME=in_{name}"
            run("gcc", *flags, f"{name}.c", "-o", f"{name}.so", cwd=self.folder)
        trace = self.folder / "trace.db"
        plugins = [self.folder / f"{name}.so" for name in "aba"]
        result = clgantt("record", "-q", "-o", trace, SUBJECT, "plugins", *plugins)
        self.assertEqual(len(set(result.stdout.split())), 1, "the address was not used again")
        edges = [ns for (ns,) in query(trace, "SELECT begin_ns FROM calls ORDER BY id")][1:-1]
        self.assertEqual(len(edges), 6)
        for name, begin, end in zip("aba", edges[::2], edges[1::2]):
            seen = {
                (function, os.path.basename(module))
                for function, module, at, _ in query(trace, LEAVES)
                if begin < at < end and str(function).startswith("in_")
            }
            self.assertEqual(seen, {(f"in_{name}", f"{name}.so")})

    def test_stacks_lead_through_the_compiler(self):
        """Debian links LLVM with gold, which orders the unwinding tables in its own way."""
        trace = self.record(CLIENT, "run", env={"POCL_KERNEL_CACHE": 0})
        [(begin, end)] = query(
            trace, "SELECT begin_ns, end_ns FROM calls WHERE function = 'clBuildProgram'"
        )
        sql = """SELECT avg(stack_id IN (SELECT stack_id FROM stack_frames WHERE function = 'main'))
            FROM host_samples WHERE at_ns BETWEEN ? AND ? AND stack_id IS NOT NULL"""
        self.assertGreater(value(trace, sql, begin, end), 0.9)

    @needs("layers")
    def test_time_in_the_driver_is_named_after_the_call(self):
        for flags in (), ("--layer-only",):
            trace = self.record(SUBJECT, "questions", flags=["-f", *flags])
            modules = collections.Counter()
            for function, module, _, ns in query(trace, LEAVES):
                modules[os.path.basename(module or "")] += ns * (function == "clGetDeviceInfo")
            self.assertGreater(modules["libOpenCL.so"], 0.2e9, modules)
            self.assertEqual([name for name in modules if "pocl" in name], [])
            self.assertGreater(time_under(trace, "ask_questions"), 0.3e9)

    def test_hundreds_of_threads_and_few_descriptors(self):
        def limit():
            resource.setrlimit(resource.RLIMIT_NOFILE, (1024, 1024))

        trace = self.record(SUBJECT, "crowd", preexec_fn=limit)
        self.assertEqual(query(trace, NOTES), [])
        self.assertGreater(time_under(trace, "last_worker"), 0.2e9)
        idle = """SELECT count(DISTINCT thread_id) FROM host_samples
            JOIN stack_frames f USING (stack_id) WHERE f.function = 'idle'"""
        self.assertEqual(value(trace, idle), 600)

    def test_many_processes_and_few_descriptors(self):
        """Each sleeps until it gets a line."""
        trace = self.folder / "trace.db"
        script = 'exec 3<&0; for i in $(seq 20); do "$0" told <&3 & done; wait'
        record = CLGANTT, "record", "-q", "-o", trace, "sh", "-c", script, SUBJECT
        env = FakeDriver(self.folder).env
        job = self.start_job("prlimit", "--nofile=96", *record, env=env)
        self.assertEqual(len({job.stdout.readline() for _ in range(20)}), 20)
        named = """SELECT count(DISTINCT process_id) FROM threads t JOIN host_samples ON thread_id = t.id
            JOIN stack_frames f USING (stack_id) WHERE f.function = 'work_until_told'"""
        wait_until(lambda: clgantt("sql", "--csv", trace, named).stdout.split()[-1] == "20")
        job.communicate()
        self.assertEqual(value(trace, named), 20)

    def test_a_thread_that_waits_for_a_core_keeps_its_stack(self):
        core = min(os.sched_getaffinity(0))
        hog = f'taskset -c {core} sh -c "while :; do :; done" &'
        script = f'{hog} a=$!; {hog} taskset -c {core} "$@"; kill $a $!'
        trace = self.record("sh", "-c", script, "sh", SUBJECT)
        waiting = "SELECT total(duration_ns) FROM host_samples WHERE state = 'runnable'"
        self.assertGreater(value(trace, waiting), 0.4e9)
        stackless_ns = value(trace, "SELECT stackless_ns FROM processes")
        self.assertLess(stackless_ns, 0.1 * time_under(trace, "crunch"))


class Missed(TestCase):
    def test_stacks_that_cannot_be_read_are_counted(self):
        trace = self.folder / "trace.db"
        run(BUILD / "host-subject", "without-perf", CLGANTT, "record", "-o", trace, SUBJECT)
        self.assertGreater(value(trace, "SELECT stackless_ns FROM processes"), 0.2e9)
        text = clgantt("report", "--all", trace).stdout
        self.assertIn("no host stacks for", " ".join(text.split()))

    def test_nothing_counts_as_missed_if_nothing_was_wanted(self):
        trace = self.record(SUBJECT, flags=["--no-host-samples"])
        self.assertEqual(query(trace, "SELECT unsampled_ns FROM processes"), [(None,)])
        self.assertNotIn("host stacks", clgantt("report", trace).stdout)

    def test_every_process_admits_the_sampler_where_yama_asks_for_it(self):
        log = self.folder / "log"
        env = {"LD_PRELOAD": BUILD / "libother-node.so", "NODE_PTRACER": log}
        wrapper = "env", "CLGANTT_SAMPLER=12345", "sh", "-c", '"$0" fork_first; true'
        trace = self.record(*wrapper, CLIENT, env=env)
        pids = query(trace, "SELECT pid FROM processes")
        self.assertEqual(len(pids), 2)
        self.assertLessEqual({f"{pid} 12345" for (pid,) in pids}, set(log.read_text().splitlines()))


class Failures(TestCase):
    """The program works for 0.3 s while the sampler is dead or stands still, and ends with 7."""

    def setUp(self):
        super().setUp()
        self.trace = self.folder / "trace.db"

    def start_under_record(self):
        job = self.start_job(CLGANTT, "record", "-qf", "-o", self.trace, SUBJECT, "told")
        wait_until_sampled(self.trace, int(job.stdout.readline()))
        return job, sampler_of(job.pid)

    def start_bare(self):
        self.trace.unlink(missing_ok=True)
        job = self.start_job(SUBJECT, "told", env=self.preload_environment(self.trace.name))
        wait_until_sampled(self.trace, int(job.stdout.readline()))
        return job, sampler_of(holder_of(self.trace))

    def work(self, job):
        print("w", file=job.stdin)
        self.assertEqual(job.stdout.readline(), "worked\n")

    def end(self, job, sampler):
        job.communicate("\n")
        self.assertEqual(job.returncode, 7)
        self.assertEqual(list(self.folder.iterdir()), [self.trace])
        self.assertEqual(query(self.trace, "SELECT exit_status FROM processes"), [(7,)])
        self.assertEqual(value(self.trace, "SELECT count(*) FROM calls"), 2)
        self.assertIsNone(state_of(sampler))
        report = json.loads(clgantt("report", "--json", self.trace).stdout)
        self.assertGreater(report["processes"][0]["unsampled_ns"], 0.29e9)
        self.assertEqual(query(self.trace, "SELECT * FROM stops"), [])

    def test_it_dies(self):
        for start in self.start_under_record, self.start_bare:
            job, sampler = start()
            os.kill(sampler, signal.SIGKILL)
            wait_until(lambda: state_of(sampler) == "Z")
            self.work(job)
            self.end(job, sampler)
            self.assertIn("sampler died", value(self.trace, NOTES))

    def test_it_stands_still_to_the_end(self):
        for start in self.start_under_record, self.start_bare:
            job, sampler = start()
            os.kill(sampler, signal.SIGSTOP)
            wait_until(lambda: state_of(sampler) == "T")
            self.work(job)
            self.end(job, sampler)

    def test_it_hangs_for_good(self):
        """It blocks in opening its file, which has become a pipe."""
        job, sampler = self.start_under_record()
        [samples] = self.folder.glob("*.spool/*.samples")
        os.mkfifo(self.folder / "pipe")
        os.replace(self.folder / "pipe", samples)
        self.work(job)
        self.end(job, sampler)
        self.assertIn("died or hung", value(self.trace, NOTES))

    def test_it_goes_on_after_standing_still(self):
        job, sampler = self.start_under_record()
        os.kill(sampler, signal.SIGSTOP)
        wait_until(lambda: state_of(sampler) == "T")
        self.work(job)
        os.kill(sampler, signal.SIGCONT)
        self.work(job)
        self.end(job, sampler)
        self.assertEqual(query(self.trace, NOTES), [])
        self.assertGreater(time_under(self.trace, "crunch"), 0.15e9)

    def test_it_is_the_first_to_go_when_memory_runs_out(self):
        _, sampler = self.start_under_record()
        self.assertEqual(pathlib.Path(f"/proc/{sampler}/oom_score_adj").read_text(), "1000\n")
