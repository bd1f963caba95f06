/* Hands the program a context, queue, program, kernel or buffer that it made before, in place of a
 * new one. */
#include "libtrace/trial/calls/new-buffers.h"
#include "libtrace/trial/remedies/kept-objects.h"
#include "libtrace/trial/remedies/remedies.h"

typedef struct {
    const ClgPatch *patch; /* NULL if nothing is to be reused */
    uint64_t identity;
} Reuse;

static Reuse begin(const ClgInvocation *call, const void *owner)
{
    uint8_t choice = 0;
    const ClgPatch *patch =
        clg_patches_apply() ? clg_planned_patch(call, CLG_PATCH_REUSE, &choice) : NULL;
    return (Reuse){patch, clg_hash_word(clg_hash_word(call->function, choice), (uintptr_t)owner)};
}

static void describe(Reuse *reuse, const void *bytes, size_t size)
{
    if (reuse->patch != NULL && bytes != NULL)
        reuse->identity = clg_hash_bytes(reuse->identity, bytes, size);
}

static void describe_properties(Reuse *reuse, const void *list)
{
    for (const cl_properties *at = list; reuse->patch != NULL && at != NULL && *at != 0; at += 2)
        describe(reuse, at, 2 * sizeof *at);
}

static void *take(Reuse reuse, bool may_share, cl_int *error)
{
    void *handle = reuse.patch != NULL ? clg_kept_take(reuse.identity, may_share) : NULL;
    if (handle != NULL)
        clg_patch_took_effect(reuse.patch);
    if (handle != NULL && error != NULL)
        *error = CL_SUCCESS;
    return handle;
}

static void *keep(Reuse reuse, void *handle)
{
    return reuse.patch != NULL ? clg_kept_add(reuse.identity, handle) : handle;
}

/* Contexts and programs can be shared; the others hold state. */
#define TAKE_OR_MAKE(may_share, name, ...)                                                         \
    __extension__({                                                                                \
        void *taken = take(reuse, may_share, error);                                               \
        taken != NULL ? taken : keep(reuse, clg_pass_##name(call, __VA_ARGS__, error));            \
    })

cl_context clg_apply_clCreateContext(ClgInvocation *call, const cl_context_properties *properties,
                                     cl_uint count, const cl_device_id *devices,
                                     ClgContextNotify notify, void *data, cl_int *error)
{
    Reuse reuse = begin(call, NULL);
    describe_properties(&reuse, properties);
    describe(&reuse, devices, count * sizeof(cl_device_id));
    return TAKE_OR_MAKE(true, clCreateContext, properties, count, devices, notify, data);
}

cl_context clg_apply_clCreateContextFromType(ClgInvocation *call,
                                             const cl_context_properties *properties,
                                             cl_device_type type, ClgContextNotify notify,
                                             void *data, cl_int *error)
{
    Reuse reuse = begin(call, NULL);
    describe_properties(&reuse, properties);
    describe(&reuse, &type, sizeof type);
    return TAKE_OR_MAKE(true, clCreateContextFromType, properties, type, notify, data);
}

cl_command_queue clg_apply_clCreateCommandQueue(ClgInvocation *call, cl_context context,
                                                cl_device_id device,
                                                cl_command_queue_properties flags, cl_int *error)
{
    Reuse reuse = begin(call, context);
    describe(&reuse, &device, sizeof(cl_device_id));
    describe(&reuse, &flags, sizeof flags);
    return TAKE_OR_MAKE(false, clCreateCommandQueue, context, device, flags);
}

cl_command_queue clg_apply_clCreateCommandQueueWithProperties(ClgInvocation *call,
                                                              cl_context context,
                                                              cl_device_id device,
                                                              const cl_queue_properties *list,
                                                              cl_int *error)
{
    Reuse reuse = begin(call, context);
    describe(&reuse, &device, sizeof(cl_device_id));
    describe_properties(&reuse, list);
    return TAKE_OR_MAKE(false, clCreateCommandQueueWithProperties, context, device, list);
}

cl_program clg_apply_clCreateProgramWithSource(ClgInvocation *call, cl_context context,
                                               cl_uint count, const char **strings,
                                               const size_t *lengths, cl_int *error)
{
    Reuse reuse = begin(call, context);
    for (cl_uint i = 0; reuse.patch != NULL && strings != NULL && i < count; i++) {
        if (strings[i] != NULL)
            describe(&reuse, strings[i],
                     lengths != NULL && lengths[i] != 0 ? lengths[i] : strlen(strings[i]));
    }
    cl_program taken = take(reuse, true, error);
    return taken != NULL ? taken
                         : keep(reuse, clg_create_or_load_program(call, context, count, strings,
                                                                  lengths, error));
}

cl_program clg_apply_clCreateProgramWithBinary(ClgInvocation *call, cl_context context,
                                               cl_uint count, const cl_device_id *devices,
                                               const size_t *lengths,
                                               const unsigned char **binaries, cl_int *statuses,
                                               cl_int *error)
{
    Reuse reuse = begin(call, context);
    describe(&reuse, devices, count * sizeof(cl_device_id));
    for (cl_uint i = 0; lengths != NULL && binaries != NULL && i < count; i++) {
        describe(&reuse, binaries[i], lengths[i]);
        if (statuses != NULL && reuse.patch != NULL)
            statuses[i] = CL_SUCCESS;
    }
    return TAKE_OR_MAKE(true, clCreateProgramWithBinary, context, count, devices, lengths, binaries,
                        statuses);
}

cl_program clg_apply_clCreateProgramWithIL(ClgInvocation *call, cl_context context, const void *il,
                                           size_t length, cl_int *error)
{
    Reuse reuse = begin(call, context);
    describe(&reuse, il, length);
    return TAKE_OR_MAKE(true, clCreateProgramWithIL, context, il, length);
}

cl_int clg_build_unless_reused(ClgInvocation *call, cl_program program, cl_uint count,
                               const cl_device_id *devices, const char *options,
                               ClgProgramNotify notify, void *data)
{
    uint64_t hash = options != NULL ? clg_hash_bytes(0, options, strlen(options)) : 0;
    hash = devices != NULL ? clg_hash_bytes(hash, devices, count * sizeof(cl_device_id)) : hash;
    if (!clg_kept_is_built(program, hash | 1)) {
        cl_int result =
            clg_pass_clBuildProgram(call, program, count, devices, options, notify, data);
        if (result != CL_SUCCESS)
            clg_kept_is_built(program, 0);
        return result;
    }
    const ClgPatch *patch = clg_patch_for(call, CLG_PATCH_REUSE);
    if (patch != NULL)
        clg_patch_took_effect(patch);
    if (notify != NULL) {
        clg_handling = NULL; /* as when the driver calls the program */
        notify(program, data);
        clg_handling = call;
    }
    return CL_SUCCESS;
}

cl_kernel clg_apply_clCreateKernel(ClgInvocation *call, cl_program program, const char *name,
                                   cl_int *error)
{
    Reuse reuse = begin(call, program);
    describe(&reuse, name, name != NULL ? strlen(name) : 0);
    return TAKE_OR_MAKE(false, clCreateKernel, program, name);
}

/* A buffer that is used again gets the host's data through the queue that was used last. */
CLG_PER_PROCESS static _Atomic cl_command_queue last_queue;

void clg_note_last_queue(const ClgEnqueue *enqueue)
{
    if (last_queue != enqueue->queue_handle)
        last_queue = enqueue->queue_handle;
}

cl_mem clg_create_or_reuse_buffer(ClgInvocation *call, cl_context context, cl_mem_flags flags,
                                  size_t size, void *host, cl_int *error)
{
    Reuse reuse = begin(call, context);
    cl_command_queue queue = reuse.patch != NULL ? last_queue : NULL;
    if (queue != NULL && clg_queue_find_known(queue)->context != clg_context_id(context))
        queue = NULL;
    bool needs_write = flags & CL_MEM_COPY_HOST_PTR;
    if (flags & CL_MEM_USE_HOST_PTR ||
        (needs_write && flags & (CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_READ_ONLY)))
        reuse.patch = NULL;
    describe(&reuse, &flags, sizeof flags);
    describe(&reuse, &size, sizeof size);
    cl_mem buffer = needs_write && queue == NULL ? NULL : take(reuse, false, error);
    if (buffer == NULL) {
        buffer = clg_pass_clCreateBuffer(call, context, flags, size, host, error);
        return keep(reuse, clg_clear_new_buffer(call, context, size, host, buffer));
    }
    if (needs_write)
        CLG_DRIVER(call, clEnqueueWriteBuffer, queue, buffer, CL_TRUE, 0, size, host, 0, NULL,
                   NULL);
    return buffer;
}

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define COUNT(name, Type, count)                                                                   \
    cl_int clg_apply_##name(ClgInvocation *call, Type handle)                                      \
    {                                                                                              \
        return count(handle) ? CL_SUCCESS : clg_pass_##name(call, handle);                         \
    }
#define COUNT_REFERENCES(Object, Type)                                                             \
    COUNT(clRetain##Object, Type, clg_kept_retain) COUNT(clRelease##Object, Type, clg_kept_release)
/* NOLINTEND(bugprone-macro-parentheses) */

COUNT_REFERENCES(Context, cl_context)
COUNT_REFERENCES(Program, cl_program)
COUNT_REFERENCES(Kernel, cl_kernel)
COUNT_REFERENCES(MemObject, cl_mem)
COUNT(clRetainCommandQueue, cl_command_queue, clg_kept_retain)

cl_int clg_apply_clReleaseCommandQueue(ClgInvocation *call, cl_command_queue queue)
{
    if (clg_kept_release(queue))
        return CLG_DRIVER(call, clFlush, queue);
    atomic_compare_exchange_strong(&last_queue, &(cl_command_queue){queue}, NULL);
    return clg_pass_clReleaseCommandQueue(call, queue);
}
