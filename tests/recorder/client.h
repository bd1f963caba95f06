/* recorder-client SCENARIO [ARGUMENT]: small programs that try the recorder. */
#pragma once

#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#include "kernels/example.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    ExampleDevice device;
    cl_command_queue queue;
    cl_kernel kernel; /* adds one to `counter` */
    cl_mem counter;
} Job;

Job job_open(cl_command_queue_properties properties);
void job_launch(const Job *job, cl_uint n_waits, const cl_event *waits, cl_event *event);
void job_run(const Job *job, long launches); /* and clFinish */
cl_event job_user_event(const Job *job);
cl_int status_of(cl_event event);
void *job_extension(const Job *job, const char *name);

/* clang-format off */
#define SCENARIOS(X) \
    X(run) X(every_command) X(command_buffer) X(extensions) X(call_sites) X(observe) \
    X(never_wait) X(only_poll) X(end_by) X(hang) X(exit_with_stuck_command) X(until_killed) \
    X(fork_first) X(fork_later) X(threads) X(callbacks) X(failed_user_event) X(lose_footing) \
    X(late_release) X(wait_each) X(failed_chain) X(adopt_orphans) \
    X(beside_running) X(tangle) X(drop_queues) X(drop_buffers) X(beside_backlog) X(many_queues) \
    X(stack_depth) X(small_coroutine) X(small_thread) X(yielding_callback) X(bare_frames) \
    X(signal_storm) X(signal_stack) X(reuse_stderr) X(many_sites) X(plugins) \
    X(svm_reach) X(usm_reach) X(group_limits) X(ownership) X(failed_build) \
    X(queue_properties) X(host_sides) X(padded_rows) X(repeats) X(unsettled_memory) X(poll_between) \
    X(rounds) X(lengths) X(covered_by_untimed) X(echoes) X(late_failure) \
    X(blocking_writes) X(unseen_objects) X(idle_user_events) X(short_rows) X(sandboxed) \
    X(sandboxed_first) X(rebuild_after_pause)
/* clang-format on */

#define DECLARE_SCENARIO(name) void scenario_##name(const char *argument);
SCENARIOS(DECLARE_SCENARIO)
