/* Intel's unified shared memory. All of it is ordinary host memory. */
#include "tests/fake-icd/fake.h"

#include <stdlib.h>
#include <string.h>

static void *allocate_host(cl_context context, const cl_properties *list, size_t size,
                           cl_uint alignment, cl_int *status)
{
    FAKE_ENTER("clMemAllocINTEL");
    if (status != NULL)
        *status = CL_SUCCESS;
    return calloc(1, size);
}

static void *allocate(cl_context context, cl_device_id device, const cl_properties *list,
                      size_t size, cl_uint alignment, cl_int *status)
{
    return allocate_host(context, list, size, alignment, status);
}

static cl_int free_allocation(cl_context context, void *pointer)
{
    FAKE_ENTER("clMemFreeINTEL");
    free(pointer);
    return CL_SUCCESS;
}

static cl_int set_pointer(cl_kernel kernel, cl_uint index, const void *pointer)
{
    return fake_dispatch.clSetKernelArg(kernel, index, sizeof pointer, &pointer);
}

void *fake_usm_function(const char *name)
{
    static const struct {
        const char *name;
        void *function;
    } functions[] = {
        {"clHostMemAllocINTEL", allocate_host},
        {"clSharedMemAllocINTEL", allocate},
        {"clDeviceMemAllocINTEL", allocate},
        {"clMemFreeINTEL", free_allocation},
        {"clSetKernelArgMemPointerINTEL", set_pointer},
        {"clSetKernelArgFAKE", set_pointer},
    };
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++) {
        if (strcmp(functions[i].name, name) == 0)
            return functions[i].function;
    }
    return NULL;
}
