#include "libtrace/analysis/replay/untimed.h"

#include "libtrace/analysis/replay/replay.h"
#include "libtrace/model/derive.h"
#include "libtrace/model/sort-calls.h"

/* How the times that the replay does not give are moved: samples, ranges, and the processes. */
typedef struct {
    const ClgModel *real;
    const ClgModel *untimed; /* with its calls in place */
    const ClgTime *ends;     /* of the processes, as replayed */
    GArray *groups;          /* ClgProcessGroup, each with the gains of the earlier ones added */
    ClgIndex *by_process;    /* the calls, sorted by process */
    uint32_t *first_calls;   /* for each process and one more: where its calls begin in that */
} Mover;

static void list_calls_by_process(Mover *mover)
{
    const ClgModel *model = mover->real;
    uint32_t *first = mover->first_calls = g_new0(uint32_t, model->n_processes + 2);
    for (ClgIndex call = 0; call < model->n_calls; call++)
        first[clg_process_of_call(model, call) + 2]++;
    for (ClgIndex i = 0; i < model->n_processes; i++)
        first[i + 2] += first[i + 1];
    mover->by_process = g_new(ClgIndex, model->n_calls);
    for (ClgIndex call = 0; call < model->n_calls; call++)
        mover->by_process[first[clg_process_of_call(model, call) + 1]++] = call;
}

static bool makes_calls(const Mover *mover, ClgIndex process)
{
    return mover->first_calls[process] < mover->first_calls[process + 1];
}

static void group_callers(Mover *mover)
{
    const ClgModel *model = mover->real;
    g_autofree ClgIndex *callers = g_new(ClgIndex, model->n_processes);
    g_autofree ClgTime *real_ends = g_new(ClgTime, model->n_processes);
    uint32_t count = 0;
    for (ClgIndex i = 0; i < model->n_processes; i++) {
        real_ends[i] = model->processes[i].end_ns;
        if (makes_calls(mover, i))
            callers[count++] = i;
    }
    mover->groups = clg_group_processes(model, callers, count, real_ends, mover->ends);
    for (guint i = 1; i < mover->groups->len; i++)
        g_array_index(mover->groups, ClgProcessGroup, i).gain_ns +=
            g_array_index(mover->groups, ClgProcessGroup, i - 1).gain_ns;
}

/* A time of the whole run comes earlier by what the processes that had ended by then have gained.
 */
static ClgTime move_in_run(const Mover *mover, ClgTime time)
{
    const ClgProcessGroup *groups = &g_array_index(mover->groups, ClgProcessGroup, 0);
    uint32_t next = 0;
    for (uint32_t past = mover->groups->len; next < past;) {
        uint32_t middle = next + (past - next) / 2;
        if (groups[middle].real_end_ns <= time)
            next = middle + 1;
        else
            past = middle;
    }
    ClgTime moved = time - (next > 0 ? groups[next - 1].gain_ns : 0);
    return next < mover->groups->len ? MIN(moved, groups[next].real_end_ns - groups[next].gain_ns)
                                     : moved;
}

static ClgTime head_start_of(const Mover *mover, ClgIndex process)
{
    ClgTime begin = mover->real->processes[process].begin_ns;
    return begin - move_in_run(mover, begin);
}

/* A time keeps its distance from the last call of its process, unless the next call comes first. */
static ClgTime move_in_process(const void *data, ClgIndex process, ClgTime time)
{
    const Mover *mover = data;
    if (!makes_calls(mover, process))
        return move_in_run(mover, time);
    const ClgCall *real = mover->real->calls;
    const ClgCall *untimed = mover->untimed->calls;
    const ClgIndex *calls = mover->by_process;
    ClgTime head_start = head_start_of(mover, process);
    ClgTime end = mover->ends[process] - head_start;
    if (time >= mover->real->processes[process].end_ns)
        return end;
    uint32_t next = mover->first_calls[process];
    for (uint32_t past = mover->first_calls[process + 1]; next < past;) {
        uint32_t middle = next + (past - next) / 2;
        if (real[calls[middle]].begin_ns <= time)
            next = middle + 1;
        else
            past = middle;
    }
    ClgTime moved = next > mover->first_calls[process]
                        ? time - real[calls[next - 1]].begin_ns + untimed[calls[next - 1]].begin_ns
                        : MAX(0, time - head_start);
    return MIN(moved, next < mover->first_calls[process + 1] ? untimed[calls[next]].begin_ns : end);
}

static void move_command(ClgCommand *command, ClgSpan run, ClgTime enqueued_ns)
{
    ClgTime start = MAX(run.begin_ns, enqueued_ns);
    if (command->queued_ns != CLG_NO_TIME)
        command->queued_ns = enqueued_ns;
    if (command->submit_ns != CLG_NO_TIME)
        command->submit_ns = MAX(enqueued_ns, start - (command->start_ns - command->submit_ns));
    command->start_ns = start;
    command->end_ns = MAX(start, run.end_ns);
}

/* Returns whether the calls are still in order. */
static bool move_calls(const Mover *mover, ClgModel *untimed, const ClgReplay *replay)
{
    const ClgModel *real = mover->real;
    g_autofree ClgTime *head_starts = g_new(ClgTime, real->n_processes);
    for (ClgIndex i = 0; i < real->n_processes; i++)
        head_starts[i] = head_start_of(mover, i);
    CLG_MODEL_UNSHARE(untimed, calls);
    CLG_MODEL_UNSHARE(untimed, commands);
    bool is_in_order = true;
    for (ClgIndex i = 0; i < real->n_calls; i++) {
        ClgTime head_start = head_starts[clg_process_of_call(real, i)];
        ClgCall *call = &untimed->calls[i];
        call->begin_ns = MAX(0, replay->calls[i].begin_ns - head_start);
        if (call->end_ns != CLG_NO_TIME)
            call->end_ns = MAX(call->begin_ns, replay->calls[i].end_ns - head_start);
        is_in_order &= i == 0 || call[-1].begin_ns <= call->begin_ns;
        ClgIndex command = clg_call_command(real, i);
        if (command != CLG_NONE && clg_has_times(real, command))
            move_command(&untimed->commands[command],
                         clg_span_shift(replay->commands[command], -head_start), call->begin_ns);
    }
    return is_in_order;
}

/* A process ends no sooner than its calls and commands, and no later than it really did. */
static void bound_ends(const ClgModel *model, const ClgReplay *replay, ClgTime *ends)
{
    for (ClgIndex i = 0; i < model->n_calls; i++) {
        ClgTime *end = &ends[clg_process_of_call(model, i)];
        ClgIndex command = clg_call_command(model, i);
        clg_time_raise(end, replay->calls[i].end_ns);
        if (command != CLG_NONE && clg_has_times(model, command))
            clg_time_raise(end, replay->commands[command].end_ns);
    }
    for (ClgIndex i = 0; i < model->n_processes; i++)
        ends[i] = CLAMP(ends[i], model->processes[i].begin_ns, model->processes[i].end_ns);
}

ClgModel *clg_replay_untimed(const ClgGraph *graph, const ClgTimingCost *costs,
                             ClgIndex **new_calls)
{
    const ClgModel *real = graph->model;
    g_autofree ClgSpan *calls = g_new0(ClgSpan, real->n_calls);
    g_autofree ClgSpan *commands = g_new0(ClgSpan, real->n_commands);
    ClgReplay replay = {calls, commands, 0};
    g_autofree ClgTime *ends = clg_replay_run(graph, NULL, &(ClgChanges){.timing = costs}, &replay);
    bound_ends(real, &replay, ends);

    ClgModel *untimed = clg_model_derive(real);
    Mover mover = {real, untimed, ends, .groups = NULL};
    list_calls_by_process(&mover);
    group_callers(&mover);
    bool is_in_order = move_calls(&mover, untimed, &replay);
    clg_model_map_host_times(untimed, move_in_process, &mover);
    untimed->end_ns = move_in_run(&mover, real->end_ns);
    *new_calls = is_in_order ? NULL : clg_model_sort_calls(untimed);
    g_array_unref(mover.groups);
    g_free(mover.by_process);
    g_free(mover.first_calls);
    return untimed;
}
