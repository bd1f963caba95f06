"""A mode other than recording finds the sites of a trace in a later run, and changes calls there."""

from harness import BUILD, clgantt, query, run
from reaching import MODULE, REACH
from recording import TestCase

MODE = {"LD_PRELOAD": BUILD / "libchanging-mode.so"}

SCRIPT = """import numpy, pyopencl as cl
context = cl.Context(cl.get_platforms()[0].get_devices())
queue = cl.CommandQueue(context)
source = "typedef struct { char c[200]; } S; kernel void k(global int *x, S s) { *x = s.c[0]; }"
kernel = cl.Program(context, source).build().k
buffer = cl.Buffer(context, cl.mem_flags.READ_WRITE, 64)
for step in range(100):
    kernel(queue, (1,), None, buffer, numpy.full(200, step, numpy.int8))
    cl.enqueue_marker(queue)
    cl.enqueue_marker(queue)
queue.finish()
"""


def keys_in(trace):
    rows = query(
        trace,
        "SELECT key FROM stored_calls JOIN stored_sites ON stored_sites.id = site_id "
        "WHERE shape_id IS NOT NULL ORDER BY stored_calls.id",
    )
    return [f"{key % 2**64:x}" for key, in rows]


class Modes(TestCase):
    def assertSameKeys(self, *command):
        """Gives the trace's keys, and the lines that the other mode prints."""
        trace = self.record(*command)
        keys = keys_in(trace)
        trace.unlink()
        lines = run(*command, env=MODE).stderr.splitlines()
        self.assertCountEqual([line.split()[0] for line in lines], keys)
        return keys, lines

    def test_keys_in_modules_however_they_reach_opencl(self):
        for way, library in ("local", MODULE), ("dlsym", "libOpenCL.so.1"):
            keys, lines = self.assertSameKeys(REACH, way, library)
            self.assertEqual([keys.count(key) for key in dict.fromkeys(keys)], [1, 5, 1])
            self.assertIn(" twice on Portable Computing Language, buffer of 4", lines[1])

    def test_a_python_line_has_one_key(self):
        keys, lines = self.assertSameKeys("/usr/bin/python3", "-Wignore", "-c", SCRIPT)
        self.assertEqual([keys.count(key) for key in set(keys)], [100] * 3)
        self.assertRegex(lines[-3], "buffer of 64, value ending in 99$")

    def test_keys_in_a_callback_leave_out_the_modes_frames(self):
        (self.folder / "callback.cc").write_text(
            """#define CL_TARGET_OPENCL_VERSION 120
            #include <CL/cl.h>
            int main() {
                cl_device_id device;
                cl_platform_id platform;
                clGetPlatformIDs(1, &platform, 0);
                clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, 0);
                cl_context context = clCreateContext(0, 1, &device, 0, 0, 0);
                cl_command_queue queue = clCreateCommandQueue(context, device, 0, 0);
                cl_mem buffer = clCreateBuffer(context, 0, 4, 0, 0);
                clSetMemObjectDestructorCallback(buffer, [](cl_mem, void *queue) {
                    clEnqueueMarkerWithWaitList(cl_command_queue(queue), 0, 0, 0); }, queue);
                clReleaseMemObject(buffer);
                return clFinish(queue);
            }"""
        )
        run("g++", "callback.cc", "-o", "callback", "-lOpenCL", cwd=self.folder)
        keys, _ = self.assertSameKeys(self.folder / "callback")
        self.assertEqual(len(keys), 1)

    def test_keys_survive_a_merge(self):
        first, second = (self.folder / name for name in ("first.db", "second.db"))
        for trace in first, second:
            clgantt("record", "-q", "-o", trace, "--", REACH, "local", MODULE)
        clgantt("merge", "-o", self.folder / "both.db", first, second)
        self.assertEqual(keys_in(self.folder / "both.db"), keys_in(first) * 2)

    def test_calls_are_changed_skipped_and_added(self):
        command = REACH, "local", MODULE
        write, launch, *_ = keys_in(self.record(*command))
        for variable, key, result in (
            ("WRITE_TEN_AT", write, 10 * 2**5),
            ("SKIP_AT", launch, 3),
            ("LAUNCH_TWICE_AT", launch, 3 * 4**5),
        ):
            self.assertEqual(run(*command, env={**MODE, variable: key}).stdout, f"{result}\n")

    def test_it_links_nothing_of_recording(self):
        symbols = run("nm", MODE["LD_PRELOAD"]).stdout
        self.assertIn("clg_site_find", symbols)
        self.assertNotIn("clg_session", symbols)
        self.assertNotIn(" U clg_", symbols)
