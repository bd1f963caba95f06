#include "tests/trial/generated/calls.h"

#include "kernels/example.h"
#include "tests/fake-icd/fake.h"
#include "tests/support/usm.h"
#include "tests/trial/simulated-time.h"

#define BUILD_NS 2000000
enum { BYTES = N_PIECES * sizeof(uint64_t), PAGE = 4096 };

static const char source[] = "kernel void client_step(from, to, index, state, ns) {}";

static const Program *program;
static ExampleDevice device;
static cl_command_queue queues[MOST_QUEUES];
static cl_kernel kernels[MOST_OPERATIONS];
static cl_event events[MOST_OPERATIONS + 1];
void *handles[N_MEMORIES];
static uint64_t *storage[N_MEMORIES]; /* where it is known */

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

static void enqueue(const Operation *op)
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
static void build(int globals)
{
    int64_t before_ns = read_time();
    cl_program built =
        clCreateProgramWithSource(device.context, 1, &(const char *){source}, NULL, NULL);
    clBuildProgram(built, 0, NULL, NULL, NULL, NULL);
    clReleaseProgram(built);
    handles[globals] = storage[globals] =
        read_time() - before_ns >= BUILD_NS ? g_malloc0(BYTES) : storage[globals - 1];
}

void calls_make(const Operation *op)
{
    int made = op->to.memory;
    cl_int status = CL_QUEUED;
    if (op->kind == OP_HOST) {
        compute(op, storage[op->from.memory], storage[made], 0);
        pass_time(op->ns);
    }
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

static void open_driver(void)
{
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

/* Where a buffer lies is taken from the driver, so that kernels can reach it out of sight. */
static void make_memory(int memory)
{
    bool is_host_pointer = memory == IN_PLACE && program->in_place == IN_PLACE_HOST_POINTER;
    if (is_usm(memory)) {
        handles[memory] = storage[memory] =
            allocate_shared(device.context, device.id, NULL, BYTES, 0, NULL);
    } else if (memory > IN_PLACE) {
        storage[memory] = aligned_alloc(PAGE, PAGE);
    } else {
        cl_mem buffer = example_buffer(&device, is_host_pointer ? CL_MEM_USE_HOST_PTR : 0, BYTES,
                                       is_host_pointer ? aligned_alloc(PAGE, PAGE) : NULL);
        handles[memory] = buffer;
        storage[memory] = (void *)buffer->data;
    }
    spread((uint64_t)memory, storage[memory], (Place){memory, 0, N_PIECES}, false);
}

void calls_begin(const Program *generated)
{
    program = generated;
    open_driver();
    for (int memory = FIRST_BUFFER; memory <= STATE; memory++)
        make_memory(memory);
    if (program->in_place == IN_PLACE_MAPPED)
        clEnqueueMapBuffer(queues[0], handles[IN_PLACE], CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                           BYTES, 0, NULL, NULL, NULL);
}

uint64_t calls_result(void)
{
    return fold(0, storage[STATE], (Place){STATE, 0, N_PIECES});
}
