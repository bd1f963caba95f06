"""What the trace says that each command can reach."""

from fake_icd import FakeDriver
from harness import has, needs, query, run, value
from recording import CLIENT, TestCase


# A library behind the recorder, which makes PoCL claim a later version of command buffers.
LATER_VERSION = """#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_icd.h>
#include <string.h>
cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t room, void *to, size_t *size)
{
    cl_int result = (*(cl_icd_dispatch **)device)->clGetDeviceInfo(device, name, room, to, size);
    cl_name_version *all = name == CL_DEVICE_EXTENSIONS_WITH_VERSION ? to : NULL;
    for (size_t i = 0; all != NULL && i < room / sizeof *all; i++)
        if (strcmp(all[i].name, "cl_khr_command_buffer") == 0)
            all[i].version = CL_MAKE_VERSION(0, 9, 8);
    return result;
}"""


def launches(trace):
    """By its number: each launch's reach, and the sizes of the memory that it lists."""
    rows = query(
        trace,
        "SELECT global_size, reach, (SELECT group_concat(m.bytes) FROM command_memory "
        "JOIN memory_objects m ON m.id = memory_id WHERE command_id = c.id) "
        "FROM commands c WHERE kind = 'kernel'",
    )
    return {int(number): (reach, sizes) for number, reach, sizes in rows}


class Sharing(TestCase):
    @needs("svm")
    def test_ordinary_commands_list_all_that_they_reach(self):
        trace = self.record(CLIENT, "every_command")
        self.assertEqual(
            query(trace, "SELECT type, reach FROM commands WHERE reach IS NOT 'listed'"),
            [("CL_COMMAND_NATIVE_KERNEL", "any")] * has("native-kernels"),
        )

    @needs("bounded-svm", "on-host")  # It gives a kernel the host's plain memory.
    def test_svm(self):
        self.assertEqual(
            launches(self.record(CLIENT, "svm_reach")),
            {
                1: ("listed", "4"),
                2: ("listed", "256"),
                3: ("listed", "256,512"),
                4: ("listed", "256,512"),
                5: ("any", "512"),
                6: ("any", None),
            },
        )

    @needs("svm", "doubles")
    def test_an_argument_that_may_be_an_unknown_object_is_no_scalar(self):
        listed, unknown = ("listed", "4"), ("any", None)
        self.assertEqual(
            launches(self.record(CLIENT, "unseen_objects")),
            {1: listed, 2: unknown, 3: unknown, 4: listed, 5: unknown},
        )

    def test_usm(self):
        for _, trace in self.both_ways(CLIENT, "usm_reach", env=FakeDriver(self.folder).env):
            self.assertEqual(
                query(
                    trace,
                    "SELECT m.kind, bytes, unreleased FROM memory_objects m JOIN calls "
                    "ON memory_id = m.id AND calls.kind = 'create-memory' WHERE bytes >= 100",
                ),
                [("usm-host", 100, 1), ("usm-shared", 200, 1), ("usm-device", 300, 0)],
            )
            self.assertEqual(
                query(trace, "SELECT kind, reach FROM commands WHERE bytes ORDER BY bytes"),
                [(kind, "listed") for kind in ("write", "write", "copy", "read", "read")]
                + [("copy", "any")],
            )
            self.assertEqual(
                launches(trace),
                {
                    1: ("listed", "200"),
                    2: ("listed", "200,100"),
                    3: ("device", "200,100"),
                    4: ("any", "200,100"),
                    5: ("device", "200,100"),
                    6: ("any", None),
                },
            )

    def test_system_svm_is_assumed_until_it_is_denied(self):
        trace = self.record(CLIENT, "usm_reach", env=FakeDriver(self.folder, system_svm=True).env)
        self.assertEqual([launches(trace)[number][0] for number in (1, 2)], ["any", "listed"])

    def test_global_variables(self):
        trace = self.record(CLIENT, "run", env=FakeDriver(self.folder, global_variables=4).env)
        self.assertEqual(launches(trace), {1: ("device", "4")})

    def test_an_fpga_is_not_asked_and_may_have_channels(self):
        driver = FakeDriver(self.folder, platform="Xilinx", log=True)
        self.assertEqual(launches(self.record(CLIENT, "run", env=driver.env)), {1: ("device", "4")})
        self.assertEqual(driver.calls("clGetKernelArg") + driver.calls("clGetKernelWork"), [])

    @needs("command-buffers", "pocl")
    def test_command_buffers(self):
        shape = "SELECT reach || runs_singly FROM stored_shapes"
        for variant, expected in ("alone", "device1"), ("sharing", "any0"):
            for _, trace in self.both_ways(CLIENT, "command_buffer", variant):
                self.assertEqual(value(trace, shape), expected)

    @needs("command-buffers")
    def test_later_command_buffers_may_follow_themselves_on_an_in_order_queue(self):
        (self.folder / "later.c").write_text(LATER_VERSION)
        run("gcc", "-shared", "-fPIC", "later.c", "-o", "later.so", cwd=self.folder)
        env = self.preload_environment("trace.db")
        env["LD_PRELOAD"] += f":{self.folder}/later.so"
        run(CLIENT, "command_buffer", "alone", env=env)
        self.assertEqual(
            value(self.folder / "trace.db", "SELECT runs_singly FROM stored_shapes"), 0
        )
