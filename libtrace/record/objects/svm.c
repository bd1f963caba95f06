/* Shared virtual memory and Intel's unified shared memory, which commands name by any address
 * inside an allocation. */
#include "libtrace/record/base/process.h"
#include "libtrace/record/base/ranges.h"
#include "libtrace/record/objects/objects.h"

typedef struct {
    ClgHostRange range;
    ClgMemoryView view;
} Allocation;

CLG_PER_PROCESS static ClgRanges allocations;

ClgMemoryView clg_svm_find(const void *pointer)
{
    if (allocations.count == 0)
        return (ClgMemoryView){0};
    pthread_mutex_lock(&allocations.lock);
    const Allocation *found = clg_ranges_find(&allocations, clg_range_at(pointer, 1));
    ClgMemoryView view = found != NULL ? found->view : (ClgMemoryView){0};
    pthread_mutex_unlock(&allocations.lock);
    return view;
}

static void *add_allocation(cl_context context, void *pointer, ClgMemoryView view)
{
    Allocation *added = pointer != NULL ? clg_allocate(NULL, sizeof *added) : NULL;
    if (added == NULL)
        return pointer;
    view.context = clg_context_id(context);
    view.address = (uintptr_t)pointer;
    view.element_size = 1;
    clg_memory_complete(&view);
    *added = (Allocation){clg_range_at(pointer, view.size), view};
    pthread_mutex_lock(&allocations.lock);
    clg_ranges_add(&allocations, &added->range);
    pthread_mutex_unlock(&allocations.lock);
    return pointer;
}

ClgObjectId clg_svm_release(const void *pointer, ClgAfterRelease then)
{
    pthread_mutex_lock(&allocations.lock);
    Allocation *found = clg_ranges_find(&allocations, clg_range_at(pointer, 1));
    ClgObjectId id = found != NULL ? found->view.id : 0;
    if (found != NULL && then == CLG_THEN_FORGET)
        clg_ranges_remove(&allocations, &found->range);
    pthread_mutex_unlock(&allocations.lock);
    return clg_object_id_free(id);
}

void *clg_pass_clSVMAlloc(ClgInvocation *call, cl_context context, cl_svm_mem_flags flags,
                          size_t size, cl_uint alignment)
{
    return add_allocation(context, CLG_FORWARD(call, clSVMAlloc, context, flags, size, alignment),
                          (ClgMemoryView){.flags = flags, .size = size, .kind = CLG_MEMORY_SVM});
}

void clg_pass_clSVMFree(ClgInvocation *call, cl_context context, void *pointer)
{
    clg_svm_release(pointer, CLG_THEN_FORGET);
    CLG_FORWARD(call, clSVMFree, context, pointer);
}

void *clg_pass_clHostMemAllocINTEL(ClgInvocation *call, cl_context context,
                                   const cl_properties *list, size_t size, cl_uint alignment,
                                   cl_int *error)
{
    void *pointer = CLG_FORWARD(call, clHostMemAllocINTEL, context, list, size, alignment, error);
    return add_allocation(context, pointer,
                          (ClgMemoryView){.size = size, .kind = CLG_MEMORY_USM_HOST});
}

void *clg_pass_clDeviceMemAllocINTEL(ClgInvocation *call, cl_context context, cl_device_id device,
                                     const cl_properties *list, size_t size, cl_uint alignment,
                                     cl_int *error)
{
    void *pointer =
        CLG_FORWARD(call, clDeviceMemAllocINTEL, context, device, list, size, alignment, error);
    ClgMemoryKind kind = call->function == CLG_FN_clSharedMemAllocINTEL ? CLG_MEMORY_USM_SHARED
                                                                        : CLG_MEMORY_USM_DEVICE;
    return add_allocation(context, pointer, (ClgMemoryView){.size = size, .kind = (uint8_t)kind});
}

cl_int clg_pass_clMemFreeINTEL(ClgInvocation *call, cl_context context, void *pointer)
{
    clg_svm_release(pointer, CLG_THEN_FORGET);
    return CLG_FORWARD(call, clMemFreeINTEL, context, pointer);
}
