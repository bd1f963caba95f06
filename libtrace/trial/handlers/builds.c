/* Builds, whose options the trace does not hold. */
#include "libtrace/trial/checks/arrivals.h"
#include "libtrace/trial/remedies/remedies.h"

cl_int clg_apply_clBuildProgram(ClgInvocation *call, cl_program program, cl_uint count,
                                const cl_device_id *devices, const char *options,
                                ClgProgramNotify notify, void *data)
{
    if (clg_run_is_learning() && options != NULL && strstr(options, CLG_NO_OPTIMIZATION) != NULL)
        clg_arrivals_note_hint(call, true);
    cl_int result = clg_build_with_options(call, program, count, devices, options, notify, data);
    if (result == CL_SUCCESS)
        clg_save_binary(call, program);
    return result;
}
