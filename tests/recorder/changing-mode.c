/* A mode other than recording. It prints the site key of each command to standard error, with what
 * it knows of a launch, and changes the call at the site whose key a variable holds. */
#include "libtrace/record/dispatch/mode.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static bool is_at(const ClgInvocation *call, const char *variable)
{
    const char *key = getenv(variable);
    return key != NULL && strtoull(key, NULL, 16) == clg_site_find(call, NULL).key;
}

static void describe_launch(const ClgEnqueue *enqueue)
{
    const ClgKernelState *kernel = enqueue->kernel;
    fprintf(stderr, " %s on %s", kernel->name, enqueue->queue->device->platform);
    for (uint32_t i = 0; i < kernel->n_arguments; i++) {
        const ClgArgument *argument = &kernel->arguments[i];
        if (argument->kind == CLG_ARGUMENT_OBJECT)
            fprintf(stderr, ", buffer of %" PRIu64, argument->memory.size);
        else if (argument->kind == CLG_ARGUMENT_VALUE)
            fprintf(stderr, ", value ending in %d",
                    ((const char *)clg_argument_value(argument))[argument->size - 1]);
    }
}

bool clg_on_enqueue(ClgEnqueue *enqueue)
{
    fprintf(stderr, "%" PRIx64, clg_site_find(enqueue->call, NULL).key);
    if (enqueue->kernel != NULL)
        describe_launch(enqueue);
    fputc('\n', stderr);
    return !is_at(enqueue->call, "SKIP_AT");
}

cl_int clg_on_clEnqueueWriteBuffer(ClgInvocation *call, cl_command_queue queue, cl_mem buffer,
                                   cl_bool blocking, size_t offset, size_t size, const void *host,
                                   cl_uint n_waits, const cl_event *waits, cl_event *event)
{
    static const cl_int ten = 10;
    if (size == sizeof ten && is_at(call, "WRITE_TEN_AT"))
        host = &ten;
    return clg_pass_clEnqueueWriteBuffer(call, queue, buffer, blocking, offset, size, host, n_waits,
                                         waits, event);
}

cl_int clg_on_clEnqueueNDRangeKernel(ClgInvocation *call, cl_command_queue queue, cl_kernel kernel,
                                     cl_uint dimensions, const size_t *offset, const size_t *global,
                                     const size_t *local, cl_uint n_waits, const cl_event *waits,
                                     cl_event *event)
{
    if (is_at(call, "LAUNCH_TWICE_AT"))
        CLG_OWN_CALL(call, clEnqueueTask, queue, kernel, n_waits, waits, NULL);
    return clg_pass_clEnqueueNDRangeKernel(call, queue, kernel, dimensions, offset, global, local,
                                           n_waits, waits, event);
}
