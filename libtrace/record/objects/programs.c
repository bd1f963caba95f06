/* Programs. Each build gets a hash, which shows when the same one is repeated. */
#include "libtrace/record/base/attributes.h"
#include "libtrace/record/objects/objects.h"

#include <string.h>

typedef struct {
    ClgReferences references;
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

ClgObjectId clg_program_release(cl_program program)
{
    Program known;
    return clg_references_release(&programs, program, CLG_THEN_FORGET, &known, sizeof known)
               ? clg_object_id_free(known.view.id)
               : 0;
}

void clg_program_set_tag(cl_program program, uint32_t tag)
{
    ClgSlot slot = clg_table_find(&programs, program);
    if (slot.value != NULL)
        ((Program *)slot.value)->view.tag = tag;
    clg_slot_unlock(slot);
}

/* In every hash here, one bit says whether the source may include files. */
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

static cl_program add_program(cl_program program, cl_uint count, const char *const *parts,
                              const size_t *lengths)
{
    if (program != NULL) {
        Program added = {1, {.id = clg_object_id_new()}, hash_parts(count, parts, lengths)};
        clg_table_set(&programs, program, &added, sizeof added);
    }
    return program;
}

cl_program clg_pass_clCreateProgramWithSource(ClgInvocation *call, cl_context context,
                                              cl_uint count, const char **strings,
                                              const size_t *lengths, cl_int *error)
{
    cl_program program =
        CLG_FORWARD(call, clCreateProgramWithSource, context, count, strings, lengths, error);
    return add_program(program, count, strings, lengths);
}

cl_program clg_pass_clCreateProgramWithBinary(ClgInvocation *call, cl_context context,
                                              cl_uint count, const cl_device_id *devices,
                                              const size_t *lengths, const unsigned char **binaries,
                                              cl_int *statuses, cl_int *error)
{
    cl_int result = CL_INVALID_OPERATION;
    cl_program program = CLG_FORWARD(call, clCreateProgramWithBinary, context, count, devices,
                                     lengths, binaries, statuses, &result);
    /* A program may come with an error, and then some of its binaries may be NULL. */
    if (result == CL_SUCCESS)
        add_program(program, count, (const char *const *)binaries, lengths);
    if (error != NULL)
        *error = result;
    return program;
}

cl_program clg_pass_clCreateProgramWithIL(ClgInvocation *call, cl_context context, const void *il,
                                          size_t length, cl_int *error)
{
    cl_program program = CLG_FORWARD(call, clCreateProgramWithIL, context, il, length, error);
    return add_program(program, 1, (const char *const[]){il}, &length);
}

/* Adds the programs' sources to `hash`. Returns 0 if that is 0, or if a program is unknown. */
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

/* Returns 0 if its sources are unknown. */
static uint64_t hash_build(const ClgInvocation *call, uint64_t sources, cl_uint n_devices,
                           const cl_device_id *devices, const char *options)
{
    uint64_t hash = clg_hash_word(sources, call->function);
    if (options != NULL)
        hash = clg_hash_bytes(hash, options, strlen(options));
    if (devices != NULL)
        hash = clg_hash_bytes(hash, devices, n_devices * sizeof(cl_device_id));
    bool includes =
        (sources & CLG_BUILD_INCLUDES) || (options != NULL && strstr(options, "-include") != NULL);
    return sources != 0 ? flagged(hash, includes) : 0;
}

static bool asks_for_opencl_2(const char *options)
{
    return options != NULL &&
           (strstr(options, "-cl-std=CL2") != NULL || strstr(options, "-cl-std=CLC++") != NULL);
}

/* Before the build, whose callback may make kernels. */
static void note_build(const ClgInvocation *call, cl_program handle, const char *options,
                       uint64_t hash)
{
    ClgSlot slot = clg_table_find(&programs, handle);
    Program *program = slot.value;
    if (program != NULL) {
        program->view.build = call->id;
        program->view.build_hash = (uint32_t)hash & INT32_MAX;
        const char *text = options != NULL ? options : "";
        program->view.fingerprint =
            (uint32_t)clg_hash_bytes(program->source_hash, text, strlen(text));
        program->view.asks_for_opencl_2 = asks_for_opencl_2(options);
        /* What is linked later depends on these headers and options too. */
        if (call->function == CLG_FN_clCompileProgram && hash != 0)
            program->source_hash = hash;
    }
    clg_slot_unlock(slot);
}

cl_int clg_pass_clBuildProgram(ClgInvocation *call, cl_program program, cl_uint count,
                               const cl_device_id *devices, const char *options,
                               ClgProgramNotify notify, void *data)
{
    uint64_t sources = hash_sources(1, 1, &program);
    note_build(call, program, options, hash_build(call, sources, count, devices, options));
    return CLG_FORWARD(call, clBuildProgram, program, count, devices, options, notify, data);
}

cl_int clg_pass_clCompileProgram(ClgInvocation *call, cl_program program, cl_uint count,
                                 const cl_device_id *devices, const char *options,
                                 cl_uint n_headers, const cl_program *headers,
                                 const char **header_names, ClgProgramNotify notify, void *data)
{
    uint64_t sources = hash_sources(hash_sources(1, 1, &program), n_headers, headers);
    note_build(call, program, options, hash_build(call, sources, count, devices, options));
    return CLG_FORWARD(call, clCompileProgram, program, count, devices, options, n_headers, headers,
                       header_names, notify, data);
}

cl_program clg_pass_clLinkProgram(ClgInvocation *call, cl_context context, cl_uint count,
                                  const cl_device_id *devices, const char *options,
                                  cl_uint n_inputs, const cl_program *inputs,
                                  ClgProgramNotify notify, void *data, cl_int *error)
{
    uint64_t hash = hash_build(call, hash_sources(1, n_inputs, inputs), count, devices, options);
    ClgProgramView view = {
        .build = call->id, .build_hash = (uint32_t)hash & INT32_MAX, .fingerprint = (uint32_t)hash};
    for (cl_uint i = 0; inputs != NULL && i < n_inputs; i++)
        view.asks_for_opencl_2 |= find_program(inputs[i]).view.asks_for_opencl_2;
    cl_program program = CLG_FORWARD(call, clLinkProgram, context, count, devices, options,
                                     n_inputs, inputs, notify, data, error);
    if (program != NULL) {
        view.id = clg_object_id_new();
        clg_table_set(&programs, program, &(Program){1, view, hash}, sizeof(Program));
    }
    return program;
}

cl_int clg_pass_clRetainProgram(ClgInvocation *call, cl_program program)
{
    clg_references_retain(&programs, program);
    return CLG_FORWARD(call, clRetainProgram, program);
}

cl_int clg_pass_clReleaseProgram(ClgInvocation *call, cl_program program)
{
    clg_program_release(program);
    return CLG_FORWARD(call, clReleaseProgram, program);
}
