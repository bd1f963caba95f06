/* Describes each command, shows it to the mode and passes it on. Most of these functions are made
 * from their rows in api.def. */
#include "libtrace/record/dispatch/mode.h"
#include "libtrace/record/objects/reach.h"

static uint32_t map_access(cl_map_flags flags)
{
    if (flags & CL_MAP_WRITE_INVALIDATE_REGION)
        return CLG_ACCESS_WRITE;
    return flags & CL_MAP_WRITE ? CLG_ACCESS_READ | CLG_ACCESS_WRITE : CLG_ACCESS_READ;
}

/* The facts that a row can state. */
#define NOTHING (void)0
#define BLOCKS(flag) (blocking_argument = &(flag), enqueue.blocking = (flag) != CL_FALSE)
#define BYTES(size) (enqueue.detail.bytes = (int64_t)(size))
#define REGION(memory, region) clg_enqueue_set_region(&enqueue, memory, region)
#define SIZES(dimensions, global, local) clg_enqueue_set_sizes(&enqueue, dimensions, global, local)
#define ONE_ITEM ((const size_t[]){1})
#define RUNS(kernel) clg_enqueue_run(&enqueue, kernel)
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

#define BEGIN(queue, type, kind)                                                                   \
    ClgEnqueue enqueue;                                                                            \
    cl_bool *blocking_argument = NULL;                                                             \
    clg_enqueue_init(&enqueue, call, queue, "CL_COMMAND_" type, CLG_COMMAND_##kind)

/* Returns whether the command is to be passed on. */
static inline bool show_to_mode(ClgEnqueue *enqueue, cl_bool *blocking_argument, cl_uint n_waits,
                                const cl_event *waits, cl_event *event)
{
    enqueue->n_waits = n_waits;
    enqueue->waits = waits;
    enqueue->event = event;
    bool passes = clg_on_enqueue(enqueue);
    if (blocking_argument != NULL && enqueue->blocking != (*blocking_argument != CL_FALSE))
        *blocking_argument = enqueue->blocking;
    return passes;
}

#define MODE_PASSES(...) show_to_mode(&enqueue, blocking_argument, __VA_ARGS__)
#define WAITS_AND_EVENT enqueue.n_waits, enqueue.waits, enqueue.event

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define CLG_HELPER(name, parameters)
#define CLG_WRAPPED(...)
#undef CLG_ENQUEUE
#define CLG_ENQUEUE(scope, name, type, kind, parameters, arguments, ...)                           \
    cl_int clg_pass_##name(ClgInvocation *call, cl_command_queue queue CLG_UNPACK parameters,      \
                           cl_uint n_waits, const cl_event *waits, cl_event *event)                \
    {                                                                                              \
        BEGIN(queue, type, kind);                                                                  \
        __VA_ARGS__;                                                                               \
        cl_int result = CL_SUCCESS;                                                                \
        if (MODE_PASSES(n_waits, waits, event))                                                    \
            result = CLG_FORWARD(call, name, enqueue.queue_handle CLG_UNPACK arguments,            \
                                 WAITS_AND_EVENT);                                                 \
        return clg_on_enqueued(&enqueue, result);                                                  \
    }
#include "libtrace/record/routes/api.def"
/* NOLINTEND(bugprone-macro-parentheses) */

static void end_map(ClgEnqueue *enqueue, cl_int result, cl_int *error)
{
    result = clg_on_enqueued(enqueue, result);
    if (error != NULL)
        *error = result;
}

void *clg_pass_clEnqueueMapBuffer(ClgInvocation *call, cl_command_queue queue, cl_mem buffer,
                                  cl_bool blocking, cl_map_flags flags, size_t offset, size_t size,
                                  cl_uint n_waits, const cl_event *waits, cl_event *event,
                                  cl_int *error)
{
    BEGIN(queue, "MAP_BUFFER", MAP);
    BLOCKS(blocking), MAPS(buffer, flags), BYTES(size);
    cl_int result = CL_SUCCESS;
    void *mapped = NULL;
    if (MODE_PASSES(n_waits, waits, event))
        mapped = CLG_FORWARD(call, clEnqueueMapBuffer, enqueue.queue_handle, buffer, blocking,
                             flags, offset, size, WAITS_AND_EVENT, &result);
    clg_mapping_add(buffer, mapped, size);
    end_map(&enqueue, result, error);
    return mapped;
}

void *clg_pass_clEnqueueMapImage(ClgInvocation *call, cl_command_queue queue, cl_mem image,
                                 cl_bool blocking, cl_map_flags flags, const size_t *origin,
                                 const size_t *region, size_t *row_pitch, size_t *slice_pitch,
                                 cl_uint n_waits, const cl_event *waits, cl_event *event,
                                 cl_int *error)
{
    BEGIN(queue, "MAP_IMAGE", MAP);
    BLOCKS(blocking), MAPS(image, flags), REGION(image, region);
    cl_int result = CL_SUCCESS;
    void *mapped = NULL;
    if (MODE_PASSES(n_waits, waits, event))
        mapped = CLG_FORWARD(call, clEnqueueMapImage, enqueue.queue_handle, image, blocking, flags,
                             origin, region, row_pitch, slice_pitch, WAITS_AND_EVENT, &result);
    if (mapped != NULL && region != NULL && row_pitch != NULL)
        clg_mapping_add(image, mapped,
                        slice_pitch != NULL && region[2] > 1 ? *slice_pitch * region[2]
                                                             : *row_pitch * region[1]);
    end_map(&enqueue, result, error);
    return mapped;
}

/* Without an event this call fails, and must go on failing. */
cl_int clg_pass_clEnqueueMarker(ClgInvocation *call, cl_command_queue queue, cl_event *event)
{
    BEGIN(queue, "MARKER", MARKER);
    enqueue.takes_no_event = event == NULL;
    cl_int result = CL_SUCCESS;
    if (MODE_PASSES(0, NULL, event))
        result = CLG_FORWARD(call, clEnqueueMarker, enqueue.queue_handle,
                             event != NULL ? enqueue.event : NULL);
    return clg_on_enqueued(&enqueue, result);
}

cl_int clg_pass_clEnqueueBarrier(ClgInvocation *call, cl_command_queue queue)
{
    BEGIN(queue, "BARRIER", BARRIER);
    enqueue.takes_no_event = true;
    cl_int result = CL_SUCCESS;
    if (MODE_PASSES(0, NULL, NULL))
        result = CLG_FORWARD(call, clEnqueueBarrier, enqueue.queue_handle);
    return clg_on_enqueued(&enqueue, result);
}

cl_int clg_pass_clEnqueueWaitForEvents(ClgInvocation *call, cl_command_queue queue, cl_uint n_waits,
                                       const cl_event *waits)
{
    BEGIN(queue, "BARRIER", BARRIER);
    enqueue.takes_no_event = true;
    cl_int result = CL_SUCCESS;
    if (MODE_PASSES(n_waits, waits, NULL))
        result = CLG_FORWARD(call, clEnqueueWaitForEvents, enqueue.queue_handle, enqueue.n_waits,
                             enqueue.waits);
    return clg_on_enqueued(&enqueue, result);
}

/* It is one command, on the first of its queues. The mode cannot change those. */
cl_int clg_pass_clEnqueueCommandBufferKHR(ClgInvocation *call, cl_uint n_queues,
                                          cl_command_queue *queues, void *buffer, cl_uint n_waits,
                                          const cl_event *waits, cl_event *event)
{
    cl_command_queue queue = n_queues > 0 && queues != NULL ? queues[0] : NULL;
    BEGIN(queue != NULL ? queue : clg_command_buffer_first_queue(buffer), "COMMAND_BUFFER_KHR",
          KERNEL);
    clg_enqueue_reach(&enqueue, clg_reach_of_unknown_work());
    enqueue.detail.runs_singly = clg_command_buffer_runs_singly(buffer, enqueue.queue);
    cl_int result = CL_SUCCESS;
    if (MODE_PASSES(n_waits, waits, event))
        result =
            CLG_FORWARD(call, clEnqueueCommandBufferKHR, n_queues, queues, buffer, WAITS_AND_EVENT);
    return clg_on_enqueued(&enqueue, result);
}
