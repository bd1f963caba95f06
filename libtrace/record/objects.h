/* What the handlers know of each other's OpenCL objects. Drivers reuse handles at once, so each
 * object gets an id of its own. An id is 0 for an object that is unknown. */
#pragma once

#include "libtrace/drivers/traits.h"
#include "libtrace/record/harvest.h"
#include "libtrace/record/invocation.h"
#include "libtrace/record/ownership.h"

/* platforms.c */
typedef struct {
    cl_device_id handle;
    ClgSpoolId id;
    const ClgDriverTraits *traits;
    bool has_system_svm; /* its kernels can follow any pointer of the host's */
    bool has_global_variables;
} ClgDeviceView;

ClgSpoolId clg_context_id(cl_context context);

/* Valid for ever. NULL if memory has run out. */
const ClgDeviceView *clg_device_find(ClgRoute route, cl_device_id device);

/* queues.c */
typedef struct {
    ClgBacklog *backlog;         /* NULL if its commands are not timed */
    const ClgDeviceView *device; /* NULL if it is not recorded */
    ClgSpoolId id;
    bool out_of_order;
    bool hides_profiling; /* we turned it on, and the program must not notice */
} ClgQueueView;

ClgQueueView clg_queue_find(const ClgInvocation *call, cl_command_queue queue);
bool clg_queue_hides_profiling(cl_command_queue queue);
bool clg_any_queue_hides_profiling(void);

/* events.c */
void clg_event_add(ClgInvocation *call, cl_event event, ClgTicket ticket, bool hides_profiling);

/* Whether a user event may fail a command that is enqueued now. Only its own event would show. */
bool clg_events_may_fail_command(void);

/* Records which events the call names, and adds them to `waits` unless that is NULL. */
void clg_events_link(const ClgInvocation *call, cl_uint count, const cl_event *list,
                     ClgWaitList *waits);

/* memory.c and svm.c */
typedef struct {
    ClgSpoolId id;
    uint32_t kernel_access; /* the ClgAccess that its flags allow a kernel */
    uint64_t size;
    uint64_t address;      /* of an allocation */
    uint32_t element_size; /* 1, except for images */
    uint8_t kind;          /* ClgMemoryKind */
    bool is_array_of_rows; /* an array of one-dimensional images */
    bool in_place;         /* the host can use it with no command */
} ClgMemoryView;

ClgMemoryView clg_memory_find(cl_mem memory);
ClgMemoryView clg_svm_find(const void *pointer);

/* Records a memory object. */
ClgMemoryView clg_memory_define(const ClgMemoryRecord *record);

/* A command will free the allocation. It stays known until its addresses are used again. */
void clg_svm_note_enqueued_free(const void *pointer);

/* mappings.c */
void clg_mapping_add(cl_mem memory, const void *pointer, uint64_t size);
void clg_mapping_remove(cl_mem memory, const void *pointer);
bool clg_mapping_holds(const void *pointer);

/* programs.c */
typedef struct {
    ClgSpoolId build;     /* the call */
    uint32_t fingerprint; /* of what that built */
    bool is_known;
    bool asks_for_opencl_2; /* whose C has global variables, whatever the device says */
} ClgProgramView;

ClgProgramView clg_program_find(cl_program program);
