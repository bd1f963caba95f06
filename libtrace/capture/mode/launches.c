/* Counts the launches, and holds the program up at one that is wanted: until what comes before it
 * has ended, and then until it has ended itself. */
#include "libtrace/capture/mode/recipes.h"
#include "libtrace/capture/mode/request.h"
#include "libtrace/capture/mode/saving.h"

#include <stdlib.h>
#include <unistd.h>

/* The program may be about to set a user event that the launch waits for, and cannot while it is
 * held up. Otherwise the limit is only for a kernel that waits for the host in some other way. */
enum { PATIENCE_WITH_USER_EVENTS_S = 3, PATIENCE_S = 120, POLL_NS = 200000 };

#define ASK(name, ...) CLG_ASK(saving->route, name, __VA_ARGS__)

typedef struct __attribute__((may_alias)) {
    cl_kernel kernel;
    const size_t *offset;
    ClgSavingLaunch *saving; /* NULL unless it is wanted */
} Launch;

CLG_DEFINE_MODE_STATE(Launch, launch_of, ClgInvocation)

CLG_PER_PROCESS static _Atomic int n_unset_user_events;

bool clg_on_entry(ClgInvocation *call)
{
    (void)call;
    clg_process_set_up();
    return clg_request_get() != NULL;
}

cl_event clg_on_clCreateUserEvent(ClgInvocation *call, cl_context context, cl_int *error)
{
    cl_event event = clg_pass_clCreateUserEvent(call, context, error);
    n_unset_user_events += event != NULL;
    return event;
}

cl_int clg_on_clSetUserEventStatus(ClgInvocation *call, cl_event event, cl_int status)
{
    cl_int result = clg_pass_clSetUserEventStatus(call, event, status);
    n_unset_user_events -= result == CL_SUCCESS;
    return result;
}

cl_int clg_on_clEnqueueNDRangeKernel(ClgInvocation *call, cl_command_queue queue, cl_kernel kernel,
                                     cl_uint dimensions, const size_t *offset, const size_t *global,
                                     const size_t *local, cl_uint n_waits, const cl_event *waits,
                                     cl_event *event)
{
    *launch_of(call) = (Launch){kernel, offset, NULL};
    return clg_pass_clEnqueueNDRangeKernel(call, queue, kernel, dimensions, offset, global, local,
                                           n_waits, waits, event);
}

cl_int clg_on_clEnqueueTask(ClgInvocation *call, cl_command_queue queue, cl_kernel kernel,
                            cl_uint n_waits, const cl_event *waits, cl_event *event)
{
    launch_of(call)->kernel = kernel;
    return clg_pass_clEnqueueTask(call, queue, kernel, n_waits, waits, event);
}

/* Counts the launch, and returns the request that it meets, or NULL. */
static ClgWantedLaunch *claim(const ClgEnqueue *enqueue)
{
    ClgCaptureRequest *request = clg_request_get();
    if (atomic_exchange(&enqueue->kernel->tag, 1) == 0)
        clg_name_list_add(&request->kernels, NULL, enqueue->kernel->name);
    ClgWantedLaunch *met = NULL;
    for (ClgWantedLaunch *wanted = request->wanted; wanted < request->wanted + request->n_wanted;
         wanted++) {
        if (strcmp(wanted->kernel, enqueue->kernel->name) == 0 &&
            (wanted->global[0] == 0 ||
             memcmp(wanted->global, enqueue->detail.global, sizeof wanted->global) == 0) &&
            ++wanted->n_seen == wanted->number)
            met = wanted;
    }
    return met;
}

static void flush_queue_of(const ClgSavingLaunch *saving, cl_event event)
{
    cl_command_queue queue = NULL;
    ASK(clGetEventInfo, event, CL_EVENT_COMMAND_QUEUE, sizeof(cl_command_queue), &queue, NULL);
    if (queue != NULL)
        ASK(clFlush, queue);
}

static void await(ClgSavingLaunch *saving, cl_event event, const char *what)
{
    flush_queue_of(saving, event);
    int64_t begin_ns = clg_now_ns();
    for (cl_int status = CL_QUEUED; status != CL_COMPLETE && clg_saving_goes_on(saving);) {
        nanosleep(&(struct timespec){0, POLL_NS}, NULL);
        cl_int result = ASK(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status,
                            &status, NULL);
        int64_t seconds = (clg_now_ns() - begin_ns) / 1000000000;
        if (result != CL_SUCCESS || status < 0)
            clg_saving_refuse(saving, "%s failed with OpenCL error %d", what,
                              result != CL_SUCCESS ? result : status);
        else if (status > 0 && n_unset_user_events > 0 && seconds >= PATIENCE_WITH_USER_EVENTS_S)
            clg_saving_refuse(saving, "it seems to wait for a user event that is set only later");
        else if (status > 0 && seconds >= PATIENCE_S)
            clg_saving_refuse(saving, "%s had not ended after %d s", what, PATIENCE_S);
    }
}

static void await_inputs(ClgSavingLaunch *saving, const ClgEnqueue *enqueue)
{
    if (!clg_saving_goes_on(saving))
        return;
    cl_event marker = NULL;
    cl_int result = ASK(clEnqueueMarkerWithWaitList, enqueue->queue_handle, enqueue->n_waits,
                        enqueue->waits, &marker);
    if (result != CL_SUCCESS) {
        clg_saving_refuse(saving, "no marker can be put before it: OpenCL error %d", result);
        return;
    }
    for (cl_uint i = 0; i < enqueue->n_waits; i++)
        flush_queue_of(saving, enqueue->waits[i]);
    await(saving, marker, "a command before it");
    ASK(clReleaseEvent, marker);
}

static void add_program(ClgSavingLaunch *saving, const ClgEnqueue *enqueue)
{
    ClgProgramRecipe recipe = clg_recipe_find(enqueue->kernel->program.id);
    if (recipe.bytes == NULL)
        clg_saving_refuse(saving,
                          "its program is built in, or was made by a function that is not seen");
    cl_program program = NULL;
    size_t size = 0;
    if (enqueue->queue->device->has_global_variables &&
        ASK(clGetKernelInfo, launch_of(enqueue->call)->kernel, CL_KERNEL_PROGRAM,
            sizeof(cl_program), &program, NULL) == CL_SUCCESS)
        ASK(clGetProgramBuildInfo, program, saving->device,
            CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE, sizeof size, &size, NULL);
    if (size > 0)
        clg_saving_refuse(saving, "its program has global variables, which the host cannot read");
    clg_saving_write(saving, recipe.bytes, recipe.size);
}

static void add_launch(ClgSavingLaunch *saving, const ClgEnqueue *enqueue)
{
    const ClgDeviceView *device = enqueue->queue->device;
    const size_t *offset = launch_of(enqueue->call)->offset;
    int32_t private_bytes = enqueue->facts->private_bytes;
    ClgSavedLaunch launch = {(int64_t)saving->wanted->number, enqueue->detail.dimensions,
                             .device_type = device->type,
                             .private_bytes = private_bytes >= 0 ? private_bytes : -1};
    for (int i = 0; i < enqueue->detail.dimensions; i++) {
        launch.offset[i] = offset != NULL ? (int64_t)offset[i] : 0;
        launch.global[i] = (int64_t)enqueue->detail.global[i];
        launch.local[i] = (int64_t)enqueue->detail.local[i];
    }
    clg_saving_add(saving, CLG_PIECE_LAUNCH, 0, &launch, sizeof launch);
    clg_saving_add(saving, CLG_PIECE_DEVICE, (uintptr_t)device->handle, device->name,
                   strlen(device->name));
    clg_saving_add(saving, CLG_PIECE_PLATFORM, 0, device->platform, strlen(device->platform));
}

static void open_saving(ClgSavingLaunch *saving, const ClgEnqueue *enqueue)
{
    saving->route = clg_route_for_questions(enqueue->call->route);
    saving->device = enqueue->queue->device->handle;
    saving->file = clg_request_create_file(saving->wanted);
    if (saving->file < 0)
        clg_saving_refuse(saving, "its file cannot be made: %s", strerror(errno));
    cl_int result = ASK(clGetCommandQueueInfo, enqueue->queue_handle, CL_QUEUE_CONTEXT,
                        sizeof(cl_context), &saving->context, NULL);
    if (result == CL_SUCCESS)
        saving->queue = ASK(clCreateCommandQueue, saving->context, saving->device, 0, &result);
    if (result != CL_SUCCESS)
        clg_saving_refuse(saving, "no queue can be made to read its memory: OpenCL error %d",
                          result);
}

bool clg_on_enqueue(ClgEnqueue *enqueue)
{
    ClgWantedLaunch *wanted = enqueue->kernel != NULL ? claim(enqueue) : NULL;
    ClgSavingLaunch *saving = wanted != NULL ? calloc(1, sizeof *saving) : NULL;
    if (saving == NULL)
        return true;
    CLG_WITHOUT_CANCELLATION;
    launch_of(enqueue->call)->saving = saving;
    saving->wanted = wanted;
    open_saving(saving, enqueue);
    add_launch(saving, enqueue);
    add_program(saving, enqueue);
    clg_saving_add_arguments(saving, enqueue);
    await_inputs(saving, enqueue);
    clg_saving_add_contents(saving, CLG_PIECE_BEFORE);
    if (enqueue->event == NULL)
        enqueue->event = &saving->own_event;
    return true;
}

cl_int clg_on_enqueued(ClgEnqueue *enqueue, cl_int result)
{
    ClgSavingLaunch *saving = launch_of(enqueue->call)->saving;
    if (saving == NULL)
        return result;
    CLG_WITHOUT_CANCELLATION;
    if (result != CL_SUCCESS)
        clg_saving_refuse(saving, "its enqueue failed with OpenCL error %d", result);
    if (clg_saving_goes_on(saving))
        await(saving, *enqueue->event, "it");
    clg_saving_add_contents(saving, CLG_PIECE_AFTER);
    if (saving->own_event != NULL)
        ASK(clReleaseEvent, saving->own_event);
    if (saving->queue != NULL)
        ASK(clReleaseCommandQueue, saving->queue);
    if (saving->file >= 0)
        close(saving->file);
    saving->wanted->is_saved = clg_saving_goes_on(saving);
    free(saving);
    return result;
}
