/* What one enqueue does, and to which memory. */
#pragma once

#include "libtrace/record/objects/host-region.h"
#include "libtrace/record/objects/kernels.h"

enum { CLG_MAX_OPERANDS = 256, CLG_MOST_IN_PLACE = 16 };

/* A command's use of an object that the host can use too, with no command. */
typedef struct {
    ClgHostRange range; /* it begins at 0 if that is not known */
    ClgObjectId memory;
    bool writes;
} ClgUseInPlace;

typedef struct {
    /* Its kind, sizes, reach and memory objects. They are in the spool's layout, so that recording
     * need not copy them. The head and the ids of texts are left 0. */
    ClgDetailRecord detail;
    ClgOperand operands[CLG_MAX_OPERANDS];
    uint32_t n_operands;

    ClgInvocation *call;
    const char *type;       /* such as "CL_COMMAND_TASK" */
    ClgKnownQueue *queue;   /* NULL if the handle is no queue */
    ClgKernelState *kernel; /* or NULL */
    ClgKernelFacts *facts;  /* of that kernel on the queue's device; set only with it */
    bool takes_no_event;    /* the driver cannot be asked for one */
    bool writes_in_place;   /* to an object that the host can use with no command */
    cl_uint n_freed;        /* SVM allocations that the command frees */
    void *const *freed;

    uint32_t n_in_place; /* may be more than are kept */
    ClgUseInPlace in_place[CLG_MOST_IN_PLACE];

    /* The host's side of a read or a write. The device's side is the first operand. */
    bool has_transfer;
    ClgHostRegion host;
    int64_t offset;                /* in the device's object, or -1 */
    ClgMemoryView host_allocation; /* the SVM or USM that the host memory lies in */

    /* The arguments that will be passed on, where the function has them. A mode may change them. */
    cl_command_queue queue_handle;
    bool blocking;
    cl_uint n_waits;
    const cl_event *waits;
    cl_event *event;

    uint64_t mode_state[12]; /* not initialized; see CLG_DEFINE_MODE_STATE */
} ClgEnqueue;

/* Fills in all but the wait list and the event. */
void clg_enqueue_init(ClgEnqueue *enqueue, ClgInvocation *call, cl_command_queue queue,
                      const char *type, ClgCommandKind kind);

/* The rest describe the command. Its reach only widens, and does so by itself for memory that is
 * unknown or does not fit. */
void clg_enqueue_reach(ClgEnqueue *enqueue, ClgReach reach);
void clg_enqueue_add_operand(ClgEnqueue *enqueue, ClgOperand operand);
void clg_enqueue_use(ClgEnqueue *enqueue, ClgMemoryView memory, uint32_t access);
void clg_enqueue_set_sizes(ClgEnqueue *enqueue, cl_uint dimensions, const size_t *global,
                           const size_t *local);
void clg_enqueue_set_region(ClgEnqueue *enqueue, cl_mem memory, const size_t *region);
void clg_enqueue_use_all(ClgEnqueue *enqueue, cl_uint count, const cl_mem *objects, bool moves);
void clg_enqueue_use_all_svm(ClgEnqueue *enqueue, cl_uint count, const void *const *pointers,
                             const size_t *sizes, bool moves);
void clg_enqueue_free_svm(ClgEnqueue *enqueue, cl_uint count, void *const *pointers,
                          bool by_callback);

/* These two come after the use of the device's object. `origin` may be NULL. */
void clg_enqueue_set_host(ClgEnqueue *enqueue, ClgHostRegion host, int64_t offset);
void clg_enqueue_set_host_rows(ClgEnqueue *enqueue, cl_mem memory, const void *host,
                               const size_t *origin, const size_t *region, size_t row_pitch,
                               size_t slice_pitch);
void clg_enqueue_copy_svm(ClgEnqueue *enqueue, const void *from, const void *to, size_t size);

/* In launch.c. */
void clg_enqueue_run(ClgEnqueue *enqueue, cl_kernel kernel);

/* An address in no known allocation is taken for the host's memory. */
static inline bool clg_allocation_is_on_host(const ClgMemoryView *memory)
{
    return memory->id == 0 || memory->kind == CLG_MEMORY_USM_HOST;
}
