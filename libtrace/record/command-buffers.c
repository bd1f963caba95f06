/* Command buffers. Each is one command, whose contents are not recorded. */
#include "libtrace/record/command.h"
#include "libtrace/record/reach.h"
#include "libtrace/record/session.h"

/* Old headers lack these. */
enum { FLAGS_PROPERTY = 0x1293, SIMULTANEOUS_USE = 1 };

/* Kept until the handle is reused. */
typedef struct {
    cl_command_queue first_queue;
    bool simultaneous_use;
} CommandBuffer;

CLG_PER_PROCESS static ClgTable command_buffers;

void *clg_on_clCreateCommandBufferKHR(ClgInvocation *call, cl_uint n_queues,
                                      const cl_command_queue *queues, const cl_properties *list,
                                      cl_int *error)
{
    void *buffer = CLG_FORWARD(call, clCreateCommandBufferKHR, n_queues, queues, list, error);
    if (buffer == NULL || n_queues == 0 || queues == NULL)
        return buffer;
    CommandBuffer added = {.first_queue = queues[0]};
    for (size_t at = 0; list != NULL && list[at] != 0; at += 2)
        added.simultaneous_use |= list[at] == FLAGS_PROPERTY && list[at + 1] & SIMULTANEOUS_USE;
    clg_table_set(&command_buffers, buffer, &added, sizeof added);
    return buffer;
}

cl_int clg_on_clEnqueueCommandBufferKHR(ClgInvocation *call, cl_uint n_queues,
                                        cl_command_queue *queues, void *buffer, cl_uint n_waits,
                                        const cl_event *waits, cl_event *event)
{
    CommandBuffer known = {0};
    clg_table_get(&command_buffers, buffer, &known, sizeof known);
    cl_command_queue queue = n_queues > 0 && queues != NULL ? queues[0] : NULL;
    ClgEnqueue enqueue;
    clg_enqueue_init(&enqueue, call, queue != NULL ? queue : known.first_queue,
                     "CL_COMMAND_COMMAND_BUFFER_KHR", CLG_COMMAND_KERNEL);
    clg_enqueue_reach(&enqueue, clg_reach_of_unknown_work());
    enqueue.detail.runs_singly = !known.simultaneous_use;
    event = clg_enqueue_begin(&enqueue, n_waits, waits, event);
    return clg_enqueue_end(&enqueue, CLG_FORWARD(call, clEnqueueCommandBufferKHR, n_queues, queues,
                                                 buffer, n_waits, waits, event));
}
