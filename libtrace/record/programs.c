/* Programs. A build is recorded with a fingerprint, which shows when the same one is repeated. */
#include "libtrace/record/invocation.h"
#include "libtrace/record/session.h"
#include "libtrace/record/table.h"

#include <string.h>

/* Kept until the handle is reused. */
CLG_PER_PROCESS static ClgTable source_hashes;

/* A length of 0 means a string. */
static uint64_t hash_parts(cl_uint count, const char *const *parts, const size_t *lengths)
{
    uint64_t hash = count;
    for (cl_uint i = 0; i < count; i++) {
        bool counted = lengths != NULL && lengths[i] != 0;
        hash = clg_hash_bytes(hash, parts[i], counted ? lengths[i] : strlen(parts[i]));
    }
    return hash;
}

static void end_creation(ClgInvocation *call, cl_program program, cl_uint count,
                         const char *const *parts, const size_t *lengths, cl_int result,
                         cl_int *error)
{
    if (program != NULL && result == CL_SUCCESS && call->id != 0) {
        uint64_t hash = hash_parts(count, parts, lengths);
        clg_table_set(&source_hashes, program, &hash, sizeof hash);
    }
    clg_call_end_creation(call, 0, result, error);
}

cl_program clg_on_clCreateProgramWithSource(ClgInvocation *call, cl_context context, cl_uint count,
                                            const char **strings, const size_t *lengths,
                                            cl_int *error)
{
    cl_int result = CL_INVALID_OPERATION;
    clg_call_begin(call, 0, false);
    cl_program program =
        CLG_FORWARD(call, clCreateProgramWithSource, context, count, strings, lengths, &result);
    end_creation(call, program, count, strings, lengths, result, error);
    return program;
}

cl_program clg_on_clCreateProgramWithBinary(ClgInvocation *call, cl_context context, cl_uint count,
                                            const cl_device_id *devices, const size_t *lengths,
                                            const unsigned char **binaries, cl_int *statuses,
                                            cl_int *error)
{
    cl_int result = CL_INVALID_OPERATION;
    clg_call_begin(call, 0, false);
    cl_program program = CLG_FORWARD(call, clCreateProgramWithBinary, context, count, devices,
                                     lengths, binaries, statuses, &result);
    end_creation(call, program, count, (const char *const *)binaries, lengths, result, error);
    return program;
}

cl_program clg_on_clCreateProgramWithIL(ClgInvocation *call, cl_context context, const void *il,
                                        size_t length, cl_int *error)
{
    cl_int result = CL_INVALID_OPERATION;
    clg_call_begin(call, 0, false);
    cl_program program = CLG_FORWARD(call, clCreateProgramWithIL, context, il, length, &result);
    end_creation(call, program, 1, (const char *const[]){il}, &length, result, error);
    return program;
}

/* Begins a build of the inputs, and returns its hash, or 0 if an input is unknown. */
static uint64_t begin_build(ClgInvocation *call, cl_uint n_inputs, const cl_program *inputs,
                            cl_uint n_devices, const cl_device_id *devices, const char *options)
{
    uint64_t hash = clg_hash_word(1, call->function);
    if (options != NULL)
        hash = clg_hash_bytes(hash, options, strlen(options));
    if (devices != NULL)
        hash = clg_hash_bytes(hash, devices, n_devices * sizeof(cl_device_id));
    for (cl_uint i = 0; inputs != NULL && i < n_inputs && hash != 0; i++) {
        uint64_t source = 0;
        clg_table_get(&source_hashes, inputs[i], &source, sizeof source);
        hash = source != 0 ? clg_hash_word(hash, source) : 0;
    }
    clg_call_begin(call, (uint32_t)hash & INT32_MAX, false);
    return hash;
}

cl_int clg_on_clBuildProgram(ClgInvocation *call, cl_program program, cl_uint count,
                             const cl_device_id *devices, const char *options,
                             ClgProgramNotify notify, void *data)
{
    begin_build(call, 1, &program, count, devices, options);
    cl_int result =
        CLG_FORWARD(call, clBuildProgram, program, count, devices, options, notify, data);
    clg_call_end(call, result);
    return result;
}

cl_int clg_on_clCompileProgram(ClgInvocation *call, cl_program program, cl_uint count,
                               const cl_device_id *devices, const char *options, cl_uint n_headers,
                               const cl_program *headers, const char **header_names,
                               ClgProgramNotify notify, void *data)
{
    /* What is linked later depends on these options too. */
    uint64_t hash = begin_build(call, 1, &program, count, devices, options);
    clg_table_set(&source_hashes, program, &hash, sizeof hash);
    cl_int result = CLG_FORWARD(call, clCompileProgram, program, count, devices, options, n_headers,
                                headers, header_names, notify, data);
    clg_call_end(call, result);
    return result;
}

cl_program clg_on_clLinkProgram(ClgInvocation *call, cl_context context, cl_uint count,
                                const cl_device_id *devices, const char *options, cl_uint n_inputs,
                                const cl_program *inputs, ClgProgramNotify notify, void *data,
                                cl_int *error)
{
    cl_int result = CL_INVALID_OPERATION;
    uint64_t hash = begin_build(call, n_inputs, inputs, count, devices, options);
    cl_program program = CLG_FORWARD(call, clLinkProgram, context, count, devices, options,
                                     n_inputs, inputs, notify, data, &result);
    clg_table_set(&source_hashes, program, &hash, sizeof hash);
    clg_call_end_creation(call, (uint32_t)hash & INT32_MAX, result, error);
    return program;
}

/* Some drivers compile every kernel when they are first asked for the binaries. */
cl_int clg_on_clGetProgramInfo(ClgInvocation *call, cl_program program, cl_program_info name,
                               size_t capacity, void *value, size_t *size)
{
    if (name == CL_PROGRAM_BINARY_SIZES || name == CL_PROGRAM_BINARIES)
        clg_call_begin(call, 0, false);
    cl_int result = CLG_FORWARD(call, clGetProgramInfo, program, name, capacity, value, size);
    clg_call_end(call, result);
    return result;
}
