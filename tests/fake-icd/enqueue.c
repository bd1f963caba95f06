#include "tests/fake-icd/fake.h"
#include "tests/support/usm.h"

#include <stdlib.h>
#include <string.h>

/* The last three parameters of an enqueue function. */
#define EVENT_PARAMETERS cl_uint n_waits, const cl_event *waits, cl_event *event
#define ENQUEUE(function, ...)                                                                     \
    enqueue(function, queue, &(FakeWork){__VA_ARGS__}, n_waits, waits, event)

/* Marks the buffers as used, and tells whether one that came with host memory was not before. */
static bool take_buffers(const FakeWork *work)
{
    bool first_use = false;
    for (int i = 0; i < FAKE_MAX_ARGS; i++) {
        cl_mem buffer = work->arguments.buffers[i];
        if (buffer == NULL)
            continue;
        first_use |=
            !buffer->used && (buffer->flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR));
        buffer->used = true;
        fake_retain(buffer);
    }
    return first_use;
}

static cl_int enqueue(const char *function, cl_command_queue queue, const FakeWork *work,
                      EVENT_PARAMETERS)
{
    FAKE_ENTER("%s queue=%u blocking=%d wants_event=%d", function, queue->id, work->blocking,
               event != NULL);
    if ((n_waits == 0) != (waits == NULL))
        return CL_INVALID_EVENT_WAIT_LIST;
    fake_log_awaited(n_waits, waits);
    if (take_buffers(work) && fake_settings.first_use_blocks)
        fake_sleep_until(queue->device->idle_ns);
    while (queue->n_pending >= fake_settings.queue_depth)
        fake_schedule_wait(queue->oldest);

    bool is_timed = event != NULL && queue->properties & CL_QUEUE_PROFILING_ENABLE;
    int64_t cost_ns = fake_settings.enqueue_ns + (is_timed ? fake_settings.event_call_ns : 0);
    fake_spend(cost_ns / 2);
    cl_event command = fake_event_new(queue, work->type, event != NULL);
    command->is_timed = is_timed;
    command->queue = queue;
    command->work = *work;
    command->n_wait_list = n_waits;
    command->wait_list = n_waits > 0 ? calloc(n_waits, sizeof(cl_event)) : NULL;
    for (cl_uint i = 0; i < n_waits; i++)
        fake_retain(command->wait_list[i] = waits[i]);
    fake_retain(command);
    fake_schedule_append(command);
    fake_spend(cost_ns / 2);
    if (work->blocking && fake_settings.writes_return_early &&
        work->type == CL_COMMAND_WRITE_BUFFER && work->bytes <= FAKE_MAX_PATTERN) {
        command->work.from = memcpy(command->work.pattern, work->from, work->bytes);
        fake_schedule_flush(queue);
    } else if (work->blocking)
        fake_event_wait(command);
    else if (fake_settings.reads_block && work->type == CL_COMMAND_READ_BUFFER)
        fake_schedule_wait(command);

    cl_int result = work->blocking ? command->error : CL_SUCCESS;
    if (event != NULL)
        *event = command;
    else
        fake_release(command);
    return result;
}

static cl_int enqueue_nd_range(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                               const size_t *offset, const size_t *global, const size_t *local,
                               EVENT_PARAMETERS)
{
    if (kernel == NULL || dimensions < 1 || dimensions > 3)
        return kernel == NULL ? CL_INVALID_KERNEL : CL_INVALID_WORK_DIMENSION;
    return ENQUEUE("clEnqueueNDRangeKernel", .type = CL_COMMAND_NDRANGE_KERNEL,
                   .arguments = kernel->arguments, .native = fake_native_kernel(kernel->name),
                   .items = global[0], .groups = local != NULL ? global[0] / local[0] : 1,
                   .is_unoptimized = kernel->is_unoptimized);
}

static cl_int enqueue_task(cl_command_queue queue, cl_kernel kernel, EVENT_PARAMETERS)
{
    if (kernel == NULL)
        return CL_INVALID_KERNEL;
    return ENQUEUE("clEnqueueTask", .type = CL_COMMAND_TASK, .arguments = kernel->arguments,
                   .native = fake_native_kernel(kernel->name), .items = 1);
}

static bool fits(cl_mem buffer, size_t offset, size_t size)
{
    return buffer != NULL && offset <= buffer->size && size <= buffer->size - offset;
}

static int64_t speedup_with(const void *host)
{
    return fake_settings.pinned_speedup > 1 && fake_is_pinned(host) ? fake_settings.pinned_speedup
                                                                    : 0;
}

static cl_int enqueue_read(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                           size_t size, void *host, EVENT_PARAMETERS)
{
    if (!fits(buffer, offset, size))
        return CL_INVALID_VALUE;
    return ENQUEUE("clEnqueueReadBuffer", .type = CL_COMMAND_READ_BUFFER, .blocking = blocking,
                   .arguments.buffers = {buffer}, .to = host, .from = buffer->data + offset,
                   .bytes = size, .speedup = speedup_with(host));
}

static cl_int enqueue_write(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                            size_t size, const void *host, EVENT_PARAMETERS)
{
    if (!fits(buffer, offset, size))
        return CL_INVALID_VALUE;
    return ENQUEUE("clEnqueueWriteBuffer", .type = CL_COMMAND_WRITE_BUFFER, .blocking = blocking,
                   .arguments.buffers = {buffer}, .to = buffer->data + offset, .from = host,
                   .bytes = size, .speedup = speedup_with(host));
}

static cl_int enqueue_copy(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset,
                           size_t to_offset, size_t size, EVENT_PARAMETERS)
{
    if (!fits(from, from_offset, size) || !fits(to, to_offset, size))
        return CL_INVALID_VALUE;
    return ENQUEUE("clEnqueueCopyBuffer", .type = CL_COMMAND_COPY_BUFFER,
                   .arguments.buffers = {from, to}, .to = to->data + to_offset,
                   .from = from->data + from_offset, .bytes = size,
                   .speedup = fake_settings.device_speedup);
}

static cl_int fill(const char *function, cl_command_queue queue, FakeWork *work,
                   const void *pattern, size_t pattern_size, EVENT_PARAMETERS)
{
    if (pattern_size == 0 || pattern_size > FAKE_MAX_PATTERN || work->bytes % pattern_size != 0)
        return CL_INVALID_VALUE;
    work->pattern_size = pattern_size;
    work->speedup = fake_settings.device_speedup;
    memcpy(work->pattern, pattern, pattern_size);
    return enqueue(function, queue, work, n_waits, waits, event);
}

static cl_int enqueue_fill(cl_command_queue queue, cl_mem buffer, const void *pattern,
                           size_t pattern_size, size_t offset, size_t size, EVENT_PARAMETERS)
{
    if (!fits(buffer, offset, size))
        return CL_INVALID_VALUE;
    FakeWork work = {.type = CL_COMMAND_FILL_BUFFER,
                     .arguments.buffers = {buffer},
                     .to = buffer->data + offset,
                     .bytes = size};
    return fill("clEnqueueFillBuffer", queue, &work, pattern, pattern_size, n_waits, waits, event);
}

static void *enqueue_map(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                         cl_map_flags flags, size_t offset, size_t size, EVENT_PARAMETERS,
                         cl_int *status)
{
    if (!fits(buffer, offset, size))
        return fake_refuse(CL_INVALID_VALUE, status);
    cl_int result = ENQUEUE(
        "clEnqueueMapBuffer", .type = CL_COMMAND_MAP_BUFFER, .blocking = blocking,
        .arguments.buffers = {buffer}, .bytes = size,
        .speedup = flags & CL_MAP_WRITE_INVALIDATE_REGION ? fake_settings.device_speedup : 0);
    if (status != NULL)
        *status = result;
    return result == CL_SUCCESS ? buffer->data + offset : NULL;
}

static cl_int enqueue_unmap(cl_command_queue queue, cl_mem buffer, void *mapped, EVENT_PARAMETERS)
{
    return ENQUEUE("clEnqueueUnmapMemObject", .type = CL_COMMAND_UNMAP_MEM_OBJECT,
                   .arguments.buffers = {buffer});
}

static cl_int enqueue_migration(cl_command_queue queue, cl_uint count, const cl_mem *buffers,
                                cl_mem_migration_flags flags, EVENT_PARAMETERS)
{
    if (count != 1)
        return CL_INVALID_VALUE;
    return ENQUEUE("clEnqueueMigrateMemObjects", .type = CL_COMMAND_MIGRATE_MEM_OBJECTS,
                   .arguments.buffers = {buffers[0]});
}

static cl_int enqueue_marker(cl_command_queue queue, EVENT_PARAMETERS)
{
    return ENQUEUE("clEnqueueMarkerWithWaitList", .type = CL_COMMAND_MARKER);
}

static cl_int enqueue_barrier(cl_command_queue queue, EVENT_PARAMETERS)
{
    return ENQUEUE("clEnqueueBarrierWithWaitList", .type = CL_COMMAND_BARRIER);
}

static cl_int enqueue_old_marker(cl_command_queue queue, cl_event *event)
{
    return enqueue("clEnqueueMarker", queue, &(FakeWork){.type = CL_COMMAND_MARKER}, 0, NULL,
                   event);
}

static cl_int enqueue_old_barrier(cl_command_queue queue)
{
    return enqueue("clEnqueueBarrier", queue, &(FakeWork){.type = CL_COMMAND_BARRIER}, 0, NULL,
                   NULL);
}

static cl_int enqueue_old_wait(cl_command_queue queue, cl_uint n_waits, const cl_event *waits)
{
    cl_event *event = NULL;
    return ENQUEUE("clEnqueueWaitForEvents", .type = CL_COMMAND_BARRIER);
}

static cl_int enqueue_memcpy(cl_command_queue queue, cl_bool blocking, void *to, const void *from,
                             size_t size, EVENT_PARAMETERS)
{
    return ENQUEUE("clEnqueueMemcpyINTEL", .type = CL_COMMAND_MEMCPY_INTEL, .blocking = blocking,
                   .to = to, .from = from, .bytes = size);
}

static cl_int enqueue_memory_fill(cl_command_queue queue, void *to, const void *pattern,
                                  size_t pattern_size, size_t size, EVENT_PARAMETERS)
{
    FakeWork work = {.type = CL_COMMAND_MEMFILL_INTEL, .to = to, .bytes = size};
    return fill("clEnqueueMemFillINTEL", queue, &work, pattern, pattern_size, n_waits, waits,
                event);
}

static cl_int enqueue_nothing(cl_command_queue queue, EVENT_PARAMETERS)
{
    return ENQUEUE("clEnqueueNothingFAKE", .type = CL_COMMAND_MARKER);
}

void *fake_extension_function(const char *name)
{
    if (strcmp(name, "clEnqueueMemcpyINTEL") == 0)
        return enqueue_memcpy;
    if (strcmp(name, "clEnqueueMemFillINTEL") == 0)
        return enqueue_memory_fill;
    return strcmp(name, "clEnqueueNothingFAKE") == 0 ? (void *)enqueue_nothing
                                                     : fake_usm_function(name);
}

void fake_install_enqueues(void)
{
    fake_dispatch.clEnqueueNDRangeKernel = enqueue_nd_range;
    fake_dispatch.clEnqueueTask = enqueue_task;
    fake_dispatch.clEnqueueReadBuffer = enqueue_read;
    fake_dispatch.clEnqueueWriteBuffer = enqueue_write;
    fake_dispatch.clEnqueueCopyBuffer = enqueue_copy;
    fake_dispatch.clEnqueueFillBuffer = enqueue_fill;
    fake_dispatch.clEnqueueMapBuffer = enqueue_map;
    fake_dispatch.clEnqueueUnmapMemObject = enqueue_unmap;
    fake_dispatch.clEnqueueMigrateMemObjects = enqueue_migration;
    fake_dispatch.clEnqueueMarkerWithWaitList = enqueue_marker;
    fake_dispatch.clEnqueueBarrierWithWaitList = enqueue_barrier;
    fake_dispatch.clEnqueueMarker = enqueue_old_marker;
    fake_dispatch.clEnqueueBarrier = enqueue_old_barrier;
    fake_dispatch.clEnqueueWaitForEvents = enqueue_old_wait;
}
