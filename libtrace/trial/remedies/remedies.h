/* Where the remedies are called by the handlers or by each other. Each does nothing unless the plan
 * has its patch for the call. One that alone changes a function defines clg_apply_NAME instead. */
#pragma once

#include "libtrace/trial/calls/command.h"

/* remove-wait.c. The first two return whether the wait is left out. */
bool clg_remove_finish(ClgInvocation *call, cl_command_queue queue);
bool clg_remove_event_wait(ClgInvocation *call, cl_uint count, const cl_event *list);
bool clg_settle_before_enqueue(ClgInvocation *call); /* returns whether it has waited */
void clg_change_wait_of_enqueue(ClgEnqueue *enqueue);
void clg_owe_wait_of_enqueue(const ClgEnqueue *enqueue);
void clg_note_kept_wait(ClgInvocation *call);
bool clg_make_up_timing(ClgInvocation *call, cl_event event, cl_profiling_info name,
                        cl_ulong *time);

/* Whether status queries at this site are removed like waits. The trace has one call for a whole
 * loop of them, so each must wait for its event to be one call in this run too. */
bool clg_poll_stands_for_wait(const ClgInvocation *call);

/* What the functions above would do, for a watching run. The second is asked once for each wait
 * that is kept, and the last once for each enqueue. */
bool clg_wait_is_removed(const ClgInvocation *call);
bool clg_wait_settles_debts(const ClgInvocation *call);
bool clg_debts_are_due_at_enqueue(void);

/* sleep-in-polls.c */
void clg_sleep_in_poll(const ClgInvocation *call);

/* flush.c */
void clg_flush_after(const ClgEnqueue *enqueue);

/* drop-event.c */
void clg_mark_event(const ClgEnqueue *enqueue);
void clg_drop_marked_events(ClgEnqueue *enqueue);

/* own-queue.c. The second takes NULL for all queues. */
void clg_choose_queue(ClgEnqueue *enqueue);
void clg_finish_own_queues(ClgInvocation *call, cl_command_queue queue);

/* skip-transfer.c. The first returns whether the command is left out. */
bool clg_skip_transfer(ClgEnqueue *enqueue);
void clg_note_skipped_read(const ClgInvocation *call, cl_mem buffer, size_t offset,
                           const void *host);

/* The ways to make a write otherwise. Each returns whether it has, and then sets `result`. */
typedef struct {
    ClgInvocation *call;
    cl_command_queue queue;
    cl_mem buffer;
    cl_bool blocking;
    size_t offset;
    size_t size;
    void *host;
    cl_uint n_waits;
    const cl_event *waits;
    cl_event *event;
} ClgBufferTransfer;

bool clg_copy_on_device(const ClgBufferTransfer *write, cl_int *result); /* skip-transfer.c */
bool clg_fill_instead(const ClgBufferTransfer *write, cl_int *result);   /* fill.c */
bool clg_use_pinned(const ClgBufferTransfer *transfer, bool is_read, cl_int *result); /* pin.c */

/* fill.c */
bool clg_write_is_large(const ClgBufferTransfer *write);
bool clg_write_is_uniform(const ClgBufferTransfer *write);

/* build-options.c: the options that the call is to get, which the caller frees; NULL if they stay.
 */
char *clg_change_build_options(const ClgInvocation *call, const char *options);

/* keep-binary.c. The second is for a program that has just been built. */
__typeof__(clg_pass_clCreateProgramWithSource) clg_create_or_load_program;
void clg_save_binary(ClgInvocation *call, cl_program program);

/* local-size.c */
__typeof__(clg_pass_clEnqueueNDRangeKernel) clg_launch_with_local_size;

/* buffer-flags.c */
__typeof__(clg_pass_clCreateBuffer) clg_create_buffer_with_flags;

/* invalidate-map.c */
__typeof__(clg_pass_clEnqueueMapBuffer) clg_map_invalidating;

/* reuse.c */
void clg_note_last_queue(const ClgEnqueue *enqueue);
__typeof__(clg_pass_clCreateBuffer) clg_create_or_reuse_buffer;
__typeof__(clg_pass_clBuildProgram) clg_build_unless_reused;
