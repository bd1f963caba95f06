/* Leaves a transfer out. Where data would go to the host and back to another place, the device
 * copies it. */
#include "libtrace/trial/remedies/remedies.h"

typedef struct {
    cl_mem buffer; /* retained */
    size_t offset;
} Source;

CLG_PER_PROCESS static ClgTable sources; /* by the host address that a skipped read would fill */

bool clg_skip_transfer(ClgEnqueue *enqueue)
{
    const ClgPatch *patch = clg_patch_for(enqueue->call, CLG_PATCH_SKIP_TRANSFER);
    if (patch == NULL || !enqueue->has_transfer)
        return false;
    clg_patch_took_effect(patch);
    /* What followed the transfer must still follow what that waited for. */
    if (enqueue->event != NULL || enqueue->n_waits > 0)
        CLG_DRIVER(enqueue->call, clEnqueueMarkerWithWaitList, enqueue->queue_handle,
                   enqueue->n_waits, enqueue->waits, enqueue->event);
    return true;
}

void clg_note_skipped_read(const ClgInvocation *call, cl_mem buffer, size_t offset,
                           const void *host)
{
    const ClgPatch *patch = clg_patch_for(call, CLG_PATCH_SKIP_TRANSFER);
    if (patch == NULL || patch->values[1] == 0 || host == NULL)
        return;
    Source old = {0};
    CLG_DRIVER(call, clRetainMemObject, buffer);
    if (clg_table_get(&sources, host, &old, sizeof old))
        CLG_DRIVER(call, clReleaseMemObject, old.buffer);
    clg_table_set(&sources, host, &(Source){buffer, offset}, sizeof(Source));
}

bool clg_copy_on_device(const ClgBufferTransfer *write, cl_int *result)
{
    Source source;
    if (clg_patch_for(write->call, CLG_PATCH_COPY_ON_DEVICE) == NULL ||
        !clg_table_get(&sources, write->host, &source, sizeof source))
        return false;
    *result = CLG_ENQUEUE_INSTEAD(write->call, write->blocking, clEnqueueCopyBuffer, write->queue,
                                  source.buffer, write->buffer, source.offset, write->offset,
                                  write->size, write->n_waits, write->waits, write->event);
    return true;
}
