#include "libtrace/trial/calls/command.h"

/* A barrier also holds a command that has no wait list. */
void clg_enqueue_follow_queue(ClgEnqueue *enqueue, cl_command_queue queue)
{
    ClgInvocation *call = enqueue->call;
    cl_event marker = NULL;
    if (CLG_DRIVER(call, clEnqueueMarkerWithWaitList, queue, 0, NULL, &marker) != CL_SUCCESS)
        return;
    CLG_DRIVER(call, clFlush, queue);
    CLG_DRIVER(call, clEnqueueBarrierWithWaitList, enqueue->queue_handle, 1, &marker, NULL);
    CLG_DRIVER(call, clReleaseEvent, marker);
}
