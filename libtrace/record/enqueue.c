/* The handlers of the clEnqueue functions: most are made from their rows in api.def. */
#include "libtrace/record/command.h"

static uint32_t map_access(cl_map_flags flags)
{
    if (flags & CL_MAP_WRITE_INVALIDATE_REGION)
        return CLG_ACCESS_WRITE;
    return flags & CL_MAP_WRITE ? CLG_ACCESS_READ | CLG_ACCESS_WRITE : CLG_ACCESS_READ;
}

/* The facts that a row can state. */
#define NOTHING (void)0
#define BLOCKS(flag) (enqueue.blocking = (flag) != CL_FALSE)
#define BYTES(size) (enqueue.detail.bytes = (int64_t)(size))
#define REGION(memory, region) clg_enqueue_set_region(&enqueue, memory, region)
#define SIZES(dimensions, global, local) clg_enqueue_set_sizes(&enqueue, dimensions, global, local)
#define ONE_ITEM ((const size_t[]){1})
#define RUNS(kernel, offset) clg_enqueue_run(&enqueue, kernel, offset)
#define REACHES(reach) clg_enqueue_reach(&enqueue, CLG_REACH_##reach)
#define READS(memory) clg_enqueue_use(&enqueue, clg_memory_find(memory), CLG_ACCESS_READ)
#define WRITES(memory) clg_enqueue_use(&enqueue, clg_memory_find(memory), CLG_ACCESS_WRITE)
#define MAPS(memory, flags) clg_enqueue_use(&enqueue, clg_memory_find(memory), map_access(flags))
#define TOUCHES_ALL(count, objects) clg_enqueue_use_all(&enqueue, count, objects, false)
#define MOVES_ALL(count, objects) clg_enqueue_use_all(&enqueue, count, objects, true)
#define WRITES_SVM(pointer) clg_enqueue_use(&enqueue, clg_svm_find(pointer), CLG_ACCESS_WRITE)
#define MAPS_SVM(pointer, flags) clg_enqueue_use(&enqueue, clg_svm_find(pointer), map_access(flags))
#define COPIES_SVM(from, to, size) clg_enqueue_copy_svm(&enqueue, from, to, size)
#define HOST(host, size, offset)                                                                   \
    clg_enqueue_set_host(&enqueue, clg_host_region_of(host, size), (int64_t)(offset))
#define HOST_ROWS(...) clg_enqueue_set_host_rows(&enqueue, __VA_ARGS__)
#define UNMAPS(memory, mapped) (WRITES(memory), clg_mapping_remove(memory, mapped))
#define FREES_SVM(count, pointers, function)                                                       \
    clg_enqueue_free_svm(&enqueue, count, pointers, (function) != NULL)
#define MOVES_ALL_SVM(count, pointers, sizes)                                                      \
    clg_enqueue_use_all_svm(&enqueue, count, pointers, sizes, true)

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define CLG_HELPER(name, parameters)
#define CLG_WRAPPED(...)
#undef CLG_ENQUEUE
#define CLG_ENQUEUE(scope, name, type, kind, parameters, arguments, ...)                           \
    cl_int clg_on_##name(ClgInvocation *call, cl_command_queue queue CLG_UNPACK parameters,        \
                         cl_uint n_waits, const cl_event *waits, cl_event *event)                  \
    {                                                                                              \
        ClgEnqueue enqueue;                                                                        \
        clg_enqueue_init(&enqueue, call, queue, "CL_COMMAND_" type, CLG_COMMAND_##kind);           \
        __VA_ARGS__;                                                                               \
        event = clg_enqueue_begin(&enqueue, n_waits, waits, event);                                \
        return clg_enqueue_end(                                                                    \
            &enqueue, CLG_FORWARD(call, name, queue CLG_UNPACK arguments, n_waits, waits, event)); \
    }
#include "libtrace/record/api.def"
/* NOLINTEND(bugprone-macro-parentheses) */

static void end_map(ClgEnqueue *enqueue, cl_int result, cl_int *error)
{
    clg_enqueue_end(enqueue, result);
    if (error != NULL)
        *error = result;
}

void *clg_on_clEnqueueMapBuffer(ClgInvocation *call, cl_command_queue queue, cl_mem buffer,
                                cl_bool blocking, cl_map_flags flags, size_t offset, size_t size,
                                cl_uint n_waits, const cl_event *waits, cl_event *event,
                                cl_int *error)
{
    ClgEnqueue enqueue;
    clg_enqueue_init(&enqueue, call, queue, "CL_COMMAND_MAP_BUFFER", CLG_COMMAND_MAP);
    BLOCKS(blocking), MAPS(buffer, flags), BYTES(size);
    event = clg_enqueue_begin(&enqueue, n_waits, waits, event);
    cl_int result = CL_INVALID_OPERATION;
    void *mapped = CLG_FORWARD(call, clEnqueueMapBuffer, queue, buffer, blocking, flags, offset,
                               size, n_waits, waits, event, &result);
    clg_mapping_add(buffer, mapped, size);
    end_map(&enqueue, result, error);
    return mapped;
}

void *clg_on_clEnqueueMapImage(ClgInvocation *call, cl_command_queue queue, cl_mem image,
                               cl_bool blocking, cl_map_flags flags, const size_t *origin,
                               const size_t *region, size_t *row_pitch, size_t *slice_pitch,
                               cl_uint n_waits, const cl_event *waits, cl_event *event,
                               cl_int *error)
{
    ClgEnqueue enqueue;
    clg_enqueue_init(&enqueue, call, queue, "CL_COMMAND_MAP_IMAGE", CLG_COMMAND_MAP);
    BLOCKS(blocking), MAPS(image, flags), REGION(image, region);
    event = clg_enqueue_begin(&enqueue, n_waits, waits, event);
    cl_int result = CL_INVALID_OPERATION;
    void *mapped = CLG_FORWARD(call, clEnqueueMapImage, queue, image, blocking, flags, origin,
                               region, row_pitch, slice_pitch, n_waits, waits, event, &result);
    if (mapped != NULL && region != NULL && row_pitch != NULL)
        clg_mapping_add(image, mapped,
                        slice_pitch != NULL && region[2] > 1 ? *slice_pitch * region[2]
                                                             : *row_pitch * region[1]);
    end_map(&enqueue, result, error);
    return mapped;
}

/* Without an event this call fails, and must go on failing. */
cl_int clg_on_clEnqueueMarker(ClgInvocation *call, cl_command_queue queue, cl_event *event)
{
    ClgEnqueue enqueue;
    clg_enqueue_init(&enqueue, call, queue, "CL_COMMAND_MARKER", CLG_COMMAND_MARKER);
    clg_enqueue_begin(&enqueue, 0, NULL, event);
    return clg_enqueue_end(&enqueue, CLG_FORWARD(call, clEnqueueMarker, queue, event));
}

/* This and the next have no event, so their commands have no times. */
cl_int clg_on_clEnqueueBarrier(ClgInvocation *call, cl_command_queue queue)
{
    ClgEnqueue enqueue;
    clg_enqueue_init(&enqueue, call, queue, "CL_COMMAND_BARRIER", CLG_COMMAND_BARRIER);
    enqueue.takes_no_event = true;
    clg_enqueue_begin(&enqueue, 0, NULL, NULL);
    return clg_enqueue_end(&enqueue, CLG_FORWARD(call, clEnqueueBarrier, queue));
}

cl_int clg_on_clEnqueueWaitForEvents(ClgInvocation *call, cl_command_queue queue, cl_uint n_waits,
                                     const cl_event *waits)
{
    ClgEnqueue enqueue;
    clg_enqueue_init(&enqueue, call, queue, "CL_COMMAND_BARRIER", CLG_COMMAND_BARRIER);
    enqueue.takes_no_event = true;
    clg_enqueue_begin(&enqueue, n_waits, waits, NULL);
    return clg_enqueue_end(&enqueue,
                           CLG_FORWARD(call, clEnqueueWaitForEvents, queue, n_waits, waits));
}
