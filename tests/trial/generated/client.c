/* trial-generated SEED: runs a program of tests/analysis/safety on the fake driver, in still time.
 *
 * That driver carries out every command as early as it can, so a race does not show in the data.
 * At the end the generator's verdict is taken on the calls that the driver has received. If some
 * schedule would give another result, HARM_NS pass, which a trial then reports as its loss. */
#include "kernels/example.h"
#include "tests/fake-icd/fake.h"
#include "tests/trial/generated/received.h"
#include "tests/trial/simulated-time.h"

#include <CL/cl_ext.h>
#include <semaphore.h>
#include <stdio.h>

#define HARM_NS 4000000000
#define BUILD_NS 2000000
enum { BYTES = N_PIECES * sizeof(uint64_t), PAGE = 4096, LAST_STEP = 17 };

static const char source[] = "kernel void client_step(from, to, index, state, ns) {}";

static Program *program;
static ExampleDevice device;
static cl_command_queue queues[MOST_QUEUES];
static cl_kernel kernels[LAST_STEP + 1];
static cl_event events[MOST_OPERATIONS + 1];
static void *handles[N_MEMORIES];     /* a cl_mem, or else the storage */
static uint64_t *storage[N_MEMORIES]; /* where it is known */
static int log_file;

static __typeof__(clSharedMemAllocINTEL) *allocate_shared, *allocate_on_device;
static __typeof__(clMemFreeINTEL) *free_usm;
static __typeof__(clEnqueueMemcpyINTEL) *copy_usm;
static __typeof__(clSetKernelArgMemPointerINTEL) *set_usm;

static uint64_t mix(uint64_t a, uint64_t b)
{
    uint64_t mixed = (a ^ (b + 1) * 0x9e3779b97f4a7c15U) * 0xbf58476d1ce4e5b9U;
    return mixed ^ mixed >> 31;
}

static uint64_t fold(uint64_t value, const uint64_t *memory, Place place)
{
    for (int i = place.first; i < place.first + place.count; i++)
        value = mix(value, memory[i]);
    return value;
}

static void spread(uint64_t value, uint64_t *memory, Place place, bool updates)
{
    for (int i = 0; i < place.count; i++)
        memory[place.first + i] = mix(value, updates ? memory[place.first + i] : (uint64_t)i);
}

static void compute(const Operation *op, const uint64_t *from, uint64_t *to, uint64_t argument)
{
    uint64_t *hidden = storage[op->hidden.memory];
    uint64_t value = fold(fold(mix(op->line, argument), from, op->from), hidden, op->hidden);
    spread(value, hidden, op->hidden, true);
    spread(value, to, op->to, op->updates);
}

static void run_step(const FakeValue *values, G_GNUC_UNUSED size_t items)
{
    compute(&program->operations[values[2].u32], values[0].pointer, values[1].pointer,
            values[3].u64);
}

const FakeNativeKernel client_step = {"client_step", run_step, 4};

static bool is_usm(int memory)
{
    return memory == IN_PLACE ? program->in_place == IN_PLACE_SVM
                              : memory >= FIRST_SCRATCH && program->scratch_is_usm;
}

static cl_kernel prepare_kernel(const Operation *op)
{
    cl_kernel *kernel = &kernels[op->line / 10];
    if (*kernel == NULL) {
        *kernel = example_kernel(&device, "client_step");
        bool reaches_host = op->hidden.memory >= IN_PLACE && op->hidden.memory < FIRST_MAPPING;
        if (op->hidden.memory != NO_MEMORY)
            clSetKernelExecInfo(*kernel,
                                reaches_host ? CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL
                                             : CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL,
                                sizeof(cl_bool), &(cl_bool){CL_TRUE});
    }
    const int memories[] = {op->from.memory, op->to.memory};
    for (cl_uint i = 0; i < 2; i++) {
        if (is_usm(memories[i]))
            set_usm(*kernel, i, handles[memories[i]]);
        else
            SET_ARG(*kernel, i, cl_mem, handles[memories[i]]);
    }
    SET_ARG(*kernel, 2, cl_uint, (cl_uint)(op - program->operations));
    SET_ARG(*kernel, 3, cl_ulong, op->takes_state ? *storage[STATE] : 0);
    SET_ARG(*kernel, 4, cl_ulong, (cl_ulong)op->ns);
    return *kernel;
}

/* An artificial function has no line of its own, so its calls are blamed on its caller's. */
#define AT_CALLER static inline __attribute__((always_inline, artificial))

AT_CALLER void enqueue(const Operation *op)
{
    cl_command_queue queue = queues[op->queue];
    cl_event *event = &events[op - program->operations + 1];
#define EVENTS op->event != 0, op->event != 0 ? &events[op->event] : NULL, event
    bool reads = op->command == CLG_COMMAND_READ;
    Place buffer = reads ? op->from : op->to;
    size_t offset = (size_t)buffer.first * sizeof(uint64_t);
    size_t size = (size_t)buffer.count * sizeof(uint64_t);
    uint64_t *from = storage[op->from.memory];
    uint64_t *to = storage[op->to.memory];
    if (op->command == CLG_COMMAND_KERNEL)
        clEnqueueTask(queue, prepare_kernel(op), EVENTS);
    else if (op->command == CLG_COMMAND_BARRIER)
        clEnqueueBarrierWithWaitList(queue, EVENTS);
    else if (op->command == CLG_COMMAND_MAP)
        storage[op->to.memory] =
            clEnqueueMapBuffer(queue, handles[op->from.memory], op->blocking,
                               CL_MAP_READ | CL_MAP_WRITE, 0, BYTES, EVENTS, NULL);
    else if (op->command == CLG_COMMAND_UNMAP)
        clEnqueueUnmapMemObject(queue, handles[op->to.memory], from, EVENTS);
    else if (is_usm(buffer.memory))
        copy_usm(queue, op->blocking, to + op->to.first, from + op->from.first, size, EVENTS);
    else if (reads)
        clEnqueueReadBuffer(queue, handles[buffer.memory], op->blocking, offset, size,
                            to + op->to.first, EVENTS);
    else
        clEnqueueWriteBuffer(queue, handles[buffer.memory], op->blocking, offset, size,
                             from + op->from.first, EVENTS);
}

/* The program's variables are new only if the driver has taken the time to build it. */
AT_CALLER void build(int globals)
{
    int64_t before_ns = read_time();
    cl_program built =
        clCreateProgramWithSource(device.context, 1, &(const char *){source}, NULL, NULL);
    clBuildProgram(built, 0, NULL, NULL, NULL, NULL);
    clReleaseProgram(built);
    handles[globals] = storage[globals] =
        read_time() - before_ns >= BUILD_NS ? g_malloc0(BYTES) : storage[globals - 1];
}

AT_CALLER void make_call(const Operation *op)
{
    int made = op->to.memory;
    cl_int status = CL_QUEUED;
    if (op->kind == OP_COMMAND)
        enqueue(op);
    else if (op->kind == OP_FINISH)
        clFinish(queues[op->queue]);
    else if (op->kind == OP_WAIT)
        clWaitForEvents(1, &events[op->event]);
    else if (op->kind == OP_CREATE && is_usm(made))
        handles[made] = storage[made] =
            allocate_on_device(device.context, device.id, NULL, BYTES, 0, NULL);
    else if (op->kind == OP_CREATE)
        handles[made] = clCreateBuffer(device.context, 0, BYTES, NULL, NULL);
    else if (op->kind == OP_RELEASE && is_usm(op->from.memory))
        free_usm(device.context, handles[op->from.memory]);
    else if (op->kind == OP_RELEASE)
        clReleaseMemObject(handles[op->from.memory]);
    else if (op->kind == OP_BUILD)
        build(made);
    while (op->kind == OP_POLL && status > CL_COMPLETE) {
        clGetEventInfo(events[op->event], CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status,
                       NULL);
        pass_time(status > CL_COMPLETE ? 100 * US : 0);
    }
}

/* Each step of a program gets a line of source. */
#define STEP(number)                                                                               \
    static void step_##number(const Operation *op)                                                 \
    {                                                                                              \
        make_call(op);                                                                             \
    }
STEP(1)
STEP(2)
STEP(3)
STEP(4)
STEP(5)
STEP(6)
STEP(7)
STEP(8)
STEP(9)
STEP(10)
STEP(11)
STEP(12)
STEP(13)
STEP(14)
STEP(15)
STEP(16)
STEP(17)

static void perform(const Operation *op)
{
    static void (*const steps[LAST_STEP])(const Operation *) = {
        step_1,  step_2,  step_3,  step_4,  step_5,  step_6,  step_7,  step_8, step_9,
        step_10, step_11, step_12, step_13, step_14, step_15, step_16, step_17};
    dprintf(log_file, OPERATION_MARK, (int)(op - program->operations));
    if (op->kind != OP_HOST) {
        steps[MIN((op->line + 4) / 10, LAST_STEP) - 1](op);
        return;
    }
    compute(op, storage[op->from.memory], storage[op->to.memory], 0);
    pass_time(op->ns);
}

static struct {
    sem_t has_work;
    sem_t is_done;
    const Operation *op;
} second_thread;

static void *run_second_thread(void *unused)
{
    while (sem_wait(&second_thread.has_work) == 0) {
        perform(second_thread.op);
        sem_post(&second_thread.is_done);
    }
    return unused;
}

static void hand_over(const Operation *op)
{
    if (second_thread.op == NULL)
        g_thread_new("second", run_second_thread, NULL);
    second_thread.op = op;
    sem_post(&second_thread.has_work);
    sem_wait(&second_thread.is_done);
}

/* The host ends by looking at all memory. The fake driver has no command buffers. */
static void adapt_program(void)
{
    Operation *op = program->operations;
    for (; op < program->operations + program->n_operations; op++)
        op->hidden = op->hidden.memory == PENDING ? (Place){0} : op->hidden;
    Place state = {STATE, 0, N_PIECES};
    for (int memory = FIRST_MAPPING - 1; memory >= FIRST_BUFFER; memory--) {
        Place seen = {memory < IN_PLACE ? FIRST_ARRAY : memory, 0, N_PIECES};
        if (memory < IN_PLACE)
            *op++ = (Operation){OP_COMMAND,
                                900,
                                .from = {memory, 0, N_PIECES},
                                .to = seen,
                                .command = CLG_COMMAND_READ,
                                .blocking = true};
        *op++ = (Operation){OP_HOST, 900, .from = seen, .to = state, .updates = true};
    }
    program->n_operations = (int)(op - program->operations);
}

static void open_driver(void)
{
    log_file = memfd_create("log", 0);
    fcntl(log_file, F_SETFL, O_APPEND);
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", log_file);
    g_setenv("FAKE_ICD_LOG", path, TRUE);
    g_setenv("FAKE_ICD_LAZY", program->driver.lazy ? "1" : "0", TRUE);
    g_setenv("FAKE_ICD_READS_BLOCK", program->driver.reads_block ? "1" : "0", TRUE);
    g_setenv("FAKE_ICD_BUILD_NS", G_STRINGIFY(BUILD_NS), TRUE);
    device = example_open(program->device_type == CLG_DEVICE_GPU ? "gpu" : "cpu", source);
    cl_platform_id platform = NULL;
    CHECK(clGetPlatformIDs(1, &platform, NULL));
    allocate_shared = clGetExtensionFunctionAddressForPlatform(platform, "clSharedMemAllocINTEL");
    allocate_on_device =
        clGetExtensionFunctionAddressForPlatform(platform, "clDeviceMemAllocINTEL");
    free_usm = clGetExtensionFunctionAddressForPlatform(platform, "clMemFreeINTEL");
    copy_usm = clGetExtensionFunctionAddressForPlatform(platform, "clEnqueueMemcpyINTEL");
    set_usm = clGetExtensionFunctionAddressForPlatform(platform, "clSetKernelArgMemPointerINTEL");
    for (int i = 0; i < program->n_queues; i++)
        queues[i] = example_queue(
            &device, program->out_of_order[i] ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0);
}

/* The fake driver maps a buffer where it lies, which gives kernels a way to it out of sight. */
static void make_memory(int memory)
{
    if (is_usm(memory)) {
        handles[memory] = storage[memory] =
            allocate_shared(device.context, device.id, NULL, BYTES, 0, NULL);
    } else if (memory > IN_PLACE ||
               (memory == IN_PLACE && program->in_place == IN_PLACE_HOST_POINTER)) {
        storage[memory] = aligned_alloc(PAGE, PAGE);
        handles[memory] = memory == IN_PLACE
                              ? example_buffer(&device, CL_MEM_USE_HOST_PTR, BYTES, storage[memory])
                              : NULL;
    } else {
        handles[memory] = example_buffer(&device, 0, BYTES, NULL);
        storage[memory] =
            clEnqueueMapBuffer(queues[0], handles[memory], CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                               BYTES, 0, NULL, NULL, NULL);
    }
    spread((uint64_t)memory, storage[memory], (Place){memory, 0, N_PIECES}, false);
    if (memory < IN_PLACE)
        CHECK(clEnqueueUnmapMemObject(queues[0], handles[memory], storage[memory], 0, NULL, NULL));
}

int main(int argc, char **argv)
{
    if (argc != 2)
        example_fail("usage: trial-generated SEED");
    program = program_generate((guint32)strtoul(argv[1], NULL, 10));
    adapt_program();
    open_driver();
    for (int memory = FIRST_BUFFER; memory <= STATE; memory++)
        make_memory(memory);
    CHECK(clFinish(queues[0]));
    for (const Operation *op = program->operations;
         op < program->operations + program->n_operations; op++)
        (op->thread == 0 ? perform : hand_over)(op);
    printf("%016" G_GINT64_MODIFIER "x\n", fold(0, storage[STATE], (Place){STATE, 0, N_PIECES}));
    g_autofree char *log = NULL;
    g_assert_true(g_file_get_contents(g_getenv("FAKE_ICD_LOG"), &log, NULL, NULL));
    if (!received_keeps_result(program, log, handles))
        pass_time(HARM_NS);
    return 0;
}
