/* One enqueue: what the command does, and the event that will time it. */
#pragma once

#include "libtrace/record/objects.h"

typedef struct {
    ClgDetailRecord detail;
    ClgOperand operands[CLG_MAX_OPERANDS]; /* directly after `detail`, as in the spool */
    uint32_t n_operands;
    ClgInvocation *call;
    ClgQueueView queue;
    bool blocking;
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

/* These describe the command, between init and begin. */
void clg_enqueue_use(ClgEnqueue *enqueue, ClgMemoryView memory, uint32_t access);
void clg_enqueue_set_sizes(ClgEnqueue *enqueue, cl_uint dimensions, const size_t *global,
                           const size_t *local);
void clg_enqueue_set_region(ClgEnqueue *enqueue, cl_mem memory, const size_t *region);
void clg_enqueue_use_all(ClgEnqueue *enqueue, cl_uint count, const cl_mem *objects, bool moves);
void clg_enqueue_use_all_svm(ClgEnqueue *enqueue, cl_uint count, const void *const *pointers,
                             const size_t *sizes, bool moves);
void clg_enqueue_copy_svm(ClgEnqueue *enqueue, const void *from, const void *to);
