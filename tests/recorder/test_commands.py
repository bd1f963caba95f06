"""What is recorded of each call and command."""

import pathlib
import re

from fake_icd import FakeDriver
from harness import BUILD, RECORDER, has, needs, query, run, value
from recording import CLIENT, TestCase, line_of

BYTES_BY_TYPE = {
    "NDRANGE_KERNEL": None,
    "TASK": None,
    **({"NATIVE_KERNEL": None} if has("native-kernels") else {}),
    "WRITE_BUFFER": 100,
    "READ_BUFFER": 101,
    "COPY_BUFFER": 102,
    "FILL_BUFFER": 104,
    "WRITE_BUFFER_RECT": 8,
    "READ_BUFFER_RECT": 8,
    "COPY_BUFFER_RECT": 8,
    "MAP_BUFFER": 105,
    "UNMAP_MEM_OBJECT": None,
    "MIGRATE_MEM_OBJECTS": 1024,
    "WRITE_IMAGE": 32,
    "READ_IMAGE": 32,
    "COPY_IMAGE": 32,
    "FILL_IMAGE": 32,
    "COPY_IMAGE_TO_BUFFER": 32,
    "COPY_BUFFER_TO_IMAGE": 32,
    "MAP_IMAGE": 32,
    "SVM_MEMFILL": 200,
    "SVM_MEMCPY": 201,
    "SVM_MAP": 202,
    "SVM_UNMAP": None,
    "SVM_MIGRATE_MEM": 512,
    "SVM_FREE": None,
    "MARKER": None,
    "BARRIER": None,
}

PYTHON_PROGRAM = """import numpy, pyopencl as cl, pyopencl.array
queue = cl.CommandQueue(cl.Context(cl.get_platforms()[0].get_devices()))
def upload():
    return cl.array.to_device(queue, numpy.zeros(4))
for _ in range(3):
    upload().get()
    queue.finish()
"""


class Commands(TestCase):
    @needs("svm")
    def test_every_kind_of_command(self):
        for result, trace in self.both_ways(CLIENT, "every_command"):
            # A GPU may give no real times for a command that leaves it nothing to do.
            timeless = "state = 'bad-times' AND kind NOT IN ('kernel', 'read', 'write') AND NOT ?"
            n_bad = value(trace, f"SELECT count(*) FROM commands WHERE {timeless}", has("on-host"))
            bad = {"bad-times": n_bad} if n_bad else {}
            self.assertSound(trace, complete=28 + has("native-kernels") - n_bad, untimed=1, **bad)
            self.assertEqual(
                dict(query(trace, "SELECT substr(type, 12), bytes FROM commands")), BYTES_BY_TYPE
            )
            self.assertEqual(
                query(
                    trace,
                    "SELECT name, global_size, local_size, local_args FROM commands "
                    "WHERE name IS NOT NULL",
                ),
                [("tiled", "16x4", "8x2", "1024,256"), ("count", "1", "1", None)],
            )
            self.assertEqual(
                query(
                    trace,
                    "SELECT m.kind, m.bytes, host_begin, origin, may_write FROM commands c "
                    "JOIN command_memory ON command_id = c.id "
                    "JOIN memory_objects m ON m.id = memory_id WHERE name = 'tiled' ORDER BY 1",
                ),
                [
                    ("buffer", 1024, None, None, 1),
                    ("sub-buffer", 256, int(result.stdout) + 512, 512, 0),
                ],
            )

    @needs("svm")
    def test_host_calls(self):
        trace = self.record(CLIENT, "every_command")
        self.assertEqual(
            query(trace, "SELECT function, result FROM calls WHERE result != 0"),
            [("clEnqueueReadBuffer", -30)],
        )
        functions = {name for name, in query(trace, "SELECT function FROM calls")}
        self.assertLessEqual(
            {"clCreateContext", "clReleaseContext", "clCreateCommandQueue", "clBuildProgram"}
            | {"clReleaseCommandQueue", "clCreateSubBuffer", "clReleaseMemObject", "clFlush"},
            functions,
        )
        blocking = "SELECT max(blocking) FROM calls WHERE function = ?"
        for function in ("clFinish", "clWaitForEvents", "clEnqueueMapImage", "clEnqueueSVMMemcpy"):
            self.assertEqual(value(trace, blocking, function), 1)
        for function in ("clFlush", "clEnqueueWriteBuffer", "clEnqueueSVMMap"):
            self.assertEqual(value(trace, blocking, function), 0)
        marker = value(trace, "SELECT id FROM calls WHERE function = 'clEnqueueMarker'")
        self.assertEqual(query(trace, "SELECT depends_on_id FROM dependencies"), [(marker,)] * 2)
        self.assertEqual(query(trace, "SELECT command_id FROM call_events"), [(marker,)] * 3)

    def test_every_enqueue_in_the_headers_is_known(self):
        headers = "".join(path.read_text() for path in pathlib.Path("/usr/include/CL").glob("*.h"))
        names = set(re.findall(r"\b(clEnqueue[A-Z]\w+)(?<!_t)\s*\(", headers))
        self.assertGreater(len(names), 50)
        library = RECORDER.read_bytes()
        self.assertEqual({name for name in names if name.encode() + b"\0" not in library}, set())

    @needs("command-buffers")
    def test_command_buffer_with_no_queue_list(self):
        for _, trace in self.both_ways(CLIENT, "command_buffer"):
            self.assertEqual(
                query(trace, "SELECT type, queue_id, state FROM commands"),
                [("CL_COMMAND_COMMAND_BUFFER_KHR", 1, "complete")],
            )

    def test_extensions_are_recorded_or_named(self):
        for result, trace in self.both_ways(CLIENT, "extensions", env=FakeDriver(self.folder).env):
            self.assertEqual(result.stdout, "moved\n")
            self.assertEqual(
                query(trace, "SELECT type, bytes, state FROM commands"),
                [("CL_COMMAND_MEMCPY_INTEL", 6, "complete")],
            )
            self.assertIn("clEnqueueNothingFAKE", value(trace, "SELECT text FROM notes"))

    def test_polls_form_spans_and_yield_times(self):
        driver = FakeDriver(self.folder, kernel_ns=1_000_000)
        result, trace = next(self.both_ways(CLIENT, "only_poll", 20, env=driver.env))
        self.assertSound(trace, complete=20)
        [(spans, polls)] = query(trace, "SELECT count(polls), sum(polls) FROM calls")
        self.assertEqual(polls, int(result.stdout))
        self.assertLess(spans, 40 + polls / 100)
        self.assertEqual(value(trace, "SELECT count(DISTINCT command_id) FROM call_events"), 20)

    def test_work_between_polls_is_not_swallowed(self):
        def spans(between, *wrapper):
            env = {"LD_PRELOAD": BUILD / "libfake-time.so"}
            trace = self.record(*wrapper, CLIENT, "poll_between", between, flags=["-f"], env=env)
            self.assertEqual(value(trace, "SELECT sum(polls) FROM calls"), 100)
            return value(trace, "SELECT count(polls) FROM calls")

        self.assertEqual(spans("1000"), 100)
        # Time without a core looks like a sleep, so this clock stands still meanwhile.
        # A poll that happens to be slow leaves room for the work after it.
        self.assertGreater(spans("30", "env", "FAKE_ICD_CPU_TIME=1"), 90)
        self.assertLess(spans("sleep"), 25)


class CallSites(TestCase):
    def test_callers_of_one_helper_are_told_apart(self):
        trace = self.record(CLIENT, "call_sites")
        stacks = query(
            trace,
            "SELECT (SELECT group_concat(function || ':' || line, ' ') FROM stack_frames f "
            "WHERE f.stack_id = calls.stack_id AND depth < 3), count(*) "
            "FROM calls WHERE function = 'clFlush' GROUP BY 1",
        )
        inlined, helper, first, second = (
            line_of("client-commands.c", f"{marker} */")
            for marker in ("inlined function", "the helper", "first caller", "second caller")
        )
        prefix = f"inlined_flush:{inlined} flush_below:{helper} scenario_call_sites:"
        self.assertEqual(dict(stacks), {f"{prefix}{first}": 300, f"{prefix}{second}": 100})

    def test_module_and_offset_without_debug_information(self):
        stripped = self.folder / "stripped"
        run("strip", "-o", stripped, CLIENT)
        trace = self.record(stripped, "run")
        [(file, module, offset)] = query(
            trace, "SELECT file, module, module_offset FROM calls WHERE function = 'clFinish'"
        )
        self.assertEqual((file, module), (None, str(stripped)))
        self.assertIn("client.c:", run("addr2line", "-e", CLIENT, hex(offset)).stdout)

    def test_a_program_rebuilt_since_gives_no_wrong_lines(self):
        program = self.folder / "program"
        script = 'cp "$1" "$3" && "$3" run && cp "$2" "$3"'
        trace = self.record("sh", "-c", script, "sh", CLIENT, BUILD / "bench-workload", program)
        self.assertEqual(value(trace, "SELECT count(file) FROM calls"), 0)

    @needs("usual-drivers")
    def test_python_lines(self):
        script = self.folder / "über.py"
        script.write_text(PYTHON_PROGRAM)
        trace = self.record("/usr/bin/python3", script)
        self.assertEqual(
            query(
                trace,
                "SELECT function, file, line, count(*) FROM calls "
                "WHERE blocking AND kind != 'wait-events' GROUP BY 1, 2, 3 ORDER BY line",
            ),
            [
                ("clEnqueueWriteBuffer", str(script), 4, 3),
                ("clEnqueueReadBuffer", str(script), 6, 3),
                ("clFinish", str(script), 7, 3),
            ],
        )
