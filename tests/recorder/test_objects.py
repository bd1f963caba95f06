"""What is recorded of devices, kernels, programs and queues, and of their release."""

from fake_icd import FakeDriver
from harness import CLGANTT, clgantt, has, needs, query, run, value
from recording import CLIENT, TestCase


class Objects(TestCase):
    def test_limits_of_kernels_and_devices(self):
        for result, trace in self.both_ways(CLIENT, "group_limits"):
            multiple, largest, memory = map(int, result.stdout.split())
            [usual, fixed] = query(
                trace,
                "SELECT has_required_size, preferred_multiple, largest_group FROM stored_shapes",
            )
            self.assertEqual((usual, fixed[0]), ((0, multiple, largest), 1))
            self.assertEqual(
                query(trace, "SELECT memory_bytes, shares_host_memory FROM stored_devices"),
                [(memory, has("host-memory"))],
            )

    def test_a_kernel_is_asked_about_once(self):
        driver = FakeDriver(self.folder, log=True)
        self.record(CLIENT, "run", 100, env=driver.env)
        self.assertEqual(driver.counts()["clGetKernelWorkGroupInfo"], 4)

    @needs("own-threads")
    def test_unreleased_objects(self):
        trace = self.record(CLIENT, "ownership")
        self.assertEqual(
            dict(query(trace, "SELECT function, count(*) FROM calls WHERE unreleased GROUP BY 1")),
            dict.fromkeys(
                "clCreateContext clCreateProgramWithSource clCreateCommandQueue clCreateKernel "
                "clCreateKernelsInProgram clCreateBuffer clSVMAlloc clCreateUserEvent "
                "clEnqueueNDRangeKernel".split(),
                2,
            ),
        )
        count = "SELECT count(*) FROM calls WHERE kind = ?"
        self.assertEqual(value(trace, count, "release-kernel"), 5)
        self.assertEqual(value(trace, count, "release-program"), 1)

    @needs("own-threads")
    def test_kernels_name_their_build(self):
        trace = self.record(CLIENT, "ownership")
        made = query(
            trace,
            "SELECT k.id, k.name, k.build_id FROM calls JOIN stored_calls USING (id) "
            "JOIN stored_kernels k ON k.id = object + 1 WHERE kind = 'create-kernel'",
        )
        builds = query(trace, "SELECT id FROM calls WHERE function = 'clBuildProgram'")
        self.assertEqual(len(made), 6)
        self.assertEqual({row[1:] for row in made}, {("count", build) for build, in builds})
        self.assertEqual(len(set(made)), 3)

    @needs("pocl")
    def test_objects_made_in_a_pause_are_known(self):
        trace = self.folder / "trace.db"
        flags = "record", "-q", "--paused", "-o", trace
        job = self.start_job(CLGANTT, *flags, "--", CLIENT, "rebuild_after_pause")
        self.assertEqual(job.stdout.readline(), "ready\n")
        clgantt("control", trace, "start")
        job.communicate("\n")
        self.assertEqual(
            query(trace, "SELECT DISTINCT name, reach FROM commands"), [("count", "listed")]
        )
        self.assertIn(("rebuild-in-loop",), query(trace, "SELECT rule FROM findings"))

    def test_the_log_of_a_failed_build(self):
        trace = self.record(CLIENT, "failed_build")
        [(result, text)] = query(
            trace, "SELECT result, text FROM stored_build_logs JOIN calls ON calls.id = call_id"
        )
        self.assertEqual(result, -11)
        self.assertIn("no_such_name", text)

    def test_changing_the_properties_of_a_queue(self):
        env = FakeDriver(self.folder).env
        untraced = run(CLIENT, "queue_properties", env=env).stdout
        self.assertEqual(untraced, "0 0 -7\n0 2 0\n2 3 0\n3 0 -7\n0 0 -7\n")
        for result, trace in self.both_ways(CLIENT, "queue_properties", env=env):
            self.assertEqual(result.stdout, untraced)
            self.assertSound(trace, complete=5)
            self.assertEqual(
                query(trace, "SELECT out_of_order, profiled_by_program FROM queues"), [(1, 1)]
            )
