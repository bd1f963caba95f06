/* Shared virtual memory and Intel's unified shared memory, which commands name by any address
 * inside an allocation. */
#include "libtrace/record/definitions.h"
#include "libtrace/record/objects.h"
#include "libtrace/record/ranges.h"
#include "libtrace/record/session.h"

typedef struct {
    ClgHostRange range;
    ClgMemoryView view;
    ClgSpoolId given_by;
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

static ClgSpoolId add_allocation(ClgInvocation *call, cl_context context, const void *pointer,
                                 ClgMemoryRecord record)
{
    Allocation *added = pointer != NULL ? clg_session_allocate(NULL, sizeof *added) : NULL;
    if (added == NULL)
        return 0;
    record.context = clg_context_id(context);
    record.host_address = (uintptr_t)pointer;
    ClgMemoryView view = clg_memory_define(&record);
    *added =
        (Allocation){clg_range_at(pointer, record.size), view, clg_ownership_new(call).given_by};
    pthread_mutex_lock(&allocations.lock);
    clg_ranges_add(&allocations, &added->range);
    pthread_mutex_unlock(&allocations.lock);
    return view.id;
}

/* Returns its id. */
static ClgSpoolId release_allocation(const void *pointer, ClgAfterRelease then)
{
    Allocation released = {0};
    pthread_mutex_lock(&allocations.lock);
    Allocation *found = clg_ranges_find(&allocations, clg_range_at(pointer, 1));
    if (found != NULL) {
        released = *found;
        found->given_by = 0;
        if (then == CLG_THEN_FORGET)
            clg_ranges_remove(&allocations, &found->range);
    }
    pthread_mutex_unlock(&allocations.lock);
    clg_ownership_end(released.given_by);
    clg_object_end(released.view.id);
    return released.view.id;
}

void clg_svm_note_enqueued_free(const void *pointer)
{
    release_allocation(pointer, CLG_THEN_KEEP);
}

void *clg_on_clSVMAlloc(ClgInvocation *call, cl_context context, cl_svm_mem_flags flags,
                        size_t size, cl_uint alignment)
{
    clg_call_begin(call, 0, false);
    void *pointer = CLG_FORWARD(call, clSVMAlloc, context, flags, size, alignment);
    ClgMemoryRecord record = {.flags = flags, .size = size, .kind = CLG_MEMORY_SVM};
    cl_int result = pointer != NULL ? CL_SUCCESS : CL_MEM_OBJECT_ALLOCATION_FAILURE;
    clg_call_end_creation(call, add_allocation(call, context, pointer, record), result, NULL);
    return pointer;
}

void *clg_on_clSVMAllocARM(ClgInvocation *call, cl_context context, cl_svm_mem_flags flags,
                           size_t size, cl_uint alignment)
{
    return clg_on_clSVMAlloc(call, context, flags, size, alignment);
}

void clg_on_clSVMFree(ClgInvocation *call, cl_context context, void *pointer)
{
    clg_call_begin(call, release_allocation(pointer, CLG_THEN_FORGET), false);
    CLG_FORWARD(call, clSVMFree, context, pointer);
    clg_call_end(call, CL_SUCCESS);
}

void clg_on_clSVMFreeARM(ClgInvocation *call, cl_context context, void *pointer)
{
    clg_on_clSVMFree(call, context, pointer);
}

void *clg_on_clHostMemAllocINTEL(ClgInvocation *call, cl_context context, const cl_properties *list,
                                 size_t size, cl_uint alignment, cl_int *error)
{
    cl_int result = CL_INVALID_OPERATION;
    clg_call_begin(call, 0, false);
    void *pointer = CLG_FORWARD(call, clHostMemAllocINTEL, context, list, size, alignment, &result);
    ClgMemoryRecord record = {.size = size, .kind = CLG_MEMORY_USM_HOST};
    clg_call_end_creation(call, add_allocation(call, context, pointer, record), result, error);
    return pointer;
}

void *clg_on_clDeviceMemAllocINTEL(ClgInvocation *call, cl_context context, cl_device_id device,
                                   const cl_properties *list, size_t size, cl_uint alignment,
                                   cl_int *error)
{
    cl_int result = CL_INVALID_OPERATION;
    clg_call_begin(call, 0, false);
    void *pointer =
        CLG_FORWARD(call, clDeviceMemAllocINTEL, context, device, list, size, alignment, &result);
    bool is_shared = call->function == CLG_FN_clSharedMemAllocINTEL;
    ClgMemoryRecord record = {.size = size,
                              .kind = is_shared ? CLG_MEMORY_USM_SHARED : CLG_MEMORY_USM_DEVICE};
    clg_call_end_creation(call, add_allocation(call, context, pointer, record), result, error);
    return pointer;
}

void *clg_on_clSharedMemAllocINTEL(ClgInvocation *call, cl_context context, cl_device_id device,
                                   const cl_properties *list, size_t size, cl_uint alignment,
                                   cl_int *error)
{
    return clg_on_clDeviceMemAllocINTEL(call, context, device, list, size, alignment, error);
}

cl_int clg_on_clMemFreeINTEL(ClgInvocation *call, cl_context context, void *pointer)
{
    clg_call_begin(call, release_allocation(pointer, CLG_THEN_FORGET), false);
    cl_int result = CLG_FORWARD(call, clMemFreeINTEL, context, pointer);
    clg_call_end(call, result);
    return result;
}

cl_int clg_on_clMemBlockingFreeINTEL(ClgInvocation *call, cl_context context, void *pointer)
{
    return clg_on_clMemFreeINTEL(call, context, pointer);
}
