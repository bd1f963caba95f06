/* Launches a kernel with another local size, wherever that divides the global one. */
#include "libtrace/trial/remedies/remedies.h"

cl_int clg_launch_with_local_size(ClgInvocation *call, cl_command_queue queue, cl_kernel kernel,
                                  cl_uint dimensions, const size_t *offset, const size_t *global,
                                  const size_t *local, cl_uint n_waits, const cl_event *waits,
                                  cl_event *event)
{
    const ClgPatch *patch =
        dimensions <= 3 && global != NULL ? clg_patch_for(call, CLG_PATCH_LOCAL_SIZE) : NULL;
    size_t other[3];
    for (cl_uint i = 0; patch != NULL && i < dimensions; i++) {
        other[i] = patch->values[i];
        if (other[i] == 0 || global[i] % other[i] != 0)
            patch = NULL;
    }
    if (patch != NULL)
        clg_patch_took_effect(patch);
    return clg_pass_clEnqueueNDRangeKernel(call, queue, kernel, dimensions, offset, global,
                                           patch != NULL ? other : local, n_waits, waits, event);
}
