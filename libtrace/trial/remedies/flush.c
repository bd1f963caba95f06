/* Flushes the queue after an enqueue. */
#include "libtrace/trial/remedies/remedies.h"

void clg_flush_after(const ClgEnqueue *enqueue)
{
    const ClgPatch *patch = clg_patch_for(enqueue->call, CLG_PATCH_FLUSH);
    if (patch != NULL)
        clg_patch_took_effect(patch);
    /* The program's own flushes do not reach a queue of ours. */
    if (patch != NULL || enqueue->queue_handle != clg_tried_command(enqueue)->program_queue)
        CLG_DRIVER(enqueue->call, clFlush, enqueue->queue_handle);
}
