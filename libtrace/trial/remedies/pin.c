/* Makes a transfer from or to pinned memory. The program's arrays cannot be moved there from
 * outside, so the data is copied, and the time of that is taken out of the measurement. */
#include "libtrace/trial/remedies/remedies.h"

static CLG_THREAD_LOCAL struct {
    ClgObjectId context;
    size_t size;
    void *mapped;
} pinned;

/* A smaller buffer that came before stays mapped. Doubling bounds that waste. */
static void *find_pinned(const ClgBufferTransfer *transfer)
{
    ClgInvocation *call = transfer->call;
    ClgObjectId id = clg_memory_find(transfer->buffer).context;
    if (pinned.context == id && pinned.size >= transfer->size)
        return pinned.mapped;
    size_t size =
        pinned.context == id && 2 * pinned.size > transfer->size ? 2 * pinned.size : transfer->size;
    cl_context context = NULL;
    CLG_DRIVER(call, clGetMemObjectInfo, transfer->buffer, CL_MEM_CONTEXT, sizeof(cl_context),
               &context, NULL);
    cl_device_id device = NULL;
    CLG_DRIVER(call, clGetCommandQueueInfo, transfer->queue, CL_QUEUE_DEVICE, sizeof(cl_device_id),
               &device, NULL);
    /* On the program's queue, the map would wait for its kernels while the clock stands still. */
    cl_command_queue queue = CLG_DRIVER(call, clCreateCommandQueue, context, device, 0, NULL);
    cl_mem buffer =
        CLG_DRIVER(call, clCreateBuffer, context, CL_MEM_ALLOC_HOST_PTR, size, NULL, NULL);
    void *mapped = queue != NULL && buffer != NULL
                       ? CLG_DRIVER(call, clEnqueueMapBuffer, queue, buffer, CL_TRUE,
                                    CL_MAP_READ | CL_MAP_WRITE, 0, size, 0, NULL, NULL, NULL)
                       : NULL;
    if (mapped == NULL)
        return NULL;
    pinned.context = id;
    pinned.size = size;
    return pinned.mapped = memset(mapped, 0, size);
}

bool clg_use_pinned(const ClgBufferTransfer *transfer, bool is_read, cl_int *result)
{
    const ClgPatch *patch = clg_patch_for(transfer->call, CLG_PATCH_PIN_MEMORY);
    if (patch == NULL || transfer->host == NULL)
        return false;
    /* The device must be idle while the clock stands still. */
    CLG_DRIVER(transfer->call, clFinish, transfer->queue);
    if (transfer->n_waits > 0)
        CLG_DRIVER(transfer->call, clWaitForEvents, transfer->n_waits, transfer->waits);
    int64_t begin_ns = clg_now_ns();
    void *staged = find_pinned(transfer);
    if (staged == NULL)
        return false;
    clg_patch_took_effect(patch);
    if (!is_read)
        memcpy(staged, transfer->host, transfer->size);
    clg_plan->found.excluded_ns += clg_now_ns() - begin_ns;
#define ARGUMENTS                                                                                  \
    transfer->call, transfer->queue, transfer->buffer, CL_TRUE, transfer->offset, transfer->size,  \
        staged, transfer->n_waits, transfer->waits, transfer->event
    *result = is_read ? clg_pass_clEnqueueReadBuffer(ARGUMENTS)
                      : clg_pass_clEnqueueWriteBuffer(ARGUMENTS);
    begin_ns = clg_now_ns();
    if (is_read && *result == CL_SUCCESS)
        memcpy(transfer->host, staged, transfer->size);
    clg_plan->found.excluded_ns += clg_now_ns() - begin_ns;
    return true;
}
