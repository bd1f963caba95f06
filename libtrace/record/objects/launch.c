/* Describes a launch of a kernel: its work-group limits, and all the memory that it can reach. */
#include "libtrace/record/base/process.h"
#include "libtrace/record/objects/command.h"
#include "libtrace/record/objects/reach.h"

enum { SPILL_MEM_SIZE_INTEL = 0x4109 }; /* Old headers lack it. */

/* Drivers answer only for some builds. */
static void ask_qualifiers(ClgRoute route, cl_kernel kernel, uint32_t count, ClgKernelFacts *facts)
{
    for (cl_uint i = 0; i < count; i++) {
        cl_kernel_arg_address_qualifier space = 0;
        cl_kernel_arg_type_qualifier type = 0;
        cl_kernel_arg_access_qualifier access = 0;
#define GET(name, value)                                                                           \
    CLG_ASK(route, clGetKernelArgInfo, kernel, i, name, sizeof(value), &(value), NULL)
        if (GET(CL_KERNEL_ARG_ADDRESS_QUALIFIER, space) != CL_SUCCESS)
            return;
        GET(CL_KERNEL_ARG_TYPE_QUALIFIER, type);
        GET(CL_KERNEL_ARG_ACCESS_QUALIFIER, access);
#undef GET
        facts->arguments[i].space = space;
        facts->arguments[i].read_only = space == CL_KERNEL_ARG_ADDRESS_CONSTANT ||
                                        (type & CL_KERNEL_ARG_TYPE_CONST) ||
                                        access == CL_KERNEL_ARG_ACCESS_READ_ONLY;
    }
}

static void ask_group_sizes(ClgRoute route, cl_kernel kernel, ClgKernelFacts *facts)
{
    size_t multiple = 0;
    size_t largest = 0;
    size_t required[3] = {0};
#define GET(name, value)                                                                           \
    CLG_ASK(route, clGetKernelWorkGroupInfo, kernel, facts->device->handle, name, sizeof(value),   \
            &(value), NULL)
    GET(CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, multiple);
    GET(CL_KERNEL_WORK_GROUP_SIZE, largest);
    GET(CL_KERNEL_COMPILE_WORK_GROUP_SIZE, required);
#undef GET
    facts->preferred_multiple = multiple <= INT32_MAX ? (uint32_t)multiple : 0;
    facts->largest_group = largest <= INT32_MAX ? (uint32_t)largest : 0;
    facts->has_required_size = required[0] != 0;
}

static int32_t ask_size(ClgRoute route, cl_kernel kernel, const ClgDeviceView *device,
                        cl_kernel_work_group_info name)
{
    cl_ulong size = UINT64_MAX;
    CLG_ASK(route, clGetKernelWorkGroupInfo, kernel, device->handle, name, sizeof size, &size,
            NULL);
    return size <= INT32_MAX ? (int32_t)size : CLG_NO_VALUE;
}

/* The driver's figure for local memory includes the arguments as they are now. */
static void ask_memory_sizes(ClgRoute route, cl_kernel kernel, const ClgKernelState *state,
                             ClgKernelFacts *facts)
{
    const ClgDeviceView *device = facts->device;
    if (device->traits->tells_private_memory)
        facts->private_bytes = ask_size(route, kernel, device, CL_KERNEL_PRIVATE_MEM_SIZE);
    if (device->traits->tells_spills)
        facts->spill_bytes = ask_size(route, kernel, device, SPILL_MEM_SIZE_INTEL);
    int64_t local = ask_size(route, kernel, device, CL_KERNEL_LOCAL_MEM_SIZE);
    if (local == CLG_NO_VALUE)
        return;
    for (uint32_t i = 0; i < state->n_arguments; i++) {
        if (clg_argument_is_local(&state->arguments[i], facts->arguments[i].space))
            local -= state->arguments[i].size;
    }
    facts->own_local_bytes = local > 0 ? (int32_t)local : 0;
}

static bool may_have_global_variables(ClgRoute route, cl_kernel kernel, ClgProgramView program,
                                      const ClgDeviceView *device)
{
    if (program.id == 0)
        return true;
    if (!device->has_global_variables)
        return program.asks_for_opencl_2;
    cl_program handle = NULL;
    size_t size = 1;
    CLG_ASK(route, clGetKernelInfo, kernel, CL_KERNEL_PROGRAM, sizeof(cl_program), &handle, NULL);
    if (handle != NULL)
        CLG_ASK(route, clGetProgramBuildInfo, handle, device->handle,
                CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE, sizeof size, &size, NULL);
    return size > 0;
}

/* NULL if memory has run out. */
static ClgKernelFacts *find_facts(const ClgEnqueue *enqueue, cl_kernel kernel,
                                  ClgKernelState *state)
{
    const ClgDeviceView *device = enqueue->queue->device;
    ClgKernelFacts *facts = state->facts;
    while (facts != NULL && facts->device != device)
        facts = facts->next;
    if (facts != NULL)
        return facts;
    facts = clg_allocate(NULL, sizeof *facts + state->n_arguments * sizeof *facts->arguments);
    if (facts == NULL)
        return NULL;
    facts->device = device;
    facts->reach = CLG_REACH_DEVICE;
    facts->private_bytes = facts->own_local_bytes = facts->spill_bytes = CLG_NO_VALUE;
    if (device->traits->argument_queries_are_safe) {
        ClgRoute route = clg_route_for_questions(enqueue->call->route);
        ask_qualifiers(route, kernel, state->n_arguments, facts);
        ask_group_sizes(route, kernel, facts);
        ask_memory_sizes(route, kernel, state, facts);
        if (device->traits->kernels_are_isolated &&
            !may_have_global_variables(route, kernel, state->program, device))
            facts->reach = CLG_REACH_LISTED;
    }
    facts->next = state->facts;
    while (!atomic_compare_exchange_weak(&state->facts, &facts->next, facts)) {
    }
    return facts;
}

/* Where the driver tells an argument's address space, that decides. */
static bool may_be_unknown_memory(const ClgArgument *argument,
                                  cl_kernel_arg_address_qualifier space)
{
    static const char null[sizeof(cl_mem)];
    if (space == 0)
        return argument->kind == CLG_ARGUMENT_ADDRESS;
    return space != CL_KERNEL_ARG_ADDRESS_PRIVATE && argument->size == sizeof null &&
           memcmp(argument->small_value, null, sizeof null) != 0;
}

static void use_argument(ClgEnqueue *enqueue, const ClgArgument *argument,
                         cl_kernel_arg_address_qualifier space, bool read_only)
{
    switch (argument->kind) {
    case CLG_ARGUMENT_UNSET:
        /* It was set unseen, except that an FPGA's streams are never set. */
        if (enqueue->queue->device->traits->kernels_are_isolated || clg_reach_has_blind_spot())
            clg_enqueue_reach(enqueue, CLG_REACH_ANY);
        break;
    case CLG_ARGUMENT_SAMPLER:
        break;
    case CLG_ARGUMENT_VALUE:
    case CLG_ARGUMENT_ADDRESS:
        if (argument->hides_pointer || may_be_unknown_memory(argument, space))
            clg_enqueue_reach(enqueue, CLG_REACH_ANY);
        break;
    case CLG_ARGUMENT_SIZE:
        if (clg_argument_is_local(argument, space))
            clg_enqueue_add_operand(enqueue, (ClgOperand){0, argument->size});
        break;
    default:
        /* Reading a pipe changes it. */
        read_only &= argument->memory.kind != CLG_MEMORY_PIPE;
        clg_enqueue_use(enqueue, argument->memory,
                        read_only ? CLG_ACCESS_READ : argument->memory.kernel_access);
    }
}

/* Returns whether any memory was listed. */
static bool use_grants(ClgEnqueue *enqueue, const ClgGrant *grants)
{
    bool any = false;
    for (const ClgGrant *grant = grants; grant < grants + CLG_N_GRANTS; grant++) {
        clg_enqueue_reach(enqueue, grant->reach);
        for (uint32_t i = 0; i < grant->n_listed; i++)
            clg_enqueue_use(enqueue, grant->listed[i], grant->listed[i].kernel_access);
        any |= grant->n_listed > 0;
    }
    return any;
}

void clg_enqueue_run(ClgEnqueue *enqueue, cl_kernel kernel)
{
    ClgKernelState *state = enqueue->queue != NULL ? clg_kernel_find(kernel) : NULL;
    ClgKernelFacts *facts = state != NULL ? find_facts(enqueue, kernel, state) : NULL;
    if (facts == NULL) {
        clg_enqueue_reach(enqueue, CLG_REACH_ANY);
        return;
    }
    enqueue->kernel = state;
    enqueue->facts = facts;
    enqueue->detail.program = state->program.fingerprint;
    enqueue->detail.preferred_multiple = facts->preferred_multiple;
    enqueue->detail.largest_group = facts->largest_group;
    enqueue->detail.has_required_size = facts->has_required_size;
    clg_enqueue_reach(enqueue, facts->reach);
    bool has_pointers = false;
    for (uint32_t i = 0; i < state->n_arguments; i++) {
        use_argument(enqueue, &state->arguments[i], facts->arguments[i].space,
                     facts->arguments[i].read_only);
        has_pointers |= state->arguments[i].kind == CLG_ARGUMENT_POINTER;
    }
    if (state->grants != NULL)
        has_pointers |= use_grants(enqueue, state->grants);
    /* With system SVM, such memory may hold pointers to any other, unless the program denies it. */
    bool denied =
        state->grants != NULL && state->grants[CLG_GRANT_SYSTEM].reach == CLG_REACH_LISTED;
    if (has_pointers && facts->device->has_system_svm && !denied)
        clg_enqueue_reach(enqueue, CLG_REACH_ANY);
}
