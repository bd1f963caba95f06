"""Process trees, threads and callbacks."""

from harness import BUILD, RECORDER, clgantt, has, needs, query, run, value
from recording import CLIENT, TestCase, states

POOL = """import multiprocessing, numpy, pyopencl as cl
def work(count):
    queue = cl.CommandQueue(cl.Context(cl.get_platforms()[0].get_devices()))
    buffer = cl.Buffer(queue.context, cl.mem_flags.READ_WRITE, 8)
    for _ in range(count):
        cl.enqueue_copy(queue, buffer, numpy.zeros(1))
if __name__ == "__main__":
    for count, method in enumerate(("fork", "spawn"), 2):
        with multiprocessing.get_context(method).Pool(1) as pool:
            pool.apply(work, (count,))
"""


def commands_by_process(trace):
    sql = "SELECT (SELECT count(*) FROM commands WHERE process_id = p.id) FROM processes p"
    return sorted(count for count, in query(trace, sql))


class Trees(TestCase):
    @needs("usual-drivers")
    def test_one_trace_for_a_tree(self):
        script = self.folder / "pool.py"
        script.write_text(POOL)
        for command, expected in (
            ((CLIENT, "fork_first"), [3, 7]),
            ((CLIENT, "fork_later"), [0, 10]),
            (("sh", "-c", 'cd /; "$0" run 1 | cat & "$0" run 2; wait', CLIENT), [1, 2]),
            (("/usr/bin/python3", script), [2, 3]),
        ):
            trace = self.record(*command, flags=["--force"])
            self.assertSound(trace, complete=sum(expected))
            self.assertEqual(commands_by_process(trace), expected)

    def test_a_process_left_running_is_waited_for(self):
        trace = self.record("sh", "-c", '"$0" run 5000 >/dev/null &', CLIENT)
        self.assertEqual(states(trace), {"complete": 5000})
        self.assertEqual(value(trace, "SELECT exit_status FROM processes"), 0)

    def test_a_subreaper_adopts_nothing(self):
        for result, trace in self.both_ways(CLIENT, "adopt_orphans"):
            self.assertEqual(result.stdout, "done\n-1\n")
            self.assertSound(trace, complete=10)

    def test_a_file_for_each_process_under_a_bare_preload(self):
        (self.folder / "run.db").write_text("precious")
        run(CLIENT, "fork_first", env=self.preload_environment("run.db"))
        self.assertEqual((self.folder / "run.db").read_text(), "precious")
        traces = [path for path in self.folder.iterdir() if path.name != "run.db"]
        self.assertEqual(sorted(map(commands_by_process, traces)), [[3], [7]])
        for trace in traces:
            self.assertEqual(trace.name, f"run.{value(trace, 'SELECT pid FROM processes')}.db")

    def test_the_default_name_of_a_bare_preload(self):
        run(CLIENT, "run", env={"LD_PRELOAD": RECORDER}, cwd=self.folder)
        [trace] = self.folder.iterdir()
        self.assertEqual(trace.name, f"clgantt-{value(trace, 'SELECT pid FROM processes')}.db")

    @needs("on-host")  # A GPU's driver has descriptors of its own.
    def test_closing_every_descriptor_and_changing_folder(self):
        clgantt("record", "-o", "a.db", "--", CLIENT, "lose_footing", cwd=self.folder)
        env = {"LD_PRELOAD": RECORDER, "CLGANTT_OUTPUT": "b.db"}
        run(CLIENT, "lose_footing", env=env, cwd=self.folder)
        for name in ("a.db", "b.db"):
            self.assertSound(self.folder / name, complete=10000)


class Threads(TestCase):
    @needs("own-threads")
    def test_many_short_lived_threads(self):
        trace = self.record(CLIENT, "threads")
        self.assertSound(trace, complete=4001)
        self.assertEqual(
            query(
                trace,
                "SELECT n, count(*) FROM (SELECT count(*) AS n FROM commands GROUP BY thread_id) "
                "GROUP BY n",
            ),
            [(1, 1), (20, 200)],
        )

    @needs("own-threads")
    def test_enqueues_from_callbacks(self):
        for _, trace in self.both_ways(CLIENT, "callbacks"):
            self.assertSound(trace, complete=150)
            nested = value(
                trace,
                "SELECT count(*) FROM calls AS outer JOIN calls AS inner USING (thread_id) "
                "WHERE outer.function = 'clSetUserEventStatus' AND inner.kind = 'enqueue' "
                "AND inner.begin_ns > outer.begin_ns AND inner.end_ns < outer.end_ns",
            )
            # PoCL 3 runs the callbacks inside that call, and others in a thread of their own.
            self.assertIn(nested, [50] if has("pocl-3") else range(51))

    @needs("pocl")
    def test_a_failed_user_event_fails_its_dependant(self):
        for _, trace in self.both_ways(CLIENT, "failed_user_event"):
            self.assertSound(trace, complete=1, failed=1)
            self.assertEqual(value(trace, "SELECT status FROM user_events"), -77)
            self.assertLess(value(trace, "SELECT min(status) FROM commands"), 0)

    @needs("pocl")
    def test_a_failure_is_followed_back_on_an_out_of_order_queue(self):
        self.assertSound(self.record(CLIENT, "failed_chain"), failed=2)

    @needs("own-threads")
    def test_cpu_use_of_a_thread_that_never_calls_opencl(self):
        for _, trace in self.both_ways(BUILD / "example-host-thread", "fixed"):
            threads = query(
                trace,
                "SELECT of_runtime, max(cpu_ns) > 10000000 FROM threads "
                "JOIN cpu_samples ON thread_id = id "
                "WHERE id NOT IN (SELECT thread_id FROM calls) GROUP BY id",
            )
            # Other drivers start idle threads late, and those pass for the program's.
            idle = [(0, 0)] * (not has("pocl"))
            self.assertEqual(
                [each for each in threads if not each[0] and each not in idle], [(0, 1)]
            )
            self.assertIn((1, has("on-host")), threads)
