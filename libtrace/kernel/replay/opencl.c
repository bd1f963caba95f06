#include "libtrace/kernel/replay/opencl.h"

#include "libtrace/model/error.h"
#include "libtrace/model/result-names.h"
#include "libtrace/spool/spool.h"

#include <dlfcn.h>

ClgOpenCl clg_cl;

bool clg_opencl_load(const char *library, GError **error)
{
    void *handle = dlopen(library, RTLD_NOW);
    if (handle == NULL)
        return clg_refuse_usage(error, "%s", dlerror());
#define LOOK_UP(name) clg_cl.name = dlsym(handle, "cl" #name);
    CLG_REPLAY_FUNCTIONS(LOOK_UP)
#undef LOOK_UP
    return true;
}

bool clg_opencl_check(cl_int result, const char *what, GError **error)
{
    return result == CL_SUCCESS ||
           clg_refuse_usage(error, "%s failed with %s", what, clg_result_name(result));
}

static ClgReplayDevice describe(cl_platform_id platform, cl_device_id handle)
{
    ClgReplayDevice device = {0};
    cl_device_type bits = 0;
    clg_cl.GetDeviceInfo(handle, CL_DEVICE_NAME, sizeof device.name - 1, device.name, NULL);
    clg_cl.GetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof device.platform - 1, device.platform,
                           NULL);
    clg_cl.GetDeviceInfo(handle, CL_DEVICE_TYPE, sizeof bits, &bits, NULL);
    device.type = bits & CL_DEVICE_TYPE_CPU   ? CLG_DEVICE_CPU
                  : bits & CL_DEVICE_TYPE_GPU ? CLG_DEVICE_GPU
                                              : CLG_DEVICE_OTHER;
    device.is_simulator = (bits & CL_DEVICE_TYPE_CPU) && (bits & CL_DEVICE_TYPE_GPU);
    return device;
}

uint32_t clg_opencl_list(cl_device_id handles[CLG_MOST_DEVICES],
                         ClgReplayDevice devices[CLG_MOST_DEVICES])
{
    cl_platform_id platforms[CLG_MOST_DEVICES] = {0};
    clg_cl.GetPlatformIDs(CLG_MOST_DEVICES, platforms, NULL);
    uint32_t count = 0;
    for (int i = 0; i < CLG_MOST_DEVICES && platforms[i] != NULL && count < CLG_MOST_DEVICES; i++) {
        cl_uint n_more = 0;
        if (clg_cl.GetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, CLG_MOST_DEVICES - count,
                                handles + count, &n_more) != CL_SUCCESS)
            continue;
        for (; n_more > 0 && count < CLG_MOST_DEVICES; n_more--, count++)
            devices[count] = describe(platforms[i], handles[count]);
    }
    return count;
}

bool clg_opencl_open(ClgOpenDevice *open, uint32_t index, GError **error)
{
    cl_device_id handles[CLG_MOST_DEVICES];
    ClgReplayDevice devices[CLG_MOST_DEVICES];
    if (index >= clg_opencl_list(handles, devices))
        return clg_refuse_usage(error, "the device is gone");
    *open = (ClgOpenDevice){.about = devices[index], .device = handles[index]};
    cl_int result = CL_SUCCESS;
    open->context = clg_cl.CreateContext(NULL, 1, &open->device, NULL, NULL, &result);
    if (result == CL_SUCCESS)
        open->queue = clg_cl.CreateCommandQueue(open->context, open->device,
                                                CL_QUEUE_PROFILING_ENABLE, &result);
    return clg_opencl_check(result, "opening the device", error);
}

/* Some drivers give constants for timestamps, and there the host's clock has to do. */
bool clg_opencl_time(const ClgOpenDevice *open, cl_kernel kernel, cl_uint dimensions,
                     const size_t *offset, const size_t *global, const size_t *local, ClgTime *ns,
                     GError **error)
{
    enum { SHORTEST_KERNEL_NS = 20 };
    cl_event event = NULL;
    clg_cl.Finish(open->queue);
    int64_t begin_ns = clg_now_ns();
    if (!clg_opencl_check(clg_cl.EnqueueNDRangeKernel(open->queue, kernel, dimensions, offset,
                                                      global, local, 0, NULL, &event),
                          "the launch", error))
        return false;
    cl_int result = clg_cl.WaitForEvents(1, &event);
    ClgTime host_ns = clg_now_ns() - begin_ns;
    cl_ulong start = 0;
    cl_ulong end = 0;
    clg_cl.GetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL);
    clg_cl.GetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL);
    clg_cl.ReleaseEvent(event);
    bool is_credible = end >= start + SHORTEST_KERNEL_NS && end - start < (cl_ulong)CLG_MAX_TIME;
    *ns = is_credible ? (ClgTime)(end - start) : MAX(host_ns, 1);
    if (result != CL_SUCCESS)
        g_set_error(error, CLG_ERROR, CLG_ERROR_DAMAGED, "it failed with %s",
                    clg_result_name(result));
    return result == CL_SUCCESS;
}
