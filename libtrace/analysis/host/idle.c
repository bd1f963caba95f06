#include "libtrace/analysis/host/idle.h"

enum { MOST_HELPERS = 8 };

/* The threads of a process that ran longest. */
typedef struct {
    uint32_t count;
    ClgIndex threads[MOST_HELPERS];
} Helpers;

typedef struct {
    const ClgHost *host;
    const Helpers *helpers;
    ClgIdleVisitor *visit;
    void *data;
    ClgIndex next_call;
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

/* The thread that a sleeping one waits for, or CLG_NONE. */
static ClgIndex find_helper(const Follower *follower, const ClgHostPiece *piece)
{
    const ClgHost *host = follower->host;
    ClgIndex busiest = CLG_NONE;
    Work most = {clg_time_scale(clg_span_length(piece->span), CLG_HELPER_SHARE), 0};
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
    bool is_one_sleep =
        piece->sample->on_timer && !piece->is_inferred &&
        most.n_samples >= CLG_SAMPLES_IN_LONG_SLEEP &&
        clg_span_length(piece->span) >= clg_time_scale(stretch_ns, CLG_PACING_SHARE);
    return is_one_sleep ? CLG_NONE : busiest;
}

static void visit_helper(const ClgHostPiece *piece, void *data)
{
    const Follower *follower = data;
    follower->visit(&(ClgIdlePiece){*piece, follower->next_call, .is_helper = true},
                    follower->data);
}

static void follow(const ClgHostPiece *piece, void *data)
{
    Follower *follower = data;
    follower->next_call = piece->call;
    /* A thread that takes short naps is often seen just as it wakes. */
    bool naps = piece->doing <= CLG_DOING_SLEEPING && piece->stack != CLG_NONE &&
                clg_bit_is_set(follower->host->naps, piece->stack);
    bool sleeps = naps || piece->doing == CLG_DOING_SLEEPING;
    ClgIndex helper = sleeps ? find_helper(follower, piece) : CLG_NONE;
    if (helper != CLG_NONE)
        clg_host_walk(follower->host, helper, piece->span, NULL, visit_helper, follower);
    else
        follower->visit(&(ClgIdlePiece){*piece, piece->call,
                                        .is_pacing = sleeps && (naps || piece->sample->on_timer)},
                        follower->data);
}

typedef struct {
    Helpers helpers;
    ClgTime busy_until;
    ClgIndex last_call; /* the latest to enqueue a command with times, or CLG_NONE */
} Progress;

/* The time after a process's last command with times, if it ran on past the end of the model. */
static ClgSpan find_tail(const ClgGraph *graph, ClgIndex process, const Progress *progress)
{
    const ClgModel *model = graph->model;
    if (!model->processes[process].ran_on || progress->last_call == CLG_NONE)
        return (ClgSpan){0};
    ClgSpan tail = {progress->busy_until, graph->working[process].end_ns};
    for (ClgIndex i = model->n_commands;
         i-- > 0 && model->commands[i].call > progress->last_call;) {
        ClgIndex call = model->commands[i].call;
        if (model->threads[clg_thread_of_call(model, call)].process == process)
            tail.end_ns = model->calls[call].begin_ns;
    }
    return tail;
}

void clg_walk_idle_time(const ClgHost *host, const ClgGraph *graph, const uint8_t *left_out,
                        ClgSpan within, ClgIdleVisitor visit, void *data)
{
    const ClgModel *model = host->model;
    g_autofree Progress *all = g_new0(Progress, model->n_processes + 1);
    for (ClgIndex i = 0; i < model->n_processes; i++)
        all[i] = (Progress){.busy_until = graph->working[i].begin_ns, .last_call = CLG_NONE};
    for (ClgIndex i = 0; i < model->n_threads; i++)
        offer_helper(host, &all[model->threads[i].process].helpers, i);
    g_autofree uint32_t *hints = g_new0(uint32_t, model->n_threads + 1);
    for (uint32_t i = 0; i < graph->n_timed; i++) {
        const ClgCommand *command = &model->commands[clg_graph_started(graph, i)];
        ClgIndex thread = clg_thread_of_call(model, command->call);
        ClgIndex process = model->threads[thread].process;
        if (left_out != NULL && clg_bit_is_set(left_out, process))
            continue;
        Progress *progress = &all[process];
        ClgSpan idle = clg_span_intersect(
            within, (ClgSpan){progress->busy_until, model->calls[command->call].begin_ns});
        clg_time_raise(&progress->busy_until, command->end_ns);
        if (progress->last_call == CLG_NONE || command->call > progress->last_call)
            progress->last_call = command->call;
        if (clg_span_length(idle) > 0)
            clg_host_walk(host, thread, idle, &hints[thread], follow,
                          &(Follower){host, &progress->helpers, visit, .data = data});
    }
    for (ClgIndex i = 0; i < model->n_processes; i++) {
        ClgSpan tail = clg_span_intersect(within, find_tail(graph, i, &all[i]));
        if (clg_span_length(tail) > 0)
            clg_host_walk(host, clg_thread_of_call(model, all[i].last_call), tail, NULL, follow,
                          &(Follower){host, &all[i].helpers, visit, .data = data});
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
                  &(Follower){host, &helpers, visit, .data = data});
}
