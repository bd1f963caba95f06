#include "libtrace/record/dispatch/layer.h"

#include "libtrace/record/base/linker.h"
#include "libtrace/record/dispatch/entries.h"
#include "libtrace/record/routes/invocation.h"

#include <stdio.h>
#include <stdlib.h>

CLG_EXPORT cl_int clGetLayerInfo(cl_uint name, size_t capacity, void *value, size_t *size)
{
    static const cl_uint version = CLG_LAYER_API_VERSION_100;
    if (name == CLG_LAYER_API_VERSION)
        return clg_answer(&version, sizeof version, capacity, value, size);
    if (name == CLG_LAYER_NAME)
        return clg_answer(PACKAGE_NAME, sizeof PACKAGE_NAME, capacity, value, size);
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

CLG_EXPORT cl_int clInitLayer(cl_uint n_targets, const cl_icd_dispatch *target, cl_uint *n_entries,
                              const cl_icd_dispatch **dispatch)
{
    return start_layer(n_targets, target, n_entries, dispatch);
}

CLG_EXPORT cl_int clInitLayerWithProperties(cl_uint n_targets, const cl_icd_dispatch *target,
                                            cl_uint *n_entries, const cl_icd_dispatch **dispatch,
                                            const cl_ulong *properties)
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
