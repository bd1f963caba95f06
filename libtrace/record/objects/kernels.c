/* Making kernels, and setting their arguments. */
#include "libtrace/record/objects/kernels.h"

#include "libtrace/record/base/linker.h"
#include "libtrace/record/base/process.h"
#include "libtrace/record/base/readable.h"
#include "libtrace/record/objects/reach.h"

#include <stdlib.h>
#include <string.h>

/* Old headers lack these. */
enum {
    SVM_POINTERS_ARM = 0x40B8,
    SYSTEM_SVM_ARM = 0x40B9,
    HOST_ACCESS_INTEL = 0x4200,
    DEVICE_ACCESS_INTEL = 0x4201,
    SHARED_ACCESS_INTEL = 0x4202,
    USM_POINTERS_INTEL = 0x4203,
};

enum { MOST_LISTED = 128 };

typedef struct {
    ClgReferences references;
    ClgKernelState *state;
} Kernel;

CLG_PER_PROCESS static ClgTable kernels;

ClgKernelState *clg_kernel_find(cl_kernel kernel)
{
    Kernel known = {0};
    clg_table_get(&kernels, kernel, &known, sizeof known);
    return known.state;
}

static char *ask_name(ClgRoute route, cl_kernel kernel)
{
    size_t size = 0;
    CLG_ASK(route, clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME, 0, NULL, &size);
    char *name = clg_allocate(NULL, size + 1);
    if (name != NULL)
        CLG_ASK(route, clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME, size, name, NULL);
    return name;
}

static ClgKernelState *add_kernel(const ClgInvocation *call, cl_kernel handle,
                                  ClgProgramView program)
{
    if (handle == NULL)
        return NULL;
    ClgRoute route = clg_route_for_questions(call->route);
    cl_uint count = 0;
    CLG_ASK(route, clGetKernelInfo, handle, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
    ClgKernelState *state = clg_allocate(NULL, sizeof *state + count * sizeof(ClgArgument));
    if (state == NULL || (state->name = ask_name(route, handle)) == NULL) {
        free(state);
        return NULL;
    }
    state->id = clg_object_id_new();
    state->program = program;
    state->n_arguments = count;
    clg_table_set(&kernels, handle, &(Kernel){1, state}, sizeof(Kernel));
    return state;
}

static void free_state(ClgKernelState *state)
{
    for (ClgKernelFacts *facts = state->facts, *next; facts != NULL; facts = next) {
        next = facts->next;
        free(facts);
    }
    for (int kind = 0; state->grants != NULL && kind < CLG_N_GRANTS; kind++)
        free(state->grants[kind].listed);
    for (uint32_t i = 0; i < state->n_arguments; i++) {
        if (state->arguments[i].large_value != NULL)
            free(state->arguments[i].large_value);
    }
    free(state->grants);
    free(state->name);
    free(state);
}

ClgObjectId clg_kernel_release(cl_kernel kernel)
{
    Kernel known;
    if (!clg_references_release(&kernels, kernel, CLG_THEN_FORGET, &known, sizeof known))
        return 0;
    ClgObjectId id = known.state->id;
    free_state(known.state);
    return clg_object_id_free(id);
}

/* `value` is NULL for an argument that has only a size. */
static void set_argument(ClgArgument *argument, ClgArgumentKind kind, size_t size,
                         const void *value)
{
    argument->kind = kind;
    argument->size = (uint32_t)size;
    if (value == NULL)
        return;
    if (size <= sizeof argument->small_value) {
        memcpy(argument->small_value, value, size);
        return;
    }
    char *room = clg_allocate(argument->large_value, size);
    if (room != NULL)
        argument->large_value = memcpy(room, value, size);
    else
        argument->kind = CLG_ARGUMENT_UNSET;
}

/* Replaces a grant by one with room for `n_listed`. NULL if memory has run out. */
static ClgGrant *set_grant(ClgKernelState *state, ClgGrantKind kind, ClgReach reach,
                           uint32_t n_listed)
{
    if (state->grants == NULL)
        state->grants = clg_allocate(NULL, CLG_N_GRANTS * sizeof(ClgGrant));
    ClgMemoryView *listed =
        state->grants != NULL ? clg_allocate(NULL, (n_listed + 1) * sizeof *listed) : NULL;
    if (listed == NULL)
        return NULL;
    free(state->grants[kind].listed);
    state->grants[kind] = (ClgGrant){reach, n_listed, listed};
    return &state->grants[kind];
}

static void copy_settings(ClgKernelState *clone, const ClgKernelState *original)
{
    for (uint32_t i = 0; i < clone->n_arguments && i < original->n_arguments; i++) {
        const ClgArgument *from = &original->arguments[i];
        clone->arguments[i] = *from;
        clone->arguments[i].large_value = NULL;
        if (from->kind == CLG_ARGUMENT_VALUE)
            set_argument(&clone->arguments[i], from->kind, from->size, clg_argument_value(from));
    }
    for (ClgGrantKind kind = 0; original->grants != NULL && kind < CLG_N_GRANTS; kind++) {
        const ClgGrant *from = &original->grants[kind];
        ClgGrant *to = set_grant(clone, kind, from->reach, from->n_listed);
        for (uint32_t i = 0; to != NULL && i < from->n_listed; i++)
            to->listed[i] = from->listed[i];
    }
}

cl_kernel clg_pass_clCreateKernel(ClgInvocation *call, cl_program program, const char *name,
                                  cl_int *error)
{
    cl_kernel kernel = CLG_FORWARD(call, clCreateKernel, program, name, error);
    add_kernel(call, kernel, clg_program_find(program));
    return kernel;
}

cl_int clg_pass_clCreateKernelsInProgram(ClgInvocation *call, cl_program program, cl_uint capacity,
                                         cl_kernel *created, cl_uint *count)
{
    cl_uint own_count = 0;
    if (count == NULL && created != NULL)
        count = &own_count;
    cl_int result = CLG_FORWARD(call, clCreateKernelsInProgram, program, capacity, created, count);
    for (cl_uint i = 0; result == CL_SUCCESS && created != NULL && i < *count && i < capacity; i++)
        add_kernel(call, created[i], clg_program_find(program));
    return result;
}

cl_kernel clg_pass_clCloneKernel(ClgInvocation *call, cl_kernel source, cl_int *error)
{
    cl_kernel kernel = CLG_FORWARD(call, clCloneKernel, source, error);
    const ClgKernelState *original = clg_kernel_find(source);
    ClgKernelState *clone =
        add_kernel(call, kernel, original != NULL ? original->program : (ClgProgramView){0});
    if (clone != NULL && original != NULL)
        copy_settings(clone, original);
    else if (clone != NULL)
        set_grant(clone, CLG_GRANT_UNKNOWN, CLG_REACH_ANY, 0);
    return kernel;
}

cl_int clg_pass_clRetainKernel(ClgInvocation *call, cl_kernel kernel)
{
    clg_references_retain(&kernels, kernel);
    return CLG_FORWARD(call, clRetainKernel, kernel);
}

cl_int clg_pass_clReleaseKernel(ClgInvocation *call, cl_kernel kernel)
{
    clg_kernel_release(kernel);
    return CLG_FORWARD(call, clReleaseKernel, kernel);
}

/* NULL if it is unknown. */
static ClgArgument *find_argument(cl_kernel kernel, cl_uint index)
{
    ClgKernelState *state = clg_kernel_find(kernel);
    return state != NULL && index < state->n_arguments ? &state->arguments[index] : NULL;
}

static void *pointer_at(const void *bytes, size_t index)
{
    void *pointer;
    memcpy(&pointer, (const char *)bytes + index * sizeof pointer, sizeof pointer);
    return pointer;
}

static bool holds_svm_pointer(const void *value, size_t size)
{
    for (size_t i = 0; i < size / sizeof(void *); i++) {
        if (clg_svm_find(pointer_at(value, i)).id != 0)
            return true;
    }
    return false;
}

/* A handle points to memory that the driver has allocated. Nothing else can be said of it, since
 * functions that we never see can make objects, and drivers often do not know an argument's type.
 */
static bool may_be_handle(void *value)
{
    return (uintptr_t)value % sizeof(void *) == 0 && clg_is_readable(value) &&
           clg_linked_module_at(value).segments == NULL;
}

/* For a value that has the size of a handle, and is not NULL. */
static ClgArgumentKind classify(ClgArgument *argument, void *value)
{
    argument->memory = clg_memory_find(value);
    if (argument->memory.id != 0)
        return CLG_ARGUMENT_OBJECT;
    if (argument->takes_values)
        return CLG_ARGUMENT_VALUE;
    if (clg_is_sampler(value))
        return CLG_ARGUMENT_SAMPLER;
    argument->takes_values = !may_be_handle(value);
    if (argument->takes_values)
        return CLG_ARGUMENT_VALUE;
    clg_reach_note_host_memory();
    return CLG_ARGUMENT_ADDRESS;
}

cl_int clg_pass_clSetKernelArg(ClgInvocation *call, cl_kernel kernel, cl_uint index, size_t size,
                               const void *value)
{
    cl_int result = CLG_FORWARD(call, clSetKernelArg, kernel, index, size, value);
    ClgArgument *argument = result == CL_SUCCESS ? find_argument(kernel, index) : NULL;
    if (argument == NULL)
        return result;
    set_argument(argument, value != NULL ? CLG_ARGUMENT_VALUE : CLG_ARGUMENT_SIZE, size, value);
    argument->memory.id = 0;
    if (value != NULL && size == sizeof(cl_mem) && pointer_at(value, 0) != NULL)
        argument->kind = classify(argument, pointer_at(value, 0));
    argument->hides_pointer =
        value != NULL && argument->kind != CLG_ARGUMENT_OBJECT && holds_svm_pointer(value, size);
    return result;
}

cl_int clg_pass_clSetKernelArgSVMPointer(ClgInvocation *call, cl_kernel kernel, cl_uint index,
                                         const void *pointer)
{
    cl_int result = CLG_FORWARD(call, clSetKernelArgSVMPointer, kernel, index, pointer);
    ClgArgument *argument = result == CL_SUCCESS ? find_argument(kernel, index) : NULL;
    if (argument == NULL)
        return result;
    set_argument(argument, pointer != NULL ? CLG_ARGUMENT_POINTER : CLG_ARGUMENT_SIZE,
                 sizeof pointer, &pointer);
    argument->memory = clg_svm_find(pointer);
    if (pointer != NULL && argument->memory.id == 0)
        clg_reach_note_host_memory();
    return result;
}

static ClgReach grant_pointers(ClgKernelState *state, ClgGrantKind kind, size_t size,
                               const void *pointers)
{
    size_t count = pointers != NULL ? size / sizeof(void *) : 0;
    bool fit = count <= MOST_LISTED;
    ClgGrant *grant = set_grant(state, kind, CLG_REACH_LISTED, fit ? (uint32_t)count : 0);
    if (grant == NULL)
        return CLG_REACH_ANY;
    uint32_t n_known = 0;
    for (size_t i = 0; fit && i < count; i++) {
        grant->listed[n_known] = clg_svm_find(pointer_at(pointers, i));
        n_known += grant->listed[n_known].id != 0;
    }
    grant->n_listed = n_known;
    grant->reach = n_known == count ? CLG_REACH_LISTED : CLG_REACH_ANY;
    return grant->reach;
}

static ClgReach grant_if(ClgKernelState *state, ClgGrantKind kind, ClgReach reach, size_t size,
                         const void *flag)
{
    cl_bool granted = CL_TRUE;
    if (flag != NULL && size == sizeof granted)
        memcpy(&granted, flag, sizeof granted);
    reach = granted ? reach : CLG_REACH_LISTED;
    set_grant(state, kind, reach, 0);
    return reach;
}

/* Returns how far the setting lets the kernel reach. */
static ClgReach note_setting(ClgKernelState *state, cl_kernel_exec_info name, size_t size,
                             const void *value)
{
    switch (name) {
    case CL_KERNEL_EXEC_INFO_SVM_PTRS:
    case SVM_POINTERS_ARM:
        return grant_pointers(state, CLG_GRANT_SVM_POINTERS, size, value);
    case USM_POINTERS_INTEL:
        return grant_pointers(state, CLG_GRANT_USM_POINTERS, size, value);
    case CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM:
    case SYSTEM_SVM_ARM:
        return grant_if(state, CLG_GRANT_SYSTEM, CLG_REACH_ANY, size, value);
    case HOST_ACCESS_INTEL:
        return grant_if(state, CLG_GRANT_HOST_USM, CLG_REACH_ANY, size, value);
    case SHARED_ACCESS_INTEL:
        return grant_if(state, CLG_GRANT_SHARED_USM, CLG_REACH_ANY, size, value);
    case DEVICE_ACCESS_INTEL:
        return grant_if(state, CLG_GRANT_DEVICE_USM, CLG_REACH_DEVICE, size, value);
    default:
        return grant_if(state, CLG_GRANT_UNKNOWN, CLG_REACH_ANY, 0, NULL);
    }
}

/* A setting that the driver refuses counts as unknown: the kernel may follow its pointers anyway.
 */
cl_int clg_pass_clSetKernelExecInfo(ClgInvocation *call, cl_kernel kernel, cl_kernel_exec_info name,
                                    size_t size, const void *value)
{
    cl_int result = CLG_FORWARD(call, clSetKernelExecInfo, kernel, name, size, value);
    ClgKernelState *state = clg_kernel_find(kernel);
    if (state == NULL ||
        note_setting(state, result == CL_SUCCESS ? name : 0, size, value) == CLG_REACH_ANY)
        clg_reach_note_host_memory();
    return result;
}
