#include "tests/fake-icd/fake.h"

#include <string.h>

static void dispose_queue(void *queue)
{
    fake_schedule_remove_queue(queue);
}

static cl_command_queue new_queue(const char *function, cl_context context, cl_device_id device,
                                  cl_command_queue_properties properties, cl_int *status)
{
    static unsigned n_queues;
    FAKE_ENTER("%s profiling=%d", function, (properties & CL_QUEUE_PROFILING_ENABLE) != 0);
    if (properties &
        ~(cl_ulong)(CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE))
        return fake_refuse(CL_INVALID_QUEUE_PROPERTIES, status);
    fake_spend(fake_settings.create_ns);
    cl_command_queue queue = fake_new(sizeof *queue, context, status);
    queue->object.dispose = dispose_queue;
    queue->id = ++n_queues;
    queue->device = device;
    queue->properties = properties;
    fake_schedule_add_queue(queue);
    return queue;
}

static cl_command_queue create_queue(cl_context context, cl_device_id device,
                                     cl_command_queue_properties properties, cl_int *status)
{
    return new_queue("clCreateCommandQueue", context, device, properties, status);
}

static cl_command_queue create_queue_with_properties(cl_context context, cl_device_id device,
                                                     const cl_queue_properties *list,
                                                     cl_int *status)
{
    bool has_entry = list != NULL && list[0] != 0;
    if (has_entry && (list[0] != CL_QUEUE_PROPERTIES || list[2] != 0))
        return fake_refuse(CL_INVALID_VALUE, status);
    cl_command_queue queue = new_queue("clCreateCommandQueueWithProperties", context, device,
                                       has_entry ? list[1] : 0, status);
    if (queue != NULL && list != NULL) {
        queue->property_list_size = (has_entry ? 3 : 1) * sizeof *list;
        memcpy(queue->property_list, list, queue->property_list_size);
    }
    return queue;
}

static cl_int get_queue_info(cl_command_queue queue, cl_command_queue_info name,
                             FAKE_INFO_PARAMETERS)
{
    FAKE_ENTER("clGetCommandQueueInfo queue=%u", queue->id);
    switch (name) {
    case CL_QUEUE_CONTEXT:
        return FAKE_ANSWER(cl_context, (cl_context)queue->object.parent);
    case CL_QUEUE_DEVICE:
        return FAKE_ANSWER(cl_device_id, queue->device);
    case CL_QUEUE_REFERENCE_COUNT:
        return FAKE_ANSWER(cl_uint, queue->object.references);
    case CL_QUEUE_PROPERTIES:
        return FAKE_ANSWER(cl_command_queue_properties, queue->properties);
    case CL_QUEUE_PROPERTIES_ARRAY:
        return fake_answer(queue->property_list, queue->property_list_size, room, out, size_out);
    default:
        return CL_INVALID_VALUE;
    }
}

static cl_int set_property(cl_command_queue queue, cl_command_queue_properties flags,
                           cl_bool enable, cl_command_queue_properties *old)
{
    FAKE_ENTER("clSetCommandQueueProperty queue=%u", queue->id);
    if (old != NULL)
        *old = queue->properties;
    queue->properties = enable ? queue->properties | flags : queue->properties & ~flags;
    return CL_SUCCESS;
}

static cl_int retain_queue(cl_command_queue queue)
{
    FAKE_ENTER("clRetainCommandQueue queue=%u", queue->id);
    return fake_retain(queue);
}

static cl_int release_queue(cl_command_queue queue)
{
    FAKE_ENTER("clReleaseCommandQueue queue=%u", queue->id);
    fake_schedule_flush(queue);
    return fake_release(queue);
}

static cl_int flush(cl_command_queue queue)
{
    FAKE_ENTER("clFlush queue=%u", queue->id);
    fake_schedule_flush(queue);
    return CL_SUCCESS;
}

static cl_int finish(cl_command_queue queue)
{
    FAKE_ENTER("clFinish queue=%u", queue->id);
    uint64_t last_id = queue->last_id;
    fake_schedule_flush(queue);
    while (queue->first_unscheduled != NULL && queue->first_unscheduled->id <= last_id)
        fake_await_change();
    fake_sleep_until(queue->last_end_ns + fake_settings.wake_ns);
    fake_schedule_advance();
    if (queue->waited_through < last_id)
        queue->waited_through = last_id;
    fake_run_due_callbacks();
    return CL_SUCCESS;
}

void fake_install_queues(void)
{
    fake_dispatch.clCreateCommandQueue = create_queue;
    fake_dispatch.clCreateCommandQueueWithProperties = create_queue_with_properties;
    fake_dispatch.clGetCommandQueueInfo = get_queue_info;
    fake_dispatch.clRetainCommandQueue = retain_queue;
    fake_dispatch.clReleaseCommandQueue = release_queue;
    fake_dispatch.clSetCommandQueueProperty = set_property;
    fake_dispatch.clFlush = flush;
    fake_dispatch.clFinish = finish;
}
