/* This library as a layer of the OpenCL loader. */
#include "libtrace/record/base/linker.h"
#include "libtrace/record/dispatch/entries.h"
#include "libtrace/record/routes/invocation.h"

#include <CL/cl_layer.h>
#include <stdio.h>
#include <stdlib.h>

CLG_EXPORT cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size,
                                 void *param_value, size_t *param_value_size_ret)
{
    static const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    if (param_name == CL_LAYER_API_VERSION)
        return clg_answer(&version, sizeof version, param_value_size, param_value,
                          param_value_size_ret);
    if (param_name == CL_LAYER_NAME)
        return clg_answer(PACKAGE_NAME, sizeof PACKAGE_NAME, param_value_size, param_value,
                          param_value_size_ret);
    return CL_INVALID_VALUE;
}

static cl_int start_layer(cl_uint n_targets, const cl_icd_dispatch *target, cl_uint *n_entries,
                          const cl_icd_dispatch **dispatch)
{
    if (target == NULL || n_entries == NULL || dispatch == NULL)
        return CL_INVALID_VALUE;
    clg_route_bind_layer(target, n_targets);
    cl_uint n_ours = sizeof clg_layer_dispatch / sizeof(void *);
    *n_entries = n_targets < n_ours ? n_targets : n_ours;
    *dispatch = &clg_layer_dispatch;
    return CL_SUCCESS;
}

CLG_EXPORT cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                              cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret)
{
    return start_layer(num_entries, target_dispatch, num_entries_ret, layer_dispatch_ret);
}

/* Newer loaders want this one. Only newer headers declare it, hence the other name in C. */
CLG_EXPORT cl_int clg_init_layer_with_properties(
    cl_uint n_targets, const cl_icd_dispatch *target, cl_uint *n_entries,
    const cl_icd_dispatch **dispatch,
    const cl_properties *properties) __asm__("clInitLayerWithProperties");

cl_int clg_init_layer_with_properties(cl_uint n_targets, const cl_icd_dispatch *target,
                                      cl_uint *n_entries, const cl_icd_dispatch **dispatch,
                                      const cl_properties *properties)
{
    (void)properties;
    return start_layer(n_targets, target, n_entries, dispatch);
}

/* Only a layer sees modules that were opened RTLD_DEEPBIND. The last one is next to the program.
 *
 * The environment is changed only before the program runs: later, its threads may be reading it. */
__attribute__((constructor)) static void become_layer_too(void)
{
    const char *path = clg_own_path();
    const char *layers = getenv("OPENCL_LAYERS");
    if (!clg_we_came_with_program() || path[0] == '\0' ||
        (layers != NULL && strstr(layers, basename(path)) != NULL))
        return;
    int saved_errno = errno;
    bool alone = layers == NULL || *layers == '\0';
    char *extended;
    if (asprintf(&extended, "%s%s%s", alone ? "" : layers, alone ? "" : ":", path) >= 0) {
        setenv("OPENCL_LAYERS", extended, 1);
        free(extended);
    }
    errno = saved_errno;
}
