/* Names and types of the functions in api.def, and clg_pass_NAME for each. */
#pragma once

#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl_icd.h>

#include "libtrace/model/kinds.h"

#include <stdbool.h>

typedef void(CL_CALLBACK *ClgContextNotify)(const char *, const void *, size_t, void *);
typedef void(CL_CALLBACK *ClgProgramNotify)(cl_program, void *);
typedef void(CL_CALLBACK *ClgEventNotify)(cl_event, cl_int, void *);
typedef void(CL_CALLBACK *ClgNativeKernel)(void *);
typedef void(CL_CALLBACK *ClgSvmFree)(cl_command_queue, cl_uint, void *[], void *);

typedef struct ClgInvocation ClgInvocation;

#define CLG_UNPACK(...) __VA_ARGS__

/* Except where their handlers are made, these rows are CLG_WRAPPED rows. */
#define CLG_PLAIN(...) CLG_WRAPPED(__VA_ARGS__)
#define CLG_FETCHER(...) CLG_PLAIN(__VA_ARGS__)
#define CLG_MAKER(...) CLG_WRAPPED(__VA_ARGS__)
#define CLG_TWIN(twin, ...) CLG_WRAPPED(__VA_ARGS__)
#define CLG_MEMORY_MAKER(scope, name, parameters, arguments)                                       \
    CLG_MAKER(scope, cl_mem, name, CREATE_MEMORY, parameters, arguments)
#define CLG_ENQUEUE(scope, name, type, kind, parameters, arguments, ...)                           \
    CLG_WRAPPED(scope, cl_int, name, ENQUEUE,                                                      \
                (cl_command_queue queue CLG_UNPACK parameters, cl_uint n_waits,                    \
                 const cl_event *waits, cl_event *event),                                          \
                (queue CLG_UNPACK arguments, n_waits, waits, event))

typedef enum {
#define CLG_HELPER(name, parameters) CLG_FN_##name,
#define CLG_WRAPPED(scope, Result, name, ...) CLG_FN_##name,
#include "libtrace/record/routes/api.def"
#undef CLG_HELPER
#undef CLG_WRAPPED
    CLG_N_FUNCTIONS,
} ClgFunction;

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define CLG_HELPER(name, parameters) typedef cl_int(*ClgFn_##name) parameters;
#define CLG_WRAPPED(scope, Result, name, kind, parameters, arguments)                              \
    typedef Result(*ClgFn_##name) parameters;                                                      \
    Result clg_pass_##name(ClgInvocation *call, CLG_UNPACK parameters);
#include "libtrace/record/routes/api.def"
#undef CLG_HELPER
#undef CLG_WRAPPED
/* NOLINTEND(bugprone-macro-parentheses) */

typedef struct {
    const char *name;
    ClgCallKind kind;
    bool core;
    bool returns_status; /* rather than a pointer */
    int dispatch_index;  /* in cl_icd_dispatch, for a core function */
} ClgFunctionInfo;

extern const ClgFunctionInfo clg_functions[CLG_N_FUNCTIONS];

/* Returns CLG_N_FUNCTIONS for a name that is not in the table. */
ClgFunction clg_function_named(const char *name);
