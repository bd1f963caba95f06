/* Somebody else's layer, which says when it sees clFinish. */
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl_layer.h>
#include <stdio.h>

static const cl_icd_dispatch *next;

static cl_int finish(cl_command_queue queue)
{
    puts("the other layer saw clFinish");
    return next->clFinish(queue);
}

cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void *param_value,
                      size_t *param_value_size_ret)
{
    (void)param_value_size, (void)param_value_size_ret;
    if (param_name != CL_LAYER_API_VERSION)
        return CL_INVALID_VALUE;
    *(cl_layer_api_version *)param_value = CL_LAYER_API_VERSION_100;
    return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                   cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret)
{
    static const cl_icd_dispatch dispatch = {.clFinish = finish};
    (void)num_entries;
    next = target_dispatch;
    *num_entries_ret = sizeof dispatch / sizeof(void *);
    *layer_dispatch_ret = &dispatch;
    return CL_SUCCESS;
}
