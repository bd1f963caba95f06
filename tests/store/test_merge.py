"""clgantt merge, on made-up traces and on ranks under Open MPI."""

import json

import samples
from fake_icd import FakeDriver
from harness import BUILD, CLGANTT, clgantt, needs, query, run, value

ANOTHER_HOST = "UPDATE stored_processes SET host = 'other', boot_id = 'other'"
WALL_CLOCK_AHEAD = "UPDATE stored_processes SET realtime_origin_ns = realtime_origin_ns + "

# What a process did, in terms that a merge must not change.
STORIES = [
    "SELECT function, c.begin_ns - p.begin_ns, duration_ns, result, line, polls "
    "FROM calls c JOIN processes p ON p.id = process_id WHERE pid = ? ORDER BY c.id",
    "SELECT name, state, status, start_ns - p.begin_ns, duration_ns, start_raw "
    "FROM commands c JOIN processes p ON p.id = process_id "
    "LEFT JOIN raw_times ON command_id = c.id WHERE pid = ? ORDER BY c.id",
    "SELECT c.begin_ns - p.begin_ns, c.begin_ns - e.begin_ns FROM call_events "
    "JOIN calls c ON c.id = call_id JOIN calls e ON e.id = coalesce(command_id, user_event_id) "
    "JOIN processes p ON p.id = c.process_id WHERE pid = ? ORDER BY c.id",
    "SELECT count(*) FROM command_memory JOIN memory_objects m ON m.id = memory_id "
    "JOIN processes p ON p.id = process_id WHERE pid = ?",
    "SELECT m.kind FROM calls JOIN memory_objects m ON m.id = memory_id "
    "JOIN processes p ON p.id = m.process_id WHERE pid = ?",
    "SELECT at_ns - p.begin_ns, cpu_ns FROM cpu_samples JOIN threads t ON t.id = thread_id "
    "JOIN processes p ON p.id = process_id WHERE pid = ?",
]


class Merge(samples.TestCase):
    """The sample with seed N has rank N and pid 100 + N, and starts N µs late on both clocks."""

    def setUp(self):
        super().setUp()
        self.merged = self.folder / "all.db"

    def merge(self, *arguments, **options):
        return clgantt("merge", "-o", self.merged, *arguments, **options)

    def starts(self):
        return query(self.merged, "SELECT rank, begin_ns FROM processes ORDER BY id")

    def test_every_process_keeps_its_story(self):
        traces = {seed: self.sample(f"{seed}.db", seed) for seed in (30, 2, 11)}
        self.merge(*traces.values())
        self.assertEqual(self.starts(), [(2, 0), (11, 9000), (30, 28000)])
        for seed, trace in traces.items():
            for story in STORIES:
                told = query(trace, story, 100 + seed)
                self.assertTrue(told, story)
                self.assertEqual(query(self.merged, story, 100 + seed), told, story)

    def test_one_host_is_exact_though_its_wall_clock_was_set(self):
        late = samples.edit(self.sample("b.db", 2), WALL_CLOCK_AHEAD + "5000000")
        self.assertIn("aligned exactly", self.merge(late, self.sample()).stdout)
        self.assertEqual(self.starts(), [(1, 0), (2, 1000)])

    def test_hosts_are_aligned_by_wall_clock(self):
        second = samples.edit(self.sample("b.db", 2), f"{ANOTHER_HOST}; {WALL_CLOCK_AHEAD} 5000000")
        third = samples.edit(self.sample("c.db", 3), ANOTHER_HOST)
        said = self.merge(self.sample(), second, third).stdout
        self.assertEqual(self.starts(), [(1, 0), (2, 5001000), (3, 5002000)])
        self.assertIn("2 hosts", said)
        self.assertIn(value(self.merged, "SELECT text FROM notes WHERE topic = 'merge'"), said)

    def test_years_apart(self):
        late = samples.edit(self.sample("b.db"), f"{ANOTHER_HOST}; {WALL_CLOCK_AHEAD} (1 << 57)")
        self.assertRefused(self.merge(self.sample(), late, status=2), "other", "years")

    def test_a_trace_given_twice(self):
        trace = self.sample()
        self.assertIn("more than once", self.merge(trace, trace).stdout)

    def test_nothing_is_overwritten_without_force(self):
        trace = self.sample()
        self.merged.write_text("precious")
        self.assertRefused(self.merge(trace, status=2), "--force")
        self.assertRefused(self.merge("--force", trace, self.folder / "gone", status=2), "gone")
        self.assertEqual(self.merged.read_text(), "precious")
        self.merge("-f", trace)
        self.merge("--force", self.merged, self.sample("b.db", 2))
        self.assertEqual(self.starts(), [(1, 0), (2, 1000)])

    def test_bad_output(self):
        trace = self.sample()
        self.assertRefused(clgantt("merge", trace, status=2), "-o")
        self.merged = self.folder / "missing/all.db"
        self.assertRefused(self.merge(trace, status=2), self.merged, "No such file")
        self.merged = self.folder
        self.assertRefused(self.merge("--force", trace, status=2), "Is a directory")

    @needs("real-processor")
    def test_open_mpi(self):
        run(
            *("mpirun.openmpi", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none"),
            *("-n", 4, CLGANTT, "record", "-o", "run-%r.db", "--", BUILD / "example-wait-in-loop"),
            *("--scale", 0.02),
            cwd=self.folder,
        )
        traces = [self.folder / f"run-{rank}.db" for rank in range(4)]
        self.assertIn("aligned exactly", self.merge(*reversed(traces)).stdout)
        self.assertEqual(
            query(
                self.merged,
                "SELECT rank, count(*) FROM commands JOIN processes p ON p.id = process_id "
                "WHERE state = 'complete' GROUP BY p.id",
            ),
            [(n, value(trace, "SELECT count(*) FROM commands")) for n, trace in enumerate(traces)],
        )
        self.assertIn("rank 3", clgantt("report", "--all", self.merged).stdout)

    def test_one_fault_in_two_ranks_is_one_finding(self):
        env = FakeDriver(self.folder, skip_time=True, kernel_ns=200_000, latency_ns=2_000_000).env
        program = BUILD / "example-wait-in-loop", "--scale", 0.02, "slow"
        self.merge(*(self.record(*program, name=f"{n}.db", env=env) for n in range(2)))
        findings = json.loads(clgantt("report", "--json", self.merged).stdout)["findings"]
        self.assertEqual([(f["rule"], f["count"]) for f in findings], [("wait-in-loop", 400)])
