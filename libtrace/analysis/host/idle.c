#include "libtrace/analysis/host/idle.h"

/* A sleeping thread is taken to wait for another thread that runs for this share of its sleep. */
#define HELPER_SHARE 0.5

/* A thread paces itself, whatever other threads do, if one sleep on a timer takes this share of the
 * time between two calls. The sleep must span enough samples to rule out a loop of shorter
 * sleeps. */
#define PACING_SHARE 0.75
#define SAMPLES_IN_LONG_SLEEP 3

enum { MOST_HELPERS = 8, MOST_SAMPLES_BACK = 64 };

/* The threads of a process that ran longest. Only these are searched for the one that another waits
 * for, so that many threads do not make the walk quadratic. */
typedef struct {
    uint32_t count;
    ClgIndex threads[MOST_HELPERS];
} Helpers;

typedef struct {
    const ClgHost *host;
    const Helpers *helpers;
    ClgIdleVisitor *visit;
    void *data;
    ClgPart part;
    ClgIndex call; /* as in ClgIdlePiece */
} Follower;

static void offer_helper(const ClgHost *host, Helpers *helpers, ClgIndex thread)
{
    if (host->threads[thread].running_ns == 0)
        return;
    if (helpers->count < MOST_HELPERS) {
        helpers->threads[helpers->count++] = thread;
        return;
    }
    ClgIndex *least = helpers->threads;
    for (ClgIndex *other = least; other < helpers->threads + MOST_HELPERS; other++)
        least = host->threads[*other].running_ns < host->threads[*least].running_ns ? other : least;
    if (host->threads[thread].running_ns > host->threads[*least].running_ns)
        *least = thread;
}

typedef struct {
    ClgTime ns;
    uint32_t n_samples;
} Work;

static Work work_in(const ClgHostThread *thread, ClgSpan span)
{
    Work work = {0};
    for (uint32_t i = clg_host_sample_after(thread, span.begin_ns);
         i < thread->n_samples && thread->samples[i].at_ns < span.end_ns; i++) {
        const ClgHostSample *sample = &thread->samples[i];
        if (sample->state == CLG_THREAD_SLEEPING || sample->state == CLG_THREAD_STOPPED ||
            (sample->state == CLG_THREAD_IO && sample->end_ns > span.end_ns &&
             sample->at_ns < span.begin_ns))
            continue;
        work.ns +=
            clg_span_length(clg_span_intersect(span, (ClgSpan){sample->at_ns, sample->end_ns}));
        work.n_samples++;
    }
    return work;
}

/* The thread that a sleeping one waits for, or CLG_NONE. One long sleep on a timer waits for
 * nobody, however busy the others are. */
static ClgIndex find_helper(const Follower *follower, const ClgHostPiece *piece)
{
    const ClgHost *host = follower->host;
    ClgIndex busiest = CLG_NONE;
    Work most = {clg_time_scale(clg_span_length(piece->span), HELPER_SHARE), 0};
    for (uint32_t i = 0; i < follower->helpers->count; i++) {
        ClgIndex thread = follower->helpers->threads[i];
        Work work =
            thread != piece->thread ? work_in(&host->threads[thread], piece->span) : (Work){0};
        if (work.ns > most.ns) {
            most = work;
            busiest = thread;
        }
    }
    ClgTime stretch_ns = clg_span_length(clg_host_stretch_of(host->model, piece));
    bool is_one_sleep = piece->sample->on_timer && !piece->is_inferred &&
                        most.n_samples >= SAMPLES_IN_LONG_SLEEP &&
                        clg_span_length(piece->span) >= clg_time_scale(stretch_ns, PACING_SHARE);
    return is_one_sleep ? CLG_NONE : busiest;
}

static void visit_helper(const ClgHostPiece *piece, void *data)
{
    const Follower *follower = data;
    follower->visit(&(ClgIdlePiece){*piece, follower->call, follower->part, .is_helper = true},
                    follower->data);
}

/* A thread that takes short naps is often seen just as it wakes. If it then waits for a core, that
 * sample has no stack, and the last one that had stands in. */
static bool is_napping(const ClgHost *host, const ClgHostPiece *piece)
{
    ClgIndex stack = piece->stack;
    if (piece->doing == CLG_DOING_RUNNABLE) {
        const ClgHostSample *first = host->threads[piece->thread].samples;
        ptrdiff_t n_earlier = MIN(piece->sample - first, MOST_SAMPLES_BACK);
        for (ptrdiff_t i = 1; i <= n_earlier && stack == CLG_NONE; i++)
            stack = piece->sample[-i].stack;
    }
    return piece->doing <= CLG_DOING_SLEEPING && stack != CLG_NONE &&
           clg_bit_is_set(host->naps, stack);
}

static void follow(const ClgHostPiece *piece, void *data)
{
    Follower *follower = data;
    if (follower->part == CLG_PART_HOST_WORK)
        follower->call = piece->call;
    bool naps = is_napping(follower->host, piece);
    bool sleeps = naps || piece->doing == CLG_DOING_SLEEPING;
    ClgIndex helper = sleeps ? find_helper(follower, piece) : CLG_NONE;
    if (helper != CLG_NONE)
        clg_host_walk(follower->host, helper, piece->span, NULL, visit_helper, follower);
    else
        follower->visit(&(ClgIdlePiece){*piece, follower->call, follower->part,
                                        .is_pacing = sleeps && (naps || piece->sample->on_timer)},
                        follower->data);
}

/* What is known of one process, as its commands are passed in the order of their starts. */
typedef struct {
    Helpers helpers;
    ClgTime busy_until;
    ClgIndex main_thread;   /* or CLG_NONE if the process made no call */
    ClgIndex first_enqueue; /* each of these may be CLG_NONE */
    ClgIndex last_enqueue;
    ClgIndex last_timed_enqueue;
    ClgIndex next_untimed_enqueue; /* the first after that one */
} Progress;

/* The process lives as long as its first thread, so that one's work or waiting is what start-up and
 * teardown consist of. Without its samples, a thread that calls OpenCL stands in. */
static void find_threads(const ClgHost *host, Progress *all)
{
    const ClgModel *model = host->model;
    for (ClgIndex i = 0; i < model->n_threads; i++) {
        Progress *progress = &all[model->threads[i].process];
        offer_helper(host, &progress->helpers, i);
        if (progress->main_thread == CLG_NONE && host->threads[i].n_calls > 0)
            progress->main_thread = i;
    }
    for (ClgIndex i = 0; i < model->n_threads; i++) {
        ClgIndex process = model->threads[i].process;
        if (all[process].main_thread != CLG_NONE && host->threads[i].n_samples > 0 &&
            model->threads[i].tid == model->processes[process].pid)
            all[process].main_thread = i;
    }
}

/* Reads inwards from both ends, until all processes have been met. */
static void find_enqueues(const ClgModel *model, Progress *all)
{
    for (ClgIndex i = 0, n_met = 0; i < model->n_commands && n_met < model->n_processes; i++) {
        Progress *progress = &all[clg_queue_of_command(model, i)->process];
        n_met += progress->first_enqueue == CLG_NONE;
        progress->first_enqueue = MIN(progress->first_enqueue, model->commands[i].call);
    }
    for (ClgIndex i = model->n_commands, n_met = 0; n_met < model->n_processes && i-- > 0;) {
        Progress *progress = &all[clg_queue_of_command(model, i)->process];
        if (progress->last_timed_enqueue != CLG_NONE)
            continue;
        if (progress->last_enqueue == CLG_NONE)
            progress->last_enqueue = model->commands[i].call;
        bool is_timed = clg_has_times(model, i);
        *(is_timed ? &progress->last_timed_enqueue : &progress->next_untimed_enqueue) =
            model->commands[i].call;
        n_met += is_timed;
    }
}

typedef struct {
    const ClgHost *host;
    ClgSpan within;
    ClgIdleVisitor *visit;
    void *data;
    uint32_t *hints; /* for each thread */
} Walker;

static void walk(const Walker *walker, const Progress *progress, ClgIndex thread, ClgSpan span,
                 ClgPart part)
{
    span = clg_span_intersect(walker->within, span);
    ClgIndex call = part == CLG_PART_STARTUP ? progress->first_enqueue : progress->last_enqueue;
    if (clg_span_length(span) > 0)
        clg_host_walk(
            walker->host, thread, span, &walker->hints[thread], follow,
            &(Follower){walker->host, &progress->helpers, walker->visit, walker->data, part, call});
}

/* A window can end in a gap. A command without times may keep the device busy, so the gap ends at
 * its enqueue. */
static void walk_last_gap(const Walker *walker, const Progress *progress, ClgTime end_ns)
{
    const ClgModel *model = walker->host->model;
    if (progress->last_timed_enqueue == CLG_NONE)
        return;
    if (progress->next_untimed_enqueue != CLG_NONE)
        end_ns = model->calls[progress->next_untimed_enqueue].begin_ns;
    walk(walker, progress, clg_thread_of_call(model, progress->last_timed_enqueue),
         (ClgSpan){progress->busy_until, end_ns}, CLG_PART_HOST_WORK);
}

void clg_walk_idle_time(const ClgHost *host, const ClgGraph *graph, const uint8_t *left_out,
                        ClgSpan within, ClgIdleVisitor visit, void *data)
{
    const ClgModel *model = host->model;
    g_autofree Progress *all = g_new0(Progress, model->n_processes + 1);
    for (ClgIndex i = 0; i < model->n_processes; i++)
        all[i] = (Progress){
            {0}, graph->working[i].begin_ns, CLG_NONE, CLG_NONE, CLG_NONE, CLG_NONE, CLG_NONE};
    find_threads(host, all);
    find_enqueues(model, all);
    g_autofree uint32_t *hints = g_new0(uint32_t, model->n_threads + 1);
    Walker walker = {host, within, visit, data, hints};
    for (uint32_t i = 0; i < graph->n_timed; i++) {
        const ClgCommand *command = &model->commands[clg_graph_started(graph, i)];
        ClgIndex thread = clg_thread_of_call(model, command->call);
        ClgIndex process = model->threads[thread].process;
        Progress *progress = &all[process];
        ClgSpan gap = {progress->busy_until, model->calls[command->call].begin_ns};
        if (clg_span_length(gap) > 0 && (left_out == NULL || !clg_bit_is_set(left_out, process)))
            walk(&walker, progress, thread, gap, CLG_PART_HOST_WORK);
        clg_time_raise(&progress->busy_until, command->end_ns);
    }
    for (ClgIndex i = 0; i < model->n_processes; i++) {
        const ClgProcess *process = &model->processes[i];
        ClgSpan working = graph->working[i];
        if (all[i].main_thread == CLG_NONE)
            continue;
        if (process->ran_on && (left_out == NULL || !clg_bit_is_set(left_out, i)))
            walk_last_gap(&walker, &all[i], working.end_ns);
        walk(&walker, &all[i], all[i].main_thread, (ClgSpan){process->begin_ns, working.begin_ns},
             CLG_PART_STARTUP);
        walk(&walker, &all[i], all[i].main_thread, (ClgSpan){working.end_ns, process->end_ns},
             CLG_PART_TEARDOWN);
    }
}

void clg_walk_with_helpers(const ClgHost *host, ClgIndex thread, ClgSpan span, ClgIdleVisitor visit,
                           void *data)
{
    Helpers helpers = {0};
    for (ClgIndex i = 0; i < host->model->n_threads; i++) {
        if (host->model->threads[i].process == host->model->threads[thread].process)
            offer_helper(host, &helpers, i);
    }
    clg_host_walk(host, thread, span, NULL, follow,
                  &(Follower){host, &helpers, visit, data, CLG_PART_HOST_WORK, CLG_NONE});
}
