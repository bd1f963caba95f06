/* Shared virtual memory, which commands name by any address inside an allocation. */
#include "libtrace/record/objects.h"
#include "libtrace/record/session.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>

typedef struct {
    uintptr_t start;
    ClgMemoryView view;
} Allocation;

CLG_PER_PROCESS static pthread_mutex_t lock;
CLG_PER_PROCESS static void *allocations;

/* Ranges that overlap are equal. */
static int compare_ranges(const void *first, const void *second)
{
    const Allocation *a = first;
    const Allocation *b = second;
    if (a->start + a->view.size <= b->start)
        return -1;
    return b->start + b->view.size <= a->start;
}

/* The lock is held. */
static Allocation *find_range(const void *pointer, uint64_t size)
{
    const Allocation key = {(uintptr_t)pointer, {.size = size}};
    Allocation **node = tfind(&key, &allocations, compare_ranges);
    return node != NULL ? *node : NULL;
}

ClgMemoryView clg_svm_find(const void *pointer)
{
    pthread_mutex_lock(&lock);
    const Allocation *found = find_range(pointer, 1);
    ClgMemoryView view = found != NULL ? found->view : (ClgMemoryView){0};
    pthread_mutex_unlock(&lock);
    return view;
}

/* Forgets the allocations in a range, and adds `added` unless it is NULL. */
static void replace_range(const void *pointer, uint64_t size, Allocation *added)
{
    pthread_mutex_lock(&lock);
    for (Allocation *old; (old = find_range(pointer, size)) != NULL; free(old))
        tdelete(old, &allocations, compare_ranges);
    if (added != NULL && tsearch(added, &allocations, compare_ranges) == NULL)
        free(added);
    pthread_mutex_unlock(&lock);
}

void *clg_on_clSVMAlloc(ClgInvocation *call, cl_context context, cl_svm_mem_flags flags,
                        size_t size, cl_uint alignment)
{
    clg_call_begin(call, 0, false);
    void *pointer = CLG_FORWARD(call, clSVMAlloc, context, flags, size, alignment);
    Allocation *added = pointer != NULL ? clg_session_allocate(NULL, sizeof *added) : NULL;
    ClgSpoolId id = 0;
    if (added != NULL) {
        ClgMemoryRecord record = {.context = clg_context_id(context),
                                  .flags = flags,
                                  .size = size,
                                  .host_address = (uintptr_t)pointer,
                                  .kind = CLG_MEMORY_SVM};
        *added = (Allocation){(uintptr_t)pointer, clg_memory_define(&record)};
        id = added->view.id;
        /* What clEnqueueSVMFree freed is forgotten here, when its addresses are used again. */
        replace_range(pointer, size, added);
    }
    cl_int result = pointer != NULL ? CL_SUCCESS : CL_MEM_OBJECT_ALLOCATION_FAILURE;
    clg_call_end_creation(call, id, result, NULL);
    return pointer;
}

void clg_on_clSVMFree(ClgInvocation *call, cl_context context, void *pointer)
{
    ClgSpoolId id = clg_svm_find(pointer).id;
    replace_range(pointer, 1, NULL);
    clg_call_begin(call, id, false);
    CLG_FORWARD(call, clSVMFree, context, pointer);
    clg_call_end(call, CL_SUCCESS);
}
