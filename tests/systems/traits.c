/* Tries what libtrace/drivers/traits.c says of the driver of the first device.
 *
 *     driver-traits              prints each trait as the table has it and as it was found
 *     driver-traits --features   prints a word for each feature that some tests need
 *
 * The exit status is 1 if the table claims a trait that was not found. */
#include "libtrace/drivers/traits.h"
#include "kernels/example.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PATIENCE_S = 60, TEXT_SIZE = 16384, LARGE_SIZE = 128 << 20, MANY_EVENTS = 30000 };

/* A long kernel lasts this long, and a call that takes half of that has waited for it. */
#define LONG_S 0.2

static const char source[] = "kernel void spin(global uint *out, uint n) {\n"
                             "    uint x = out[0];\n"
                             "    for (uint i = 0; i < n; i++) x = x * x + i;\n"
                             "    out[get_global_id(0)] = x;\n"
                             "}\n"
                             "kernel void stacked(global uint *out) {\n"
                             "    uint a[256];\n"
                             "    for (uint i = 0; i < 256; i++) a[i] = out[i];\n"
                             "    for (uint i = 0; i < 256; i++) a[out[i] % 256] += a[i];\n"
                             "    out[0] = a[out[1] % 256];\n"
                             "}\n";

static ExampleDevice device;
static cl_command_queue queue;
static cl_kernel spin;
static cl_mem buffer;
static cl_uint long_steps;
static cl_uint words[256];

static cl_mem new_buffer(void)
{
    return example_buffer(&device, CL_MEM_COPY_HOST_PTR, sizeof words, words);
}

static cl_event launch(cl_command_queue on, cl_mem out, cl_uint steps, size_t size, cl_event after)
{
    cl_event event;
    SET_ARG(spin, 0, cl_mem, out);
    SET_ARG(spin, 1, cl_uint, steps);
    CHECK(clEnqueueNDRangeKernel(on, spin, 1, NULL, &size, &size, after != NULL,
                                 after != NULL ? &after : NULL, &event));
    return event;
}

static double time_launch(cl_uint steps, size_t size)
{
    double begin = example_seconds();
    cl_event event = launch(queue, buffer, steps, size, NULL);
    CHECK(clFinish(queue));
    CHECK(clReleaseEvent(event));
    return example_seconds() - begin;
}

/* The source differs each time, so that the driver has nothing of it in a cache. */
static void set_up(void)
{
    char fresh[sizeof source + 64];
    snprintf(fresh, sizeof fresh, "%skernel void at_%.0f() {}", source, example_seconds() * 1e9);
    device = example_open("0", fresh);
    queue = example_queue(&device, CL_QUEUE_PROFILING_ENABLE);
    spin = example_kernel(&device, "spin");
    buffer = new_buffer();
    time_launch(1, 1);
    for (long_steps = 1000; long_steps < 1U << 31 && time_launch(long_steps, 1) < LONG_S;)
        long_steps *= 2;
}

static cl_int ask_time(cl_event event, cl_profiling_info which, cl_ulong *ns)
{
    *ns = 0;
    return clGetEventProfilingInfo(event, which, sizeof *ns, ns, NULL);
}

static cl_ulong time_of(cl_event event, cl_profiling_info which)
{
    cl_ulong ns;
    CHECK(ask_time(event, which, &ns));
    return ns;
}

static bool has_waited(double begin)
{
    return example_seconds() - begin > LONG_S / 2;
}

static cl_event start_long_kernel(void)
{
    cl_event event = launch(queue, buffer, long_steps, 1, NULL);
    CHECK(clFlush(queue));
    usleep((useconds_t)(LONG_S * 1e5));
    return event;
}

static bool end_query_is_inert(void)
{
    cl_event running = start_long_kernel();
    double begin = example_seconds();
    ask_time(running, CL_PROFILING_COMMAND_END, &(cl_ulong){0});
    return !has_waited(begin);
}

static bool end_proves_success(void)
{
    cl_event gate = clCreateUserEvent(device.context, NULL);
    cl_event failing = launch(queue, buffer, 1, 1, gate);
    CHECK(clSetUserEventStatus(gate, -1));
    clWaitForEvents(1, &failing);
    cl_ulong ns;
    return ask_time(failing, CL_PROFILING_COMMAND_END, &ns) != CL_SUCCESS || ns == 0;
}

static bool events_are_plentiful(void)
{
    for (int i = 1; i <= MANY_EVENTS; i++) {
        CHECK(clEnqueueMarkerWithWaitList(queue, 0, NULL, &(cl_event){NULL}));
        if (i % 100 == 0)
            CHECK(clFinish(queue));
    }
    return true;
}

static void CL_CALLBACK note_end(cl_mem memory, void *is_gone)
{
    (void)memory;
    *(_Atomic bool *)is_gone = true;
}

static bool events_let_buffers_go(void)
{
    static _Atomic bool is_gone;
    cl_mem brief = new_buffer();
    CHECK(clSetMemObjectDestructorCallback(brief, note_end, (void *)&is_gone));
    launch(queue, brief, 1, 1, NULL);
    time_launch(1, 1);
    CHECK(clReleaseMemObject(brief));
    time_launch(long_steps, 1);
    return is_gone;
}

static bool timestamps_are_cheap(void)
{
    enum { COUNT = 200 };
    cl_event events[COUNT];
    for (int i = 0; i < COUNT; i++)
        events[i] = launch(queue, buffer, 1, 1, NULL);
    CHECK(clFinish(queue));
    int n_cheap = 0;
    for (int i = 0; i < COUNT; i++) {
        double begin = example_seconds();
        time_of(events[i], CL_PROFILING_COMMAND_END);
        n_cheap += example_seconds() - begin < 0.5e-6;
    }
    return n_cheap > COUNT / 2;
}

static bool tells_private_memory(void)
{
    cl_kernel kernels[] = {spin, example_kernel(&device, "stacked")};
    cl_ulong sizes[2];
    for (int i = 0; i < 2; i++)
        CHECK(clGetKernelWorkGroupInfo(kernels[i], device.id, CL_KERNEL_PRIVATE_MEM_SIZE,
                                       sizeof *sizes, &sizes[i], NULL));
    return sizes[0] == 0 && sizes[1] > 0;
}

static bool times_need_no_profiling(void)
{
    cl_event event = launch(example_queue(&device, 0), buffer, 1, 1, NULL);
    CHECK(clWaitForEvents(1, &event));
    return ask_time(event, CL_PROFILING_COMMAND_END, &(cl_ulong){0}) == CL_SUCCESS;
}

static bool compiles_at_launch(void)
{
    return time_launch(1, 3) > 0.005 && time_launch(1, 5) > 0.005;
}

static bool pageable_memory_blocks(void)
{
    cl_mem large = example_buffer(&device, 0, LARGE_SIZE, NULL);
    char *bytes = memset(example_allocate(LARGE_SIZE, 1), 1, LARGE_SIZE);
    CHECK(clEnqueueWriteBuffer(queue, large, CL_TRUE, 0, LARGE_SIZE, bytes, 0, NULL, NULL));
    CHECK(clFinish(queue));
    bool blocks = false;
    for (int reads = 0; reads <= 1; reads++) {
        double begin = example_seconds();
        CHECK(reads
                  ? clEnqueueReadBuffer(queue, large, CL_FALSE, 0, LARGE_SIZE, bytes, 0, NULL, NULL)
                  : clEnqueueWriteBuffer(queue, large, CL_FALSE, 0, LARGE_SIZE, bytes, 0, NULL,
                                         NULL));
        double in_call = example_seconds() - begin;
        CHECK(clFinish(queue));
        blocks |= in_call > (example_seconds() - begin) / 2;
    }
    free(bytes);
    return blocks;
}

static bool first_host_use_blocks(void)
{
    cl_command_queue other = example_queue(&device, 0);
    cl_mem unused = new_buffer();
    start_long_kernel();
    double begin = example_seconds();
    launch(other, unused, 1, 1, NULL);
    return has_waited(begin);
}

static bool blocking_writes_wait(void)
{
    cl_mem other = new_buffer();
    CHECK(clEnqueueWriteBuffer(queue, other, CL_TRUE, 0, sizeof *words, words, 0, NULL, NULL));
    double begin = example_seconds();
    launch(queue, buffer, long_steps, 1, NULL);
    CHECK(clEnqueueWriteBuffer(queue, other, CL_TRUE, 0, sizeof *words, words, 0, NULL, NULL));
    return has_waited(begin);
}

static bool overlaps_queues(void)
{
    cl_command_queue other = example_queue(&device, CL_QUEUE_PROFILING_ENABLE);
    cl_mem second = new_buffer();
    launch(other, second, 1, 1, NULL);
    CHECK(clFinish(other));
    cl_event slow = start_long_kernel();
    cl_event quick = launch(other, second, 1, 1, NULL);
    CHECK(clFinish(other));
    cl_int status;
    CHECK(clGetEventInfo(slow, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
    CHECK(clReleaseEvent(quick));
    return status != CL_COMPLETE;
}

#define TRAIT(name)                                                                                \
    {                                                                                              \
#name, offsetof(ClgDriverTraits, name), name                                               \
    }
static const struct {
    const char *name;
    size_t offset;
    bool (*is_found)(void);
} traits[] = {
    TRAIT(end_query_is_inert),    TRAIT(end_proves_success),     TRAIT(events_are_plentiful),
    TRAIT(events_let_buffers_go), TRAIT(timestamps_are_cheap),   TRAIT(tells_private_memory),
    TRAIT(compiles_at_launch),    TRAIT(pageable_memory_blocks), TRAIT(first_host_use_blocks),
    TRAIT(blocking_writes_wait),  TRAIT(overlaps_queues),        TRAIT(times_need_no_profiling),
};

static cl_device_id first_device(void)
{
    cl_device_id id = example_find_device("0");
    if (id == NULL)
        example_fail("there is no such OpenCL device");
    return id;
}

static const char *device_text(cl_device_info which)
{
    static char text[TEXT_SIZE];
    CHECK(clGetDeviceInfo(first_device(), which, sizeof text, text, NULL));
    return text;
}

/* 0 if the device does not know the query. */
static cl_ulong device_number(cl_device_info which)
{
    cl_ulong number = 0;
    clGetDeviceInfo(first_device(), which, sizeof number, &number, NULL);
    return number;
}

static const char *platform_name(void)
{
    static char name[TEXT_SIZE];
    cl_platform_id platform = (cl_platform_id)device_number(CL_DEVICE_PLATFORM);
    CHECK(clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name, name, NULL));
    return name;
}

static const ClgDriverTraits *table_row(void)
{
    cl_device_type type = device_number(CL_DEVICE_TYPE);
    return clg_driver_traits(platform_name(), type & CL_DEVICE_TYPE_GPU   ? CLG_DEVICE_GPU
                                              : type & CL_DEVICE_TYPE_CPU ? CLG_DEVICE_CPU
                                                                          : CLG_DEVICE_ACCELERATOR);
}

static void print_feature(const char *name, bool is_present)
{
    if (is_present)
        puts(name);
}

static void print_features(void)
{
    const ClgDriverTraits *row = table_row();
    bool is_pocl = strstr(platform_name(), "Portable Computing") != NULL && row->runs_on_host;
    print_feature("pocl", is_pocl);
    print_feature("pocl-3", is_pocl && strncmp(device_text(CL_DRIVER_VERSION), "3.", 2) == 0);
    bool is_opencl_3 = strstr(device_text(CL_DEVICE_VERSION), "OpenCL 3") != NULL;
    print_feature("opencl-3", is_opencl_3);
    cl_ulong svm = is_opencl_3 ? device_number(CL_DEVICE_SVM_CAPABILITIES) : 0;
    print_feature("svm", svm != 0);
    /* Where kernels can reach all of the host's memory, no argument bounds their reach. */
    print_feature("bounded-svm", svm != 0 && !(svm & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM));
    /* Oclgrind interprets commands inside the program's waits, and takes no locks. */
    bool is_oclgrind = strstr(platform_name(), "Oclgrind") != NULL;
    print_feature("on-host", row->runs_on_host);
    print_feature("speed", !is_oclgrind);
    print_feature("own-threads", !is_oclgrind);
    print_feature("host-memory", device_number(CL_DEVICE_HOST_UNIFIED_MEMORY) != 0);
    print_feature("doubles", device_number(CL_DEVICE_DOUBLE_FP_CONFIG) != 0);
    print_feature("images", device_number(CL_DEVICE_IMAGE_SUPPORT) != 0);
    print_feature("sub-devices", device_number(CL_DEVICE_PARTITION_MAX_SUB_DEVICES) > 1);
    print_feature("out-of-order", device_number(CL_DEVICE_QUEUE_PROPERTIES) &
                                      CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    print_feature("native-kernels",
                  device_number(CL_DEVICE_EXECUTION_CAPABILITIES) & CL_EXEC_NATIVE_KERNEL);
    print_feature("command-buffers",
                  strstr(device_text(CL_DEVICE_EXTENSIONS), "cl_khr_command_buffer") != NULL);
    for (size_t i = 0; i < sizeof traits / sizeof *traits; i++)
        print_feature(traits[i].name, *((const char *)row + traits[i].offset));
}

/* Each trait gets a process, since a driver may crash or hang. It ends with these bits. */
enum { HAS_ANSWERED = 64, IS_IN_TABLE = 1, IS_FOUND = 2 };

/* Returns false if the table is wrong. */
static bool try_trait(size_t index)
{
    fflush(stdout);
    if (fork() == 0) {
        alarm(PATIENCE_S);
        if (index == 0) {
            printf("%s, ", device_text(CL_DEVICE_NAME));
            printf("%s %s\n\n", platform_name(), device_text(CL_DRIVER_VERSION));
            printf("%-24s %-6s %s\n", "trait", "table", "found");
        }
        bool is_in_table = *((const char *)table_row() + traits[index].offset);
        printf("%-24s %-6s ", traits[index].name, is_in_table ? "yes" : "no");
        fflush(stdout);
        set_up();
        _exit(HAS_ANSWERED | is_in_table * IS_IN_TABLE | traits[index].is_found() * IS_FOUND);
    }
    int status = 0;
    wait(&status);
    static const char *const verdicts[] = {"no", "no     the table is WRONG",
                                           "yes    the table is cautious", "yes"};
    int answer = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
    puts(answer & HAS_ANSWERED ? verdicts[answer & (IS_IN_TABLE | IS_FOUND)]
                               : "?      the driver failed or hung");
    return answer != (HAS_ANSWERED | IS_IN_TABLE);
}

int main(int argc, char **argv)
{
    if (argc > 1 && strcmp(argv[1], "--features") == 0) {
        print_features();
        return 0;
    }
    bool is_right = true;
    for (size_t i = 0; i < sizeof traits / sizeof *traits; i++)
        is_right &= try_trait(i);
    return !is_right;
}
