#include "libtrace/summary/summary.h"

#include "libtrace/analysis/base/support.h"
#include "libtrace/analysis/graph/estimate.h"
#include "libtrace/analysis/graph/stops.h"
#include "libtrace/model/tasks.h"
#include "libtrace/model/window.h"
#include "libtrace/summary/call-hash.h"
#include "libtrace/summary/parts.h"
#include "libtrace/summary/validity.h"
#include "libtrace/summary/verdict.h"

static void leave_out_stops(ClgIdleness *idleness, const ClgAnalysis *analysis, ClgIndex device)
{
    const ClgModel *model = analysis->model;
    const ClgActivity *activity = &analysis->devices[device];
    uint32_t first_gap = 0;
    for (ClgIndex i = 0; i < model->n_stops; i++) {
        if (model->stops[i].process != model->devices[device].process || model->stops[i].is_pause)
            continue;
        ClgSpan stop = {model->stops[i].begin_ns, model->stops[i].end_ns};
        idleness->span_ns -= clg_span_length(
            clg_span_intersect(stop, (ClgSpan){activity->begin_ns, activity->end_ns}));
        while (first_gap < activity->n_gaps && activity->gaps[first_gap].end_ns <= stop.begin_ns)
            first_gap++;
        for (uint32_t at = first_gap;
             at < activity->n_gaps && activity->gaps[at].begin_ns < stop.end_ns; at++) {
            const ClgGap *gap = &activity->gaps[at];
            ClgTime stopped =
                clg_span_length(clg_span_intersect(stop, (ClgSpan){gap->begin_ns, gap->end_ns}));
            idleness->idle_ns -= stopped;
            idleness->not_flushed_ns -= gap->cause == CLG_CAUSE_NOT_FLUSHED ? stopped : 0;
        }
    }
}

static void measure_idleness(ClgIdleness *idleness, const ClgAnalysis *analysis)
{
    const ClgModel *model = analysis->model;
    for (ClgIndex i = 0; i < model->n_devices; i++) {
        const ClgActivity *device = &analysis->devices[i];
        idleness->n_devices += clg_activity_span(device) > 0;
        clg_time_add(&idleness->span_ns, clg_activity_span(device));
        clg_time_add(&idleness->idle_ns, clg_activity_idle(device));
        clg_time_add(&idleness->not_flushed_ns, device->idle_ns[CLG_CAUSE_NOT_FLUSHED]);
        clg_time_add(&idleness->overlapped_ns, device->overlapped_ns);
        leave_out_stops(idleness, analysis, i);
    }
}

static void measure_commands(ClgSummary *summary)
{
    const ClgModel *model = summary->model;
    summary->commands_by_shape = g_new0(uint32_t, model->n_shapes + 1);
    summary->first_command_by_site = clg_indexes_new(model->n_sites);
    for (ClgIndex i = model->n_commands; i-- > 0;) {
        summary->first_command_by_site[model->calls[model->commands[i].call].site] = i;
        summary->commands_by_shape[model->commands[i].shape]++;
        clg_time_raise(&summary->idleness.longest_submit_delay_ns,
                       clg_submit_delay(&model->commands[i]));
    }
}

static void count_calls(ClgSummary *summary)
{
    const ClgModel *model = summary->model;
    summary->calls_by_thread = g_new0(uint32_t, model->n_threads + 1);
    summary->processes = g_new0(ClgProcessFigures, model->n_processes + 1);
    for (ClgIndex call = 0; call < model->n_calls; call++) {
        summary->calls_by_thread[clg_thread_of_call(model, call)]++;
        summary->processes[clg_process_of_call(model, call)].last_call = call;
    }
    for (ClgIndex i = 0; i < model->n_threads; i++)
        summary->processes[model->threads[i].process].n_calls += summary->calls_by_thread[i];
}

static void measure_processes(ClgSummary *summary)
{
    const ClgModel *model = summary->model;
    for (ClgIndex i = 0; i < model->n_processes; i++) {
        const ClgTime *parts = summary->analysis->process_part_ns[i];
        summary->processes[i].wall_ns = model->processes[i].end_ns - model->processes[i].begin_ns;
        summary->processes[i].device_work_ns = parts[CLG_PART_KERNELS] + parts[CLG_PART_TRANSFERS];
    }
}

/* Until all are added, `mean_ns` holds their sum. */
static void add_to_spread(ClgSpread *spread, ClgIndex process, ClgTime time)
{
    if (spread->least == CLG_NONE || time < spread->least_ns) {
        spread->least = process;
        spread->least_ns = time;
    }
    if (spread->most == CLG_NONE || time > spread->most_ns) {
        spread->most = process;
        spread->most_ns = time;
    }
    clg_time_add(&spread->mean_ns, time);
}

static ClgImbalance measure_imbalance(const ClgSummary *summary)
{
    const ClgSpread empty = {.least = CLG_NONE, .most = CLG_NONE};
    ClgImbalance imbalance = {0, empty, empty};
    for (ClgIndex i = 0; i < summary->model->n_processes; i++) {
        if (summary->processes[i].n_calls == 0)
            continue;
        imbalance.n_callers++;
        add_to_spread(&imbalance.wall, i, summary->processes[i].wall_ns);
        add_to_spread(&imbalance.device_work, i, summary->processes[i].device_work_ns);
    }
    imbalance.wall.mean_ns /= MAX(imbalance.n_callers, 1);
    imbalance.device_work.mean_ns /= MAX(imbalance.n_callers, 1);
    return imbalance;
}

static void measure_threads(ClgSummary *summary)
{
    bool timed = summary->idleness.n_devices > 0 && !summary->analysis->trust.from_host_calls;
    for (ClgIndex i = 0; i < summary->model->n_threads; i++) {
        if (summary->model->threads[i].of_runtime)
            continue;
        ClgThreadUse *sum = summary->calls_by_thread[i] > 0 ? &summary->callers : &summary->workers;
        clg_time_add(&sum->cpu_ns, summary->analysis->threads[i].cpu_ns);
        if (timed)
            clg_time_add(&sum->beside_device_ns, summary->analysis->threads[i].beside_device_ns);
    }
    if (!timed)
        summary->callers.beside_device_ns = summary->workers.beside_device_ns = CLG_NO_TIME;
}

typedef struct {
    ClgSummary *summary;
    const ClgModel *whole;
    ClgTimeWindow window;
    ClgCallTreeDraft *call_tree;
} Making;

/* These four find the figures that need no analysis, and run beside it. */

static void *count_up(void *data)
{
    const Making *making = data;
    ClgSummary *summary = making->summary;
    G_GNUC_UNUSED g_auto(ClgPhraseScope) scope = clg_phrase_pool_enter(summary->phrases);
    summary->estimates = clg_count_estimates(summary->model);
    measure_commands(summary);
    count_calls(summary);
    summary->failures = clg_find_failures(summary->model, CLG_MAX_TIME + 1);
    summary->validity.unseen = clg_find_unseen(making->whole, making->window);
    return NULL;
}

static void *follow_threads(void *data)
{
    Making *making = data;
    G_GNUC_UNUSED g_auto(ClgPhraseScope) scope = clg_phrase_pool_enter(making->summary->phrases);
    g_autoptr(ClgHost) host = clg_host_new(making->summary->model);
    making->summary->loops = clg_loops_new(host);
    making->call_tree = clg_call_tree_begin(host);
    return NULL;
}

static void *find_statistics(void *data)
{
    const ClgModel *model = ((Making *)data)->summary->model;
    ClgStatistics **all = ((Making *)data)->summary->statistics;
    for (ClgGrouping grouping = 0; grouping < CLG_N_GROUPINGS; grouping++)
        all[grouping] = grouping == CLG_GROUP_KERNEL_NAMES
                            ? clg_statistics_by_name(model, all[CLG_GROUP_KERNELS])
                            : clg_statistics_new(model, grouping);
    return NULL;
}

static void *find_other_figures(void *data)
{
    const ClgSummary *summary = ((Making *)data)->summary;
    clg_summary_memory(summary);
    clg_summary_ranges(summary);
    clg_summary_call_hash(summary);
    return NULL;
}

static bool analyse(Making *making, bool is_complete, const ClgProgress *progress)
{
    ClgSummary *summary = making->summary;
    ClgTask *following = is_complete ? clg_task_offer(follow_threads, making) : NULL;
    const GThreadFunc *finders =
        is_complete ? (GThreadFunc[]){find_statistics, count_up, find_other_figures, NULL}
                    : (GThreadFunc[]){count_up, NULL};
    GPtrArray *tasks = clg_tasks_offer(finders, making, true);
    summary->analysis = clg_analysis_new(summary->model, progress);
    g_ptr_array_unref(tasks);
    g_clear_pointer(&following, clg_task_free);
    if (is_complete)
        summary->call_tree = clg_call_tree_finish(making->call_tree, summary->analysis);
    bool is_done = summary->analysis != NULL;
    for (ClgGrouping grouping = 0; is_done && is_complete && grouping < CLG_N_GROUPINGS; grouping++)
        clg_statistics_add_analysis(summary->statistics[grouping], grouping, summary->analysis);
    return is_done;
}

static ClgSummary *summarise(const ClgModel *model, ClgTimeWindow window, bool is_complete,
                             const ClgProgress *progress)
{
    g_autoptr(ClgSummary) summary = g_new0(ClgSummary, 1);
    summary->phrases = clg_phrase_pool_new();
    G_GNUC_UNUSED g_auto(ClgPhraseScope) scope = clg_phrase_pool_enter(summary->phrases);
    bool is_whole = window.n_spans == 0;
    g_autoptr(ClgModel) filled = clg_estimate_unsampled(model);
    summary->model = is_whole ? clg_model_ref(filled) : clg_model_cut_window(filled, window);
    if (!analyse(&(Making){summary, filled, window, NULL}, is_complete, progress))
        return NULL;
    measure_idleness(&summary->idleness, summary->analysis);
    measure_processes(summary);
    summary->imbalance = measure_imbalance(summary);
    measure_threads(summary);
    summary->validity = clg_judge_validity(summary, filled, window);
    for (ClgPart part = 0; part < CLG_N_PARTS; part++)
        summary->part_details[part] = clg_phrase_part(summary, part);
    summary->verdict = clg_reach_verdict(summary, summary->answers);
    return g_steal_pointer(&summary);
}

ClgSummary *clg_summary_new(const ClgModel *model, ClgTimeWindow window,
                            const ClgProgress *progress)
{
    return summarise(model, window, false, progress);
}

ClgSummary *clg_summary_new_complete(const ClgModel *model, const ClgProgress *progress)
{
    return summarise(model, CLG_WHOLE_TRACE, true, progress);
}

ClgSummary *clg_summary_without_stops(const ClgSummary *summary, const ClgProgress *progress)
{
    g_autoptr(ClgModel) running = clg_model_without_stops(summary->model);
    ClgSummary *shorter = clg_summary_new(running, CLG_WHOLE_TRACE, progress);
    if (shorter == NULL)
        return NULL;
    G_GNUC_UNUSED g_auto(ClgPhraseScope) scope = clg_phrase_pool_enter(shorter->phrases);
    shorter->validity = clg_validity_copy(summary->validity);
    shorter->left_out_ns = clg_left_out_time(summary->analysis->part_ns);
    return shorter;
}

static void free_figures(ClgSummary *summary)
{
    for (ClgGrouping grouping = 0; grouping < CLG_N_GROUPINGS; grouping++)
        clg_statistics_free(summary->statistics[grouping]);
    clg_memory_figures_free(summary->memory);
    clg_loops_free(summary->loops);
    clg_call_tree_free(summary->call_tree);
    clg_range_figures_free(summary->ranges);
    clg_estimates_clear(&summary->estimates);
    g_free(summary->failures.groups);
    g_free(summary->processes);
    g_free(summary->calls_by_thread);
    g_free(summary->commands_by_shape);
    g_free(summary->first_command_by_site);
    g_free(summary->call_hash);
    clg_analysis_free(summary->analysis);
}

void clg_summary_free(ClgSummary *summary)
{
    if (summary->storage != NULL)
        g_ptr_array_unref(summary->storage);
    else
        free_figures(summary);
    clg_model_unref(summary->model);
    clg_phrase_pool_free(summary->phrases);
    g_free(summary);
}

const ClgStatistics *clg_summary_statistics(const ClgSummary *summary, ClgGrouping grouping)
{
    ClgStatistics **statistics = (ClgStatistics **)&summary->statistics[grouping];
    if (g_once_init_enter(statistics)) {
        ClgStatistics *made = clg_statistics_new(summary->model, grouping);
        clg_statistics_add_analysis(made, grouping, summary->analysis);
        g_once_init_leave(statistics, made);
    }
    return *statistics;
}

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define DEFINE_LAZY(Type, member, making)                                                          \
    const Type *clg_summary_##member(const ClgSummary *summary)                                    \
    {                                                                                              \
        Type **place = (Type **)&summary->member;                                                  \
        if (g_once_init_enter(place)) {                                                            \
            G_GNUC_UNUSED g_auto(ClgPhraseScope) scope = clg_phrase_pool_enter(summary->phrases);  \
            g_once_init_leave(place, making);                                                      \
        }                                                                                          \
        return *place;                                                                             \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

DEFINE_LAZY(ClgMemoryFigures, memory, clg_memory_figures_new(summary->model))
DEFINE_LAZY(ClgLoops, loops, clg_loops_new(summary->analysis->host))
DEFINE_LAZY(ClgCallTree, call_tree,
            clg_call_tree_finish(clg_call_tree_begin(summary->analysis->host), summary->analysis))
DEFINE_LAZY(ClgRangeFigures, ranges, clg_range_figures_new(summary->model))
DEFINE_LAZY(uint64_t, call_hash,
            clg_duplicate(&(uint64_t){clg_hash_calls(summary->model)}, sizeof(uint64_t)))

void clg_summary_complete(const ClgSummary *summary)
{
    for (ClgGrouping grouping = 0; grouping < CLG_N_GROUPINGS; grouping++)
        clg_summary_statistics(summary, grouping);
    clg_summary_memory(summary);
    clg_summary_call_tree(summary);
    clg_summary_ranges(summary);
    clg_summary_call_hash(summary);
    clg_summary_loops(summary);
}

ClgTime clg_summary_saving(const ClgSummary *summary, const char *rule)
{
    const ClgAnalysis *analysis = summary->analysis;
    ClgTime saving = 0;
    for (uint32_t i = 0; i < analysis->n_findings; i++) {
        if (rule == NULL || strcmp(analysis->findings[i].rule, rule) == 0)
            clg_time_add(&saving, analysis->findings[i].saving_ns);
    }
    return saving;
}

ClgTime clg_summary_cost(const ClgSummary *summary, const char *rule)
{
    const ClgFinding *leads = clg_analysis_leads(summary->analysis);
    ClgTime cost = 0;
    for (uint32_t i = 0; i < summary->analysis->n_leads; i++) {
        if (strcmp(leads[i].rule, rule) == 0)
            clg_time_add(&cost, leads[i].cost_ns);
    }
    return cost;
}
