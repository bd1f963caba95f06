/* Programs. A build is recorded with a fingerprint, which shows when the same one is repeated. */
#include "libtrace/record/objects.h"
#include "libtrace/record/session.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_LOG = 4096, MOST_DEVICES = 64 };

typedef struct {
    ClgOwnership ownership;
    ClgProgramView view;
    uint64_t source_hash; /* 0 if it is unknown */
} Program;

_Static_assert(sizeof(Program) <= CLG_TABLE_VALUE_SIZE, "a table holds it");

CLG_PER_PROCESS static ClgTable programs;

static Program find_program(cl_program handle)
{
    Program program = {0};
    clg_table_get(&programs, handle, &program, sizeof program);
    return program;
}

ClgProgramView clg_program_find(cl_program program)
{
    return find_program(program).view;
}

/* All hashes here keep the meaning of this one bit. */
static uint64_t flagged(uint64_t hash, bool includes)
{
    return includes ? hash | CLG_BUILD_INCLUDES : hash & ~(uint64_t)CLG_BUILD_INCLUDES;
}

/* A length of 0 means a string. */
static uint64_t hash_parts(cl_uint count, const char *const *parts, const size_t *lengths)
{
    static const char directive[] = "include";
    uint64_t hash = count;
    bool includes = false;
    for (cl_uint i = 0; i < count; i++) {
        size_t length = lengths != NULL && lengths[i] != 0 ? lengths[i] : strlen(parts[i]);
        hash = clg_hash_bytes(hash, parts[i], length);
        includes |= memmem(parts[i], length, directive, sizeof directive - 1) != NULL;
    }
    return flagged(hash, includes);
}

static void end_creation(ClgInvocation *call, cl_program program, cl_uint count,
                         const char *const *parts, const size_t *lengths, cl_int result,
                         cl_int *error)
{
    if (program != NULL && result == CL_SUCCESS && call->id != 0) {
        Program added = {
            clg_ownership_new(call), {.is_known = true}, hash_parts(count, parts, lengths)};
        clg_table_set(&programs, program, &added, sizeof added);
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

/* 0 if `hash` is, or if a program is unknown. */
static uint64_t hash_sources(uint64_t hash, cl_uint count, const cl_program *list)
{
    for (cl_uint i = 0; list != NULL && i < count && hash != 0; i++) {
        uint64_t source = find_program(list[i]).source_hash;
        hash = source != 0
                   ? flagged(clg_hash_word(hash, source), (hash | source) & CLG_BUILD_INCLUDES)
                   : 0;
    }
    return hash;
}

/* Begins a build, and returns its hash, or 0 if its sources are unknown. */
static uint64_t begin_build(ClgInvocation *call, uint64_t sources, cl_uint n_devices,
                            const cl_device_id *devices, const char *options)
{
    uint64_t hash = clg_hash_word(sources, call->function);
    if (options != NULL)
        hash = clg_hash_bytes(hash, options, strlen(options));
    if (devices != NULL)
        hash = clg_hash_bytes(hash, devices, n_devices * sizeof(cl_device_id));
    bool includes =
        (sources & CLG_BUILD_INCLUDES) || (options != NULL && strstr(options, "-include") != NULL);
    hash = sources != 0 ? flagged(hash, includes) : 0;
    clg_call_begin(call, (uint32_t)hash & INT32_MAX, false);
    return hash;
}

static bool asks_for_opencl_2(const char *options)
{
    return options != NULL &&
           (strstr(options, "-cl-std=CL2") != NULL || strstr(options, "-cl-std=CLC++") != NULL);
}

/* Before the build, whose callback may make kernels. `new_hash` may be 0. */
static void note_build(const ClgInvocation *call, cl_program handle, const char *options,
                       uint64_t new_hash)
{
    ClgSlot slot = clg_table_find(&programs, handle);
    Program *program = slot.value;
    if (program != NULL) {
        program->view.build = call->id;
        const char *text = options != NULL ? options : "";
        program->view.fingerprint =
            (uint32_t)clg_hash_bytes(program->source_hash, text, strlen(text));
        program->view.asks_for_opencl_2 = asks_for_opencl_2(options);
        if (new_hash != 0)
            program->source_hash = new_hash;
    }
    clg_slot_unlock(slot);
}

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
    ClgTextRecord *record = size > 1 ? clg_session_allocate(NULL, sizeof *record + size) : NULL;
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
    if (!compiler_ran || !clg_call_is_recorded(call) || !find_program(program).view.is_known)
        return;
    cl_device_id devices[MOST_DEVICES] = {0};
    CLG_ASK(clg_route_for_questions(call->route), clGetProgramInfo, program, CL_PROGRAM_DEVICES,
            sizeof devices, devices, NULL);
    for (int i = 0; i < MOST_DEVICES && devices[i] != NULL; i++) {
        if (record_log(call, program, devices[i]))
            return;
    }
}

cl_int clg_on_clBuildProgram(ClgInvocation *call, cl_program program, cl_uint count,
                             const cl_device_id *devices, const char *options,
                             ClgProgramNotify notify, void *data)
{
    begin_build(call, hash_sources(1, 1, &program), count, devices, options);
    note_build(call, program, options, 0);
    cl_int result =
        CLG_FORWARD(call, clBuildProgram, program, count, devices, options, notify, data);
    explain_failure(call, program, result);
    clg_call_end(call, result);
    return result;
}

cl_int clg_on_clCompileProgram(ClgInvocation *call, cl_program program, cl_uint count,
                               const cl_device_id *devices, const char *options, cl_uint n_headers,
                               const cl_program *headers, const char **header_names,
                               ClgProgramNotify notify, void *data)
{
    uint64_t sources = hash_sources(hash_sources(1, 1, &program), n_headers, headers);
    /* What is linked later depends on these headers and options too. */
    note_build(call, program, options, begin_build(call, sources, count, devices, options));
    cl_int result = CLG_FORWARD(call, clCompileProgram, program, count, devices, options, n_headers,
                                headers, header_names, notify, data);
    explain_failure(call, program, result);
    clg_call_end(call, result);
    return result;
}

cl_program clg_on_clLinkProgram(ClgInvocation *call, cl_context context, cl_uint count,
                                const cl_device_id *devices, const char *options, cl_uint n_inputs,
                                const cl_program *inputs, ClgProgramNotify notify, void *data,
                                cl_int *error)
{
    cl_int result = CL_INVALID_OPERATION;
    uint64_t hash = begin_build(call, hash_sources(1, n_inputs, inputs), count, devices, options);
    Program linked = {.view = {call->id, (uint32_t)hash, .is_known = true}, .source_hash = hash};
    for (cl_uint i = 0; inputs != NULL && i < n_inputs; i++)
        linked.view.asks_for_opencl_2 |= find_program(inputs[i]).view.asks_for_opencl_2;
    cl_program program = CLG_FORWARD(call, clLinkProgram, context, count, devices, options,
                                     n_inputs, inputs, notify, data, &result);
    if (program != NULL) {
        linked.ownership = clg_ownership_new(call);
        clg_table_set(&programs, program, &linked, sizeof linked);
        if (notify == NULL)
            explain_failure(call, program, result);
    }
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

cl_int clg_on_clRetainProgram(ClgInvocation *call, cl_program program)
{
    clg_ownership_retain(&programs, program);
    return CLG_FORWARD(call, clRetainProgram, program);
}

cl_int clg_on_clReleaseProgram(ClgInvocation *call, cl_program program)
{
    if (clg_ownership_release(&programs, program, CLG_THEN_FORGET, NULL, 0))
        clg_call_begin(call, 0, false);
    cl_int result = CLG_FORWARD(call, clReleaseProgram, program);
    clg_call_end(call, result);
    return result;
}
