/* Maps with CL_MAP_WRITE_INVALIDATE_REGION. Many drivers bring the old contents all the same, so a
 * comparing run spoils them: only what the host then writes is as it was at the unmap. */
#include "libtrace/trial/remedies/remedies.h"

enum { SPOILT = 0xA5 };

void *clg_map_invalidating(ClgInvocation *call, cl_command_queue queue, cl_mem buffer,
                           cl_bool blocking, cl_map_flags flags, size_t offset, size_t size,
                           cl_uint n_waits, const cl_event *waits, cl_event *event, cl_int *error)
{
    const ClgPatch *patch =
        flags == CL_MAP_WRITE ? clg_patch_for(call, CLG_PATCH_INVALIDATE_MAP) : NULL;
    bool spoils = patch != NULL && clg_plan->purpose == CLG_PURPOSE_COMPARE;
    if (patch != NULL)
        clg_patch_took_effect(patch);
    void *mapped =
        clg_pass_clEnqueueMapBuffer(call, queue, buffer, blocking || spoils,
                                    patch != NULL ? CL_MAP_WRITE_INVALIDATE_REGION : flags, offset,
                                    size, n_waits, waits, event, error);
    return spoils && mapped != NULL ? memset(mapped, SPOILT, size) : mapped;
}
