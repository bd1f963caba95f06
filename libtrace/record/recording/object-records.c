/* Records the calls that make, change and release objects, but for queues and events. */
#include "libtrace/record/recording/calls.h"
#include "libtrace/record/recording/definitions.h"
#include "libtrace/record/recording/harvest.h"
#include "libtrace/record/recording/lasting-records.h"
#include "libtrace/record/recording/runtime-threads.h"
#include "libtrace/record/recording/text.h"

/* Each of these takes what a call has returned, and gives the `object` of the call's record. */

static ClgSpoolId define_context(ClgInvocation *call, cl_context context)
{
    return clg_define_object(CLG_RECORD_CONTEXT, clg_context_id(context), &(ClgRecordHead){0},
                             sizeof(ClgRecordHead), clg_call_gives(call));
}

static ClgSpoolId define_view(ClgInvocation *call, ClgMemoryView view)
{
    ClgMemoryRecord record = {
        .context = view.context,
        .parent = view.parent,
        .flags = view.flags,
        .size = view.size,
        .host_address = view.address,
        .origin = view.origin,
        .kind = view.kind,
    };
    return view.id != 0 ? clg_define_object(CLG_RECORD_MEMORY, view.id, &record, sizeof record,
                                            clg_call_gives(call))
                        : 0;
}

static ClgSpoolId define_memory(ClgInvocation *call, cl_mem memory)
{
    return define_view(call, clg_memory_find(memory));
}

static ClgSpoolId define_allocation(ClgInvocation *call, const void *pointer)
{
    return define_view(call, clg_svm_find(pointer));
}

static ClgSpoolId define_program(ClgInvocation *call, cl_program program)
{
    ClgObjectId id = clg_program_find(program).id;
    if (id != 0)
        clg_define_object(CLG_RECORD_UNFINISHED, id, NULL, 0, clg_call_gives(call));
    return 0;
}

static ClgSpoolId define_kernel(ClgInvocation *call, cl_kernel kernel)
{
    ClgKernelState *state = clg_kernel_find(kernel);
    if (state == NULL)
        return 0;
    state->tag = clg_text_id(state->name);
    ClgKernelRecord record = {.name = state->tag, .build = state->program.build};
    return clg_define_object(CLG_RECORD_KERNEL, state->id, &record, sizeof record,
                             clg_call_gives(call));
}

/* clang-format off */
#define DEFINE(call, made) \
    _Generic(made, cl_context: define_context, cl_mem: define_memory, void *: define_allocation, \
             cl_program: define_program, cl_kernel: define_kernel)(call, made)
/* clang-format on */

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define CLG_HELPER(name, parameters)
#define CLG_WRAPPED(...)
#undef CLG_MAKER
#define CLG_MAKER(scope, Result, name, kind, parameters, arguments)                                \
    Result clg_on_##name(ClgInvocation *call, CLG_UNPACK parameters)                               \
    {                                                                                              \
        CLG_NOTE_RUNTIME_THREADS_IF(CLG_CALL_##kind == CLG_CALL_CREATE_CONTEXT, call);             \
        cl_int *program_error = error;                                                             \
        cl_int result = CL_INVALID_OPERATION;                                                      \
        error = &result;                                                                           \
        clg_call_begin(call, 0, false);                                                            \
        Result made = clg_pass_##name(call, CLG_UNPACK arguments);                                 \
        clg_call_end_creation(call, made != NULL ? DEFINE(call, made) : 0, result, program_error); \
        return made;                                                                               \
    }
#include "libtrace/record/routes/api.def"
/* NOLINTEND(bugprone-macro-parentheses) */

cl_int clg_on_clGetPlatformIDs(ClgInvocation *call, cl_uint capacity, cl_platform_id *platforms,
                               cl_uint *count)
{
    CLG_NOTE_RUNTIME_THREADS(call);
    clg_call_begin(call, 0, false);
    return clg_call_end(call, clg_pass_clGetPlatformIDs(call, capacity, platforms, count));
}

/* The program may have taken only the first. Other platforms and types are not asked for, as that
 * could start drivers which the program leaves alone. */
static void define_offered_devices(ClgRoute route, cl_platform_id platform, cl_device_type type)
{
    enum { MOST_OFFERED = 64 };
    cl_device_id devices[MOST_OFFERED] = {0};
    CLG_ASK(route, clGetDeviceIDs, platform, type, MOST_OFFERED, devices, NULL);
    for (int i = 0; i < MOST_OFFERED && devices[i] != NULL; i++) {
        const ClgDeviceView *device = clg_device_find(route, devices[i]);
        if (device != NULL)
            clg_define_device(CLG_RECORD_OFFERED_DEVICE, device);
    }
}

cl_int clg_on_clGetDeviceIDs(ClgInvocation *call, cl_platform_id platform, cl_device_type type,
                             cl_uint capacity, cl_device_id *devices, cl_uint *count)
{
    CLG_NOTE_RUNTIME_THREADS(call);
    clg_call_begin(call, 0, false);
    cl_int result = clg_pass_clGetDeviceIDs(call, platform, type, capacity, devices, count);
    if (result == CL_SUCCESS && devices != NULL && clg_state == CLG_RUNNING)
        define_offered_devices(call->route, platform, type);
    return clg_call_end(call, result);
}

void *clg_on_clSVMAlloc(ClgInvocation *call, cl_context context, cl_svm_mem_flags flags,
                        size_t size, cl_uint alignment)
{
    clg_call_begin(call, 0, false);
    void *pointer = clg_pass_clSVMAlloc(call, context, flags, size, alignment);
    cl_int result = pointer != NULL ? CL_SUCCESS : CL_MEM_OBJECT_ALLOCATION_FAILURE;
    clg_call_end_creation(call, define_allocation(call, pointer), result, NULL);
    return pointer;
}

cl_int clg_on_clCreateKernelsInProgram(ClgInvocation *call, cl_program program, cl_uint capacity,
                                       cl_kernel *created, cl_uint *count)
{
    cl_uint own_count = 0;
    count = count == NULL && created != NULL ? &own_count : count;
    clg_call_begin(call, 0, false);
    cl_int result = clg_pass_clCreateKernelsInProgram(call, program, capacity, created, count);
    cl_uint n_made = result == CL_SUCCESS && created != NULL ? *count : 0;
    ClgSpoolId first = 0;
    for (cl_uint i = 0; i < n_made && i < capacity; i++) {
        ClgSpoolId id = define_kernel(call, created[i]);
        first = i == 0 ? id : first;
    }
    clg_call_end_creation(call, first, result, NULL);
    return result;
}

cl_int clg_on_clSetKernelArg(ClgInvocation *call, cl_kernel kernel, cl_uint index, size_t size,
                             const void *value)
{
    cl_int result = clg_pass_clSetKernelArg(call, kernel, index, size, value);
    return result == CL_SUCCESS ? result : clg_call_record_failure(call, result);
}

cl_int clg_on_clSetKernelArgSVMPointer(ClgInvocation *call, cl_kernel kernel, cl_uint index,
                                       const void *pointer)
{
    cl_int result = clg_pass_clSetKernelArgSVMPointer(call, kernel, index, pointer);
    return result == CL_SUCCESS ? result : clg_call_record_failure(call, result);
}

/* Only an object's last release is recorded, and `id` is 0 for any other. */
static void begin_release(ClgInvocation *call, ClgObjectId id)
{
    if (id != 0) {
        clg_call_begin(call, id, false);
        clg_object_end(id);
    }
}

cl_int clg_on_clReleaseContext(ClgInvocation *call, cl_context context)
{
    ClgObjectId id = clg_context_release(context);
    if (id != 0)
        clg_harvest_before_release(0);
    begin_release(call, id);
    return clg_call_end(call, CLG_FORWARD(call, clReleaseContext, context));
}

cl_int clg_on_clReleaseMemObject(ClgInvocation *call, cl_mem memory)
{
    uint64_t size = 0;
    ClgObjectId id = clg_memory_release(memory, &size);
    if (id != 0)
        clg_harvest_before_release(size);
    begin_release(call, id);
    return clg_call_end(call, CLG_FORWARD(call, clReleaseMemObject, memory));
}

cl_int clg_on_clReleaseProgram(ClgInvocation *call, cl_program program)
{
    begin_release(call, clg_program_release(program));
    return clg_call_end(call, CLG_FORWARD(call, clReleaseProgram, program));
}

cl_int clg_on_clReleaseKernel(ClgInvocation *call, cl_kernel kernel)
{
    begin_release(call, clg_kernel_release(kernel));
    return clg_call_end(call, CLG_FORWARD(call, clReleaseKernel, kernel));
}

/* A free is recorded even if the allocation is unknown, since it may wait for the device. */
static void begin_free(ClgInvocation *call, const void *pointer)
{
    ClgObjectId id = clg_svm_release(pointer, CLG_THEN_FORGET);
    clg_object_end(id);
    clg_call_begin(call, id, false);
}

void clg_on_clSVMFree(ClgInvocation *call, cl_context context, void *pointer)
{
    begin_free(call, pointer);
    CLG_FORWARD(call, clSVMFree, context, pointer);
    clg_call_end(call, CL_SUCCESS);
}

cl_int clg_on_clMemFreeINTEL(ClgInvocation *call, cl_context context, void *pointer)
{
    begin_free(call, pointer);
    return clg_call_end(call, CLG_FORWARD(call, clMemFreeINTEL, context, pointer));
}
