/* What the handlers know of each other's OpenCL objects. Drivers reuse handles at once, so each
 * object gets an id of its own. An id is 0 for an object that is unknown. */
#pragma once

#include "libtrace/drivers/traits.h"
#include "libtrace/record/harvest.h"
#include "libtrace/record/invocation.h"

/* platforms.c */
ClgSpoolId clg_context_id(cl_context context);
ClgSpoolId clg_device_id(ClgRoute route, cl_device_id device);
const ClgDriverTraits *clg_device_traits(ClgRoute route, cl_device_id device);

/* queues.c */
typedef struct {
    ClgBacklog *backlog; /* NULL if its commands are not timed */
    ClgSpoolId id;
    bool hides_profiling; /* we turned it on, and the program must not notice */
} ClgQueueView;

ClgQueueView clg_queue_find(const ClgInvocation *call, cl_command_queue queue);
bool clg_queue_hides_profiling(cl_command_queue queue);
bool clg_any_queue_hides_profiling(void);

/* events.c */
void clg_event_add(cl_event event, ClgTicket ticket, bool hides_profiling);

/* Records which events the call names, and adds them to `waits` unless that is NULL. */
void clg_events_link(const ClgInvocation *call, cl_uint count, const cl_event *list,
                     ClgWaitList *waits);

/* memory.c and svm.c */
typedef struct {
    ClgSpoolId id;
    uint32_t kernel_access; /* the ClgAccess that its flags allow a kernel */
    uint64_t size;
    uint32_t element_size; /* 1, except for images */
} ClgMemoryView;

ClgMemoryView clg_memory_find(cl_mem memory);
ClgMemoryView clg_svm_find(const void *pointer);

/* Records a memory object. */
ClgMemoryView clg_memory_define(const ClgMemoryRecord *record);

/* kernels.c */
enum { CLG_MAX_OPERANDS = 256 };

/* Returns the kernel's name, and its memory and local-memory arguments as they are set now. */
ClgSpoolId clg_kernel_describe(cl_kernel kernel, ClgOperand *operands, uint32_t *n_operands);
