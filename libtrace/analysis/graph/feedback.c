#include "libtrace/analysis/graph/feedback.h"

#include "libtrace/analysis/graph/storage.h"

enum { MOST_READS = 4 };

typedef struct {
    /* Of an enqueue, as of its last call. */
    uint32_t round;
    ClgIndex shape;
    const ClgTransfer *transfer;
    uint32_t n_calls;
    uint32_t n_restless; /* calls that differ from the last with no read between */
    uint32_t n_same;     /* reads that brought the same as the last */
    bool has_changed;    /* ... and the last did not */

    /* Of a wait. */
    uint32_t n_bringing_data;
    uint32_t n_signs[CLG_N_FEEDBACKS];
    ClgIndex read_site; /* of its last read, plus one */
    uint8_t feedback;
} Site;

/* A round begins with waits that bring data and have no kernel between them. */
typedef struct {
    uint32_t round;
    ClgIndex first_wait;
    ClgIndex last_wait;
    bool has_launched;
    bool has_sign;
    const ClgTransfer *reads[MOST_READS];
    uint32_t n_reads;
    ClgIndex read_site;   /* plus one */
    int64_t read_bytes;   /* the most */
    uint32_t streamed_in; /* the last round that wrote a new piece of a stream, plus one */
    bool starts_over;     /* the next read belongs to the next round */
} Thread;

typedef struct {
    const ClgGraph *graph;
    Site *sites;
    Thread *threads;
    const ClgTransfer *next_transfer;
    bool counts_signs; /* the second pass does, once restless sites are known */
} Search;

static void add_sign(Search *search, Thread *thread, ClgFeedback sign)
{
    thread->has_sign = true;
    for (ClgIndex call = thread->last_wait;; call = search->graph->previous[call]) {
        if (search->graph->call_flags[call] & CLG_BRINGS_DATA)
            search->sites[search->graph->model->calls[call].site].n_signs[sign]++;
        if (call == thread->first_wait)
            return;
    }
}

static bool refills_read(const Thread *thread, const ClgTransfer *write)
{
    for (uint32_t i = 0; i < MIN(thread->n_reads, MOST_READS); i++) {
        if (clg_host_ranges_overlap(write, thread->reads[i]))
            return true;
    }
    return false;
}

/* Independent pieces come from ever new host memory, or are about as large as their results. A
 * state is refilled where it was: in the memory just read, or as a small digest of that. */
static bool is_state(const Thread *thread, const ClgTransfer *write, const ClgTransfer *before)
{
    return refills_read(thread, write) || (write->host_address == before->host_address &&
                                           (write->host_bytes <= CLG_LARGEST_SCALARS ||
                                            write->host_bytes <= (uint64_t)thread->read_bytes / 2));
}

/* Small writes beside a stream of pieces are those pieces' parameters. */
static ClgFeedback find_change(const ClgModel *model, Thread *thread, const Site *site,
                               ClgIndex index, const ClgTransfer *transfer)
{
    const ClgCommand *command = &model->commands[index];
    ClgCommandKind kind = model->shapes[command->shape].kind;
    if (site->n_calls == 0)
        return CLG_FEEDBACK_NONE;
    if (kind == CLG_COMMAND_KERNEL && command->arguments == CLG_ARGUMENTS_CHANGED)
        return CLG_FEEDBACK_ARGUMENTS;
    if (kind == CLG_COMMAND_KERNEL && command->shape != site->shape &&
        thread->read_bytes <= CLG_LARGEST_SCALARS &&
        model->shapes[command->shape].global[0] != model->shapes[site->shape].global[0])
        return CLG_FEEDBACK_SIZE;
    const ClgTransfer *before = site->transfer;
    bool differs =
        kind == CLG_COMMAND_WRITE && transfer != NULL && before != NULL &&
        (transfer->glimpse != before->glimpse ||
         (transfer->content != before->content && transfer->content != 0 && before->content != 0));
    if (!differs)
        return CLG_FEEDBACK_NONE;
    if (!is_state(thread, transfer, before) && transfer->host_bytes > CLG_LARGEST_SCALARS)
        thread->streamed_in = thread->round + 1;
    bool is_parameter = thread->streamed_in >= thread->round && thread->streamed_in > 0 &&
                        !refills_read(thread, transfer);
    return is_state(thread, transfer, before) && !is_parameter ? CLG_FEEDBACK_DATA
                                                               : CLG_FEEDBACK_NONE;
}

static void visit_read(Thread *thread, Site *site, ClgIndex site_index, int64_t bytes,
                       const ClgTransfer *transfer)
{
    if (thread->starts_over)
        thread->read_bytes = thread->n_reads = 0;
    thread->starts_over = false;
    thread->read_bytes = MAX(thread->read_bytes, bytes);
    thread->read_site = site_index + 1;
    if (transfer == NULL)
        return;
    thread->reads[thread->n_reads++ % MOST_READS] = transfer;
    if (site->transfer != NULL && bytes <= CLG_LARGEST_SCALARS) {
        site->has_changed = transfer->glimpse != site->transfer->glimpse;
        site->n_same += !site->has_changed;
    }
}

static void visit_command(Search *search, Thread *thread, ClgIndex site_index, ClgIndex command)
{
    const ClgModel *model = search->graph->model;
    const ClgTransfer *past = model->transfers + model->n_transfers;
    while (search->next_transfer < past && search->next_transfer->command < command)
        search->next_transfer++;
    bool has_transfer = search->next_transfer < past && search->next_transfer->command == command;
    const ClgTransfer *transfer = has_transfer ? search->next_transfer : NULL;
    Site *site = &search->sites[site_index];
    const ClgShape *shape = clg_command_shape(model, command);
    ClgFeedback change = find_change(model, thread, site, command, transfer);
    if (change != CLG_FEEDBACK_NONE && site->round == thread->round)
        site->n_restless += !search->counts_signs;
    else if (change != CLG_FEEDBACK_NONE && search->counts_signs && !thread->has_sign &&
             site->n_restless == 0)
        add_sign(search, thread, change);
    if (shape->kind == CLG_COMMAND_READ || shape->kind == CLG_COMMAND_MAP)
        visit_read(thread, site, site_index, shape->bytes, transfer);
    if (shape->kind == CLG_COMMAND_KERNEL)
        thread->has_launched = thread->starts_over = true;
    site->round = thread->round;
    site->shape = model->commands[command].shape;
    site->transfer = transfer;
    site->n_calls++;
}

static void visit_calls(Search *search)
{
    const ClgModel *model = search->graph->model;
    search->next_transfer = model->transfers;
    memset(search->threads, 0, model->n_threads * sizeof(Thread));
    for (ClgIndex i = 0; i < model->n_sites; i++)
        search->sites[i] = (Site){.n_restless = search->sites[i].n_restless};
    for (ClgIndex call = 0; call < model->n_calls; call++) {
        ClgIndex site = model->calls[call].site;
        Thread *thread = &search->threads[model->sites[site].thread];
        if (clg_call_command(model, call) != CLG_NONE)
            visit_command(search, thread, site, clg_call_command(model, call));
        if (!(search->graph->call_flags[call] & CLG_BRINGS_DATA))
            continue;
        if (thread->has_launched || thread->has_sign || thread->round == 0)
            thread->first_wait = call;
        thread->last_wait = call;
        thread->round++;
        thread->has_launched = thread->has_sign = false;
        search->sites[site].n_bringing_data++;
        search->sites[site].read_site = thread->read_site;
    }
}

/* The first and the last round can show no change. */
static ClgFeedback judge_site(const Site *sites, const Site *site)
{
    if (site->n_bringing_data < CLG_SHORTEST_LOOP)
        return CLG_FEEDBACK_NONE;
    ClgFeedback commonest = CLG_FEEDBACK_NONE;
    uint32_t n_signs = 0;
    for (ClgFeedback sign = 0; sign < CLG_N_FEEDBACKS; sign++) {
        n_signs += site->n_signs[sign];
        if (site->n_signs[sign] > site->n_signs[commonest])
            commonest = sign;
    }
    if (n_signs >= (site->n_bringing_data - 2) * CLG_FEEDBACK_SHARE)
        return commonest;
    const Site *read = site->read_site > 0 ? &sites[site->read_site - 1] : NULL;
    bool is_flag = read != NULL && read->has_changed && read->n_same >= read->n_calls / 2;
    return is_flag ? CLG_FEEDBACK_FLAG : CLG_FEEDBACK_NONE;
}

/* The host's step lasts from such a wait to the thread's next kernel. */
static uint8_t *mark_calls(const ClgGraph *graph, const Site *sites)
{
    const ClgModel *model = graph->model;
    uint8_t *feedback = g_new0(uint8_t, model->n_calls);
    g_autofree bool *in_step = g_new0(bool, model->n_threads);
    for (ClgIndex call = 0; call < model->n_calls; call++) {
        bool *is_in_step = &in_step[clg_thread_of_call(model, call)];
        ClgIndex command = clg_call_command(model, call);
        if (graph->call_flags[call] & CLG_BRINGS_DATA)
            feedback[call] = sites[model->calls[call].site].feedback;
        if (feedback[call] != CLG_FEEDBACK_NONE)
            *is_in_step = true;
        else if (command != CLG_NONE && clg_is_kernel(model, command))
            *is_in_step = false;
        else if (*is_in_step && (graph->call_flags[call] & (CLG_IS_WAIT | CLG_IS_STALLED)))
            feedback[call] = CLG_FEEDBACK_BESIDE;
    }
    return feedback;
}

uint8_t *clg_find_feedback(const ClgGraph *graph)
{
    const ClgModel *model = graph->model;
    uint32_t n_bringing_data = 0;
    for (ClgIndex call = 0; call < model->n_calls; call++)
        n_bringing_data += (graph->call_flags[call] & CLG_BRINGS_DATA) != 0;
    if (n_bringing_data < CLG_SHORTEST_LOOP)
        return NULL;
    g_autofree Site *sites = g_new0(Site, model->n_sites);
    g_autofree Thread *threads = g_new0(Thread, model->n_threads);
    Search search = {graph, sites, threads, NULL, false};
    visit_calls(&search);
    search.counts_signs = true;
    visit_calls(&search);
    bool any = false;
    for (Site *site = sites; site < sites + model->n_sites; site++) {
        site->feedback = (uint8_t)judge_site(sites, site);
        any |= site->feedback != CLG_FEEDBACK_NONE;
    }
    return any ? mark_calls(graph, sites) : NULL;
}
