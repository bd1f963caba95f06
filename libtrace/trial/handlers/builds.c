/* The calls of the compiler. */
#include "libtrace/trial/remedies/remedies.h"

#include <stdlib.h>

cl_int clg_apply_clBuildProgram(ClgInvocation *call, cl_program program, cl_uint count,
                                const cl_device_id *devices, const char *options,
                                ClgProgramNotify notify, void *data)
{
    char *changed = clg_change_build_options(call, options);
    cl_int result = clg_build_unless_reused(call, program, count, devices,
                                            changed != NULL ? changed : options, notify, data);
    free(changed);
    if (result == CL_SUCCESS)
        clg_save_binary(call, program);
    return result;
}

cl_int clg_apply_clCompileProgram(ClgInvocation *call, cl_program program, cl_uint count,
                                  const cl_device_id *devices, const char *options,
                                  cl_uint n_headers, const cl_program *headers,
                                  const char **header_names, ClgProgramNotify notify, void *data)
{
    char *changed = clg_change_build_options(call, options);
    cl_int result = clg_pass_clCompileProgram(call, program, count, devices,
                                              changed != NULL ? changed : options, n_headers,
                                              headers, header_names, notify, data);
    free(changed);
    return result;
}
