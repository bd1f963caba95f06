/* Kernels: their names, and those of their arguments that are memory. */
#include "libtrace/record/objects.h"
#include "libtrace/record/session.h"
#include "libtrace/record/table.h"
#include "libtrace/record/text.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    ClgOperand operand;                    /* all zeros for a plain value */
    cl_kernel_arg_address_qualifier space; /* 0 where the driver does not say */
    bool read_only;
} Argument;

/* OpenCL leaves it to the program to keep clSetKernelArg apart from other uses of a kernel, so
 * the arguments need no lock. */
typedef struct {
    ClgSpoolId name;
    uint32_t n_arguments;
    Argument *arguments;
    uint32_t references;
} Kernel;

_Static_assert(sizeof(Kernel) <= CLG_TABLE_VALUE_SIZE, "a table holds it");

CLG_PER_PROCESS static ClgTable kernels;

static Kernel find_kernel(cl_kernel handle)
{
    Kernel kernel = {0};
    clg_table_get(&kernels, handle, &kernel, sizeof kernel);
    return kernel;
}

ClgSpoolId clg_kernel_describe(cl_kernel kernel, ClgOperand *operands, uint32_t *n_operands)
{
    Kernel known = find_kernel(kernel);
    for (uint32_t i = 0; i < known.n_arguments && *n_operands < CLG_MAX_OPERANDS; i++) {
        if (known.arguments[i].operand.value != 0)
            operands[(*n_operands)++] = known.arguments[i].operand;
    }
    return known.name;
}

static ClgSpoolId ask_name(ClgRoute route, cl_kernel kernel)
{
    size_t size = 0;
    CLG_ASK(route, clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME, 0, NULL, &size);
    char *name = clg_session_allocate(NULL, size + 1);
    if (name == NULL)
        return 0;
    CLG_ASK(route, clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME, size, name, NULL);
    ClgSpoolId id = clg_text_id(name);
    free(name);
    return id;
}

/* Drivers answer only for some builds. False if this one does not. */
static bool ask_qualifiers(ClgRoute route, cl_kernel kernel, cl_uint index, Argument *argument)
{
    cl_kernel_arg_type_qualifier type = 0;
    cl_kernel_arg_access_qualifier access = 0;
    if (CLG_ASK(route, clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER,
                sizeof argument->space, &argument->space, NULL) != CL_SUCCESS)
        return false;
    CLG_ASK(route, clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_TYPE_QUALIFIER, sizeof type,
            &type, NULL);
    CLG_ASK(route, clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_ACCESS_QUALIFIER, sizeof access,
            &access, NULL);
    argument->read_only = argument->space == CL_KERNEL_ARG_ADDRESS_CONSTANT ||
                          (type & CL_KERNEL_ARG_TYPE_CONST) ||
                          access == CL_KERNEL_ARG_ACCESS_READ_ONLY;
    return true;
}

static Kernel add_kernel(const ClgInvocation *call, cl_kernel handle)
{
    Kernel kernel = {.references = 1};
    if (handle == NULL || !clg_session_recording())
        return kernel;
    ClgRoute route = clg_route_for_questions(call->route);
    cl_uint count = 0;
    CLG_ASK(route, clGetKernelInfo, handle, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
    kernel.name = ask_name(route, handle);
    kernel.arguments = clg_session_allocate(NULL, (count + 1) * sizeof(Argument));
    kernel.n_arguments = kernel.arguments != NULL ? count : 0;
    for (cl_uint i = 0; i < kernel.n_arguments; i++) {
        if (!ask_qualifiers(route, handle, i, &kernel.arguments[i]))
            break;
    }
    clg_table_set(&kernels, handle, &kernel, sizeof kernel);
    return kernel;
}

cl_kernel clg_on_clCreateKernel(ClgInvocation *call, cl_program program, const char *name,
                                cl_int *error)
{
    cl_int result = CL_INVALID_OPERATION;
    clg_call_begin(call, 0, false);
    cl_kernel kernel = CLG_FORWARD(call, clCreateKernel, program, name, &result);
    add_kernel(call, kernel);
    clg_call_end_creation(call, 0, result, error);
    return kernel;
}

cl_int clg_on_clCreateKernelsInProgram(ClgInvocation *call, cl_program program, cl_uint capacity,
                                       cl_kernel *created, cl_uint *count)
{
    cl_uint own_count = 0;
    if (count == NULL && created != NULL)
        count = &own_count;
    clg_call_begin(call, 0, false);
    cl_int result = CLG_FORWARD(call, clCreateKernelsInProgram, program, capacity, created, count);
    for (cl_uint i = 0; result == CL_SUCCESS && created != NULL && i < *count && i < capacity; i++)
        add_kernel(call, created[i]);
    clg_call_end(call, result);
    return result;
}

cl_kernel clg_on_clCloneKernel(ClgInvocation *call, cl_kernel source, cl_int *error)
{
    cl_int result = CL_INVALID_OPERATION;
    clg_call_begin(call, 0, false);
    cl_kernel kernel = CLG_FORWARD(call, clCloneKernel, source, &result);
    Kernel clone = add_kernel(call, kernel);
    Kernel original = find_kernel(source);
    for (uint32_t i = 0; i < clone.n_arguments && i < original.n_arguments; i++)
        clone.arguments[i] = original.arguments[i];
    clg_call_end_creation(call, 0, result, error);
    return kernel;
}

cl_int clg_on_clRetainKernel(ClgInvocation *call, cl_kernel kernel)
{
    ClgSlot slot = clg_table_find(&kernels, kernel);
    if (slot.value != NULL)
        ((Kernel *)slot.value)->references++;
    clg_slot_unlock(slot);
    return CLG_FORWARD(call, clRetainKernel, kernel);
}

cl_int clg_on_clReleaseKernel(ClgInvocation *call, cl_kernel kernel)
{
    ClgSlot slot = clg_table_find(&kernels, kernel);
    Kernel *known = slot.value;
    if (known != NULL && --known->references == 0) {
        free(known->arguments);
        clg_slot_remove(slot);
    } else {
        clg_slot_unlock(slot);
    }
    return CLG_FORWARD(call, clReleaseKernel, kernel);
}

static Argument *find_argument(cl_kernel kernel, cl_uint index)
{
    Kernel known = find_kernel(kernel);
    return index < known.n_arguments ? &known.arguments[index] : NULL;
}

static void set_memory(Argument *argument, ClgMemoryView memory)
{
    bool only_read = argument->read_only && memory.id != 0;
    argument->operand = (ClgOperand){memory.id, only_read ? CLG_ACCESS_READ : memory.kernel_access};
}

cl_int clg_on_clSetKernelArg(ClgInvocation *call, cl_kernel kernel, cl_uint index, size_t size,
                             const void *value)
{
    cl_int result = CLG_FORWARD(call, clSetKernelArg, kernel, index, size, value);
    Argument *argument = result == CL_SUCCESS ? find_argument(kernel, index) : NULL;
    if (argument == NULL)
        return result;
    argument->operand = (ClgOperand){0};
    if (value == NULL) {
        /* Where the driver does not say, a handle's size is more likely a null buffer. */
        if (argument->space != 0 ? argument->space == CL_KERNEL_ARG_ADDRESS_LOCAL
                                 : size != sizeof(cl_mem))
            argument->operand.value = (uint32_t)size;
    } else if (size == sizeof(cl_mem)) {
        cl_mem memory;
        memcpy(&memory, value, size);
        set_memory(argument, clg_memory_find(memory));
    }
    return result;
}

cl_int clg_on_clSetKernelArgSVMPointer(ClgInvocation *call, cl_kernel kernel, cl_uint index,
                                       const void *pointer)
{
    cl_int result = CLG_FORWARD(call, clSetKernelArgSVMPointer, kernel, index, pointer);
    Argument *argument = result == CL_SUCCESS ? find_argument(kernel, index) : NULL;
    if (argument != NULL)
        set_memory(argument, clg_svm_find(pointer));
    return result;
}
