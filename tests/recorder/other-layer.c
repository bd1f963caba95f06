/* Somebody else's layer, which says when it sees clFinish. */
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include "libtrace/record/dispatch/layer.h"

#include <stdio.h>

static const cl_icd_dispatch *next;

static cl_int finish(cl_command_queue queue)
{
    puts("the other layer saw clFinish");
    return next->clFinish(queue);
}

cl_int clGetLayerInfo(cl_uint name, size_t capacity, void *value, size_t *size)
{
    (void)capacity, (void)size;
    if (name != CLG_LAYER_API_VERSION)
        return CL_INVALID_VALUE;
    *(cl_uint *)value = CLG_LAYER_API_VERSION_100;
    return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint n_targets, const cl_icd_dispatch *target, cl_uint *n_entries,
                   const cl_icd_dispatch **dispatch)
{
    static const cl_icd_dispatch ours = {.clFinish = finish};
    (void)n_targets;
    next = target;
    *n_entries = sizeof ours / sizeof(void *);
    *dispatch = &ours;
    return CL_SUCCESS;
}
