/* Records builds with their options, and the compiler's log where one fails. */
#include "libtrace/record/recording/calls.h"
#include "libtrace/record/recording/definitions.h"
#include "libtrace/record/recording/lasting-records.h"

#include <stdlib.h>

enum { LONGEST_LOG = 4096, MOST_DEVICES = 64 };

/* Returns whether the device has anything to say. */
static bool record_log(const ClgInvocation *call, cl_program program, cl_device_id device)
{
    ClgRoute route = clg_route_for_questions(call->route);
    cl_build_status status = CL_BUILD_ERROR;
    size_t size = 0;
    CLG_ASK(route, clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_STATUS, sizeof status,
            &status, NULL);
    if (status == CL_BUILD_ERROR)
        CLG_ASK(route, clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG, 0, NULL,
                &size);
    ClgTextRecord *record = size > 1 ? clg_allocate(NULL, sizeof *record + size) : NULL;
    if (record == NULL)
        return false;
    CLG_ASK(route, clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG, size, record->text,
            NULL);
    size_t length = strnlen(record->text, size < LONGEST_LOG ? size : LONGEST_LOG);
    if (length > 0)
        clg_write_record(CLG_RECORD_BUILD_LOG, call->id, record, sizeof *record + length);
    free(record);
    return length > 0;
}

static void explain_failure(const ClgInvocation *call, cl_program program, cl_int result)
{
    bool compiler_ran = result == CL_BUILD_PROGRAM_FAILURE || result == CL_INVALID_BUILD_OPTIONS ||
                        result == CL_COMPILE_PROGRAM_FAILURE || result == CL_LINK_PROGRAM_FAILURE ||
                        result == CL_INVALID_COMPILER_OPTIONS;
    /* The build's callback may have released the program. */
    if (!compiler_ran || !clg_call_is_recorded(call) || clg_program_find(program).id == 0)
        return;
    cl_device_id devices[MOST_DEVICES] = {0};
    CLG_ASK(clg_route_for_questions(call->route), clGetProgramInfo, program, CL_PROGRAM_DEVICES,
            sizeof devices, devices, NULL);
    for (int i = 0; i < MOST_DEVICES && devices[i] != NULL; i++) {
        if (record_log(call, program, devices[i]))
            return;
    }
}

/* The tag comes first, since the build's callback may make kernels. */
static void begin_build(ClgInvocation *call, cl_program program, const char *options)
{
    if (clg_is_recording())
        clg_program_set_tag(program, clg_define_build(call, options));
    clg_call_begin(call, 0, false);
}

static cl_int end_build(ClgInvocation *call, cl_program program, cl_int result)
{
    explain_failure(call, program, result);
    clg_call_end_creation(call, clg_program_find(program).build_hash, result, NULL);
    return result;
}

cl_int clg_on_clBuildProgram(ClgInvocation *call, cl_program program, cl_uint count,
                             const cl_device_id *devices, const char *options,
                             ClgProgramNotify notify, void *data)
{
    begin_build(call, program, options);
    return end_build(call, program,
                     clg_pass_clBuildProgram(call, program, count, devices, options, notify, data));
}

cl_int clg_on_clCompileProgram(ClgInvocation *call, cl_program program, cl_uint count,
                               const cl_device_id *devices, const char *options, cl_uint n_headers,
                               const cl_program *headers, const char **header_names,
                               ClgProgramNotify notify, void *data)
{
    begin_build(call, program, options);
    return end_build(call, program,
                     clg_pass_clCompileProgram(call, program, count, devices, options, n_headers,
                                               headers, header_names, notify, data));
}

cl_program clg_on_clLinkProgram(ClgInvocation *call, cl_context context, cl_uint count,
                                const cl_device_id *devices, const char *options, cl_uint n_inputs,
                                const cl_program *inputs, ClgProgramNotify notify, void *data,
                                cl_int *error)
{
    cl_int result = CL_INVALID_OPERATION;
    /* The options that shape a linked program's code are those of its first input. */
    uint32_t tag = inputs != NULL && n_inputs > 0 ? clg_program_find(inputs[0]).tag : 0;
    begin_build(call, NULL, options);
    cl_program program = clg_pass_clLinkProgram(call, context, count, devices, options, n_inputs,
                                                inputs, notify, data, &result);
    clg_program_set_tag(program, tag);
    ClgProgramView linked = clg_program_find(program);
    if (linked.id != 0)
        clg_define_object(CLG_RECORD_UNFINISHED, linked.id, NULL, 0, clg_call_gives(call));
    /* With a callback, the link may still be running. */
    if (notify == NULL)
        explain_failure(call, program, result);
    clg_call_end_creation(call, linked.build_hash, result, error);
    return program;
}

/* Some drivers compile every kernel when they are first asked for the binaries. */
cl_int clg_on_clGetProgramInfo(ClgInvocation *call, cl_program program, cl_program_info name,
                               size_t capacity, void *value, size_t *size)
{
    if (name == CL_PROGRAM_BINARY_SIZES || name == CL_PROGRAM_BINARIES)
        clg_call_begin(call, 0, false);
    return clg_call_end(call,
                        clg_pass_clGetProgramInfo(call, program, name, capacity, value, size));
}
