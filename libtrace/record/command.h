/* One enqueue: what the command does, and the event that will time it. */
#pragma once

#include "libtrace/record/in-flight.h"
#include "libtrace/record/kernels.h"

enum { CLG_MAX_OPERANDS = 256 };

typedef struct {
    ClgDetailRecord detail;
    ClgOperand operands[CLG_MAX_OPERANDS]; /* directly after `detail`, as in the spool */
    uint32_t n_operands;
    ClgInvocation *call;
    ClgQueueView queue;
    bool blocking;
    bool takes_no_event; /* its function has no such argument */
    ClgLengths *lengths;
    ClgChoice choice;
    const ClgKernelState *kernel; /* or NULL */
    const size_t *global_offset;
    bool writes_in_place; /* to an object that the host can use with no command */
    bool has_transfer;
    bool is_stable; /* the host memory holds the transfer's bytes when the call returns */
    ClgHostTransfer transfer;
    ClgMemoryView host_allocation; /* the SVM or USM that the transfer's host memory lies in */
    ClgFlight *flight;             /* until a backlog takes it over */
    ClgWaitList waits;
    cl_event *program_event;
    cl_event own_event;
} ClgEnqueue;

/* `type` is a name such as "CL_COMMAND_TASK". */
void clg_enqueue_init(ClgEnqueue *enqueue, ClgInvocation *call, cl_command_queue queue,
                      const char *type, ClgCommandKind kind);

/* Begins the call. Returns the event argument to pass on: the program's, or ours. */
cl_event *clg_enqueue_begin(ClgEnqueue *enqueue, cl_uint n_waits, const cl_event *waits,
                            cl_event *event);

/* Ends the call, and returns `result`. */
cl_int clg_enqueue_end(ClgEnqueue *enqueue, cl_int result);

/* These describe the command, between init and begin. Its reach only widens, and does so by itself
 * for memory that is unknown or does not fit. */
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

/* In launch.c. */
void clg_enqueue_run(ClgEnqueue *enqueue, cl_kernel kernel, const size_t *global_offset);

/* In transfer.c. The first two come after the use of the device's object. `origin` may be NULL. */
void clg_enqueue_set_host(ClgEnqueue *enqueue, ClgHostRegion host, int64_t offset);
void clg_enqueue_set_host_rows(ClgEnqueue *enqueue, cl_mem memory, const void *host,
                               const size_t *origin, const size_t *region, size_t row_pitch,
                               size_t slice_pitch);
void clg_enqueue_copy_svm(ClgEnqueue *enqueue, const void *from, const void *to, size_t size);

/* Parts of clg_enqueue_begin and clg_enqueue_end, for a call that is recorded. */
void clg_enqueue_begin_host_side(ClgEnqueue *enqueue);
void clg_enqueue_end_host_side(ClgEnqueue *enqueue, cl_int result);
