/* The report on processes, devices, queues and threads. Numbers are their ids in the database. */
#include "cli/output/ranking.h"
#include "cli/output/table.h"
#include "cli/report/sections.h"
#include "libtrace/model/phrase.h"

enum { CAUSES_LISTED = 2, PAIRS_LISTED = 3, NEGLIGIBLE_PART = 100 };

/* NULL, which hides the column, where there is only one. */
static const char *process_cell(const ClgSummary *summary, ClgIndex process)
{
    return summary->imbalance.n_callers > 1 ? clg_phrase_process(summary->model, process) : NULL;
}

static const char *time_and_share(uint32_t n_estimated, ClgTime part, ClgTime whole)
{
    return clg_phrase("%s %4s", clg_phrase_marked_time(n_estimated, part),
                      clg_phrase_share(part, whole));
}

static void print_imbalance(const ClgTerminal *terminal, const ClgSummary *summary)
{
    const ClgModel *model = summary->model;
    const uint32_t *estimated = summary->estimates.by_process;
    ClgSpread lifetime = summary->imbalance.wall;
    ClgSpread work = summary->imbalance.device_work;
    const ClgSpread *spread = work.most_ns > 0 ? &work : &lifetime;
    const char *text = clg_phrase(
        "%s %s %s, %s above the mean of %s; %s least, %s.", clg_phrase_process(model, spread->most),
        spread == &work ? "has most device work," : "runs longest,",
        clg_phrase_marked_time(spread == &work ? estimated[spread->most] : 0, spread->most_ns),
        clg_phrase_share(spread->most_ns - spread->mean_ns, spread->mean_ns),
        clg_phrase_counted(summary->imbalance.n_callers,
                           model->processes[spread->most].rank != CLG_NO_VALUE ? "rank"
                                                                               : "process"),
        clg_phrase_process(model, spread->least),
        clg_phrase_marked_time(spread == &work ? estimated[spread->least] : 0, spread->least_ns));
    clg_terminal_paragraph(terminal, CLG_STYLE_PLAIN, "Imbalance: ", text, 0);
}

void clg_section_processes(const ClgTerminal *terminal, const ClgSummary *summary, uint32_t amount)
{
    const ClgModel *model = summary->model;
    if (summary->imbalance.n_callers < 2)
        return;
    print_imbalance(terminal, summary);
    g_auto(ClgRanking) ranking = {0};
    for (ClgIndex i = 0; i < model->n_processes; i++) {
        if (summary->processes[i].n_calls > 0)
            clg_ranking_offer(&ranking, i, summary->processes[i].device_work_ns);
    }
    if (amount < 2 || !clg_ranking_keep(&ranking, amount))
        return;
    g_autoptr(ClgTextTable) table = clg_text_table_new();
    clg_text_table_add_column(table, CLG_COLUMN_NAME, clg_ranking_title(&ranking, "Processes"));
    clg_text_table_add_column(table, CLG_COLUMN_NAME, "host");
    CLG_TEXT_TABLE_ADD_NUMBERS(table, "wall", "kernels", "transfers", "latency", "host work",
                               "exit");
    for (uint32_t i = 0; i < ranking.n_rows; i++) {
        ClgIndex index = ranking.rows[i].index;
        const ClgProcess *process = &model->processes[index];
        const ClgTime *parts = summary->analysis->process_part_ns[index];
        uint32_t n_estimated = summary->estimates.by_process[index];
        bool failed = process->exit_status != 0 && process->exit_status != CLG_NO_VALUE;
        CLG_TEXT_TABLE_ADD(table, clg_phrase_process(model, index), process->host,
                           clg_phrase_time(summary->processes[index].wall_ns),
                           clg_phrase_marked_time(n_estimated, parts[CLG_PART_KERNELS]),
                           clg_phrase_marked_time(n_estimated, parts[CLG_PART_TRANSFERS]),
                           clg_phrase_marked_time(n_estimated, parts[CLG_PART_LATENCY]),
                           clg_phrase_marked_time(n_estimated, parts[CLG_PART_HOST_WORK]),
                           failed ? clg_phrase("%d", process->exit_status) : NULL);
    }
    clg_text_table_print(table, terminal, 2);
}

static void print_overlaps(const ClgTerminal *terminal, const ClgSummary *summary, uint32_t amount)
{
    const ClgAnalysis *analysis = summary->analysis;
    const uint32_t *estimated = summary->estimates.by_queue;
    if (analysis->n_overlaps == 0)
        return;
    g_auto(ClgRanking) ranking = {0};
    for (ClgIndex i = 0; i < analysis->n_overlaps; i++) {
        if (analysis->overlaps[i].overlapped_ns > 0)
            clg_ranking_offer(&ranking, i, analysis->overlaps[i].overlapped_ns);
    }
    g_autoptr(GString) text = g_string_new("no two queues ever ran commands at the same time");
    if (clg_ranking_keep(&ranking, amount == CLG_EVERYTHING ? amount : PAIRS_LISTED))
        g_string_assign(text, "queues ");
    for (uint32_t i = 0; i < ranking.n_rows; i++) {
        const ClgQueueOverlap *pair = &analysis->overlaps[ranking.rows[i].index];
        g_string_append_printf(
            text, "%s%u and %u %sfor %s", i > 0 ? "; " : "", pair->first_queue + 1,
            pair->second_queue + 1, i == 0 ? "ran together " : "",
            clg_phrase_marked_time(estimated[pair->first_queue] + estimated[pair->second_queue],
                                   pair->overlapped_ns));
    }
    if (ranking.n_rows > 0 && ranking.n_rows < analysis->n_overlaps)
        g_string_append_printf(text, "; %s of %s pairs did", clg_phrase_count(ranking.n_offered),
                               clg_phrase_count(analysis->n_overlaps));
    g_string_append_c(text, '.');
    clg_terminal_paragraph(terminal, CLG_STYLE_PLAIN, "Overlap: ", text->str, 0);
}

/* Keeps those that idled longest, in the order of their ids. */
static bool pick_activities(ClgRanking *ranking, const ClgActivity *activities, uint32_t count,
                            uint32_t most)
{
    for (ClgIndex i = 0; i < count; i++) {
        if (clg_activity_span(&activities[i]) > 0)
            clg_ranking_offer(ranking, i, clg_activity_idle(&activities[i]));
    }
    bool any = clg_ranking_keep(ranking, most);
    clg_ranking_sort_by_index(ranking);
    return any;
}

static void add_activity_cells(ClgTextTable *table, const ClgActivity *activity,
                               uint32_t n_estimated)
{
    CLG_TEXT_TABLE_ADD(
        table, clg_phrase_count(activity->n_commands),
        clg_phrase_marked_time(n_estimated, activity->busy_ns),
        time_and_share(n_estimated, clg_activity_idle(activity), clg_activity_span(activity)));
}

void clg_section_devices(const ClgTerminal *terminal, const ClgSummary *summary, uint32_t amount)
{
    const ClgModel *model = summary->model;
    g_auto(ClgRanking) ranking = {0};
    if (!pick_activities(&ranking, summary->analysis->devices, model->n_devices, amount))
        return;
    g_autoptr(ClgTextTable) table = clg_text_table_new();
    clg_text_table_add_column(table, CLG_COLUMN_NAME, clg_ranking_title(&ranking, "Devices"));
    clg_text_table_add_column(table, CLG_COLUMN_NAME, "process");
    CLG_TEXT_TABLE_ADD_EXTRAS(table, "commands");
    CLG_TEXT_TABLE_ADD_NUMBERS(table, "busy", "idle", "most at once", "2+ at once");
    for (uint32_t i = 0; i < ranking.n_rows; i++) {
        ClgIndex index = ranking.rows[i].index;
        const ClgActivity *activity = &summary->analysis->devices[index];
        uint32_t n_estimated = summary->estimates.by_device[index];
        CLG_TEXT_TABLE_ADD(table, clg_phrase("%u %s", index + 1, model->devices[index].name),
                           process_cell(summary, model->devices[index].process));
        add_activity_cells(table, activity, n_estimated);
        CLG_TEXT_TABLE_ADD(table, clg_phrase_count(activity->most_at_once),
                           clg_phrase_marked_time(n_estimated, activity->overlapped_ns));
    }
    clg_text_table_print(table, terminal, 2);
    print_overlaps(terminal, summary, amount);
}

/* The gaps of the host's own making are listed by their details, which follow the causes here. */
static const char *list_causes(const ClgActivity *activity, uint32_t n_estimated, bool all)
{
    ClgTime least = all ? 0 : clg_activity_idle(activity) / NEGLIGIBLE_PART;
    g_auto(ClgRanking) ranking = {0};
    for (ClgCause cause = 0; cause < CLG_N_CAUSES; cause++) {
        ClgTime time = activity->idle_ns[cause];
        if (cause == CLG_CAUSE_HOST_COMPUTING)
            time = activity->host_ns[CLG_DOING_RUNNING] + activity->host_ns[CLG_DOING_UNKNOWN] +
                   activity->host_ns[CLG_DOING_CALLING];
        if (time > least)
            clg_ranking_offer(&ranking, cause, time);
    }
    for (ClgDoing doing = CLG_DOING_RUNNABLE; doing <= CLG_DOING_BUILDING; doing++) {
        if (doing != CLG_DOING_UNKNOWN && activity->host_ns[doing] > least)
            clg_ranking_offer(&ranking, CLG_N_CAUSES + doing, activity->host_ns[doing]);
    }
    clg_ranking_keep(&ranking, all ? CLG_EVERYTHING : CAUSES_LISTED);
    GString *text = g_string_new(NULL);
    for (uint32_t i = 0; i < ranking.n_rows; i++) {
        ClgIndex index = ranking.rows[i].index;
        g_string_append_printf(text, "%s%s %s", i > 0 ? ", " : "",
                               index < CLG_N_CAUSES
                                   ? clg_cause_name(index)
                                   : clg_phrase("host-%s", clg_doing_name(index - CLG_N_CAUSES)),
                               clg_phrase_marked_time(n_estimated, ranking.rows[i].weight));
    }
    return clg_phrase_take(g_string_free(text, FALSE));
}

void clg_section_queues(const ClgTerminal *terminal, const ClgSummary *summary, uint32_t amount)
{
    const ClgModel *model = summary->model;
    g_auto(ClgRanking) ranking = {0};
    if (!pick_activities(&ranking, summary->analysis->queues, model->n_queues, amount))
        return;
    g_autoptr(ClgTextTable) table = clg_text_table_new();
    clg_text_table_add_column(table, CLG_COLUMN_TEXT, clg_ranking_title(&ranking, "Queues"));
    clg_text_table_add_column(table, CLG_COLUMN_NAME, "process");
    CLG_TEXT_TABLE_ADD_NUMBERS(table, "device");
    CLG_TEXT_TABLE_ADD_EXTRAS(table, "commands");
    CLG_TEXT_TABLE_ADD_NUMBERS(table, "busy", "idle");
    clg_text_table_add_column(table, CLG_COLUMN_NAME, "why idle");
    bool several_devices = summary->imbalance.n_callers < 2 && summary->idleness.n_devices > 1;
    for (uint32_t i = 0; i < ranking.n_rows; i++) {
        ClgIndex index = ranking.rows[i].index;
        const ClgQueue *queue = &model->queues[index];
        const ClgActivity *activity = &summary->analysis->queues[index];
        uint32_t n_estimated = summary->estimates.by_queue[index];
        bool all = amount == CLG_EVERYTHING;
        CLG_TEXT_TABLE_ADD(
            table,
            clg_phrase("%u %s", index + 1, queue->out_of_order ? "out of order" : "in order"),
            process_cell(summary, queue->process),
            several_devices || all ? clg_phrase("%u", queue->device + 1) : NULL);
        add_activity_cells(table, activity, n_estimated);
        CLG_TEXT_TABLE_ADD(table, list_causes(activity, n_estimated, all));
    }
    clg_text_table_print(table, terminal, 2);
}

void clg_section_threads(const ClgTerminal *terminal, const ClgSummary *summary, uint32_t amount)
{
    const ClgModel *model = summary->model;
    g_auto(ClgRanking) ranking = {0};
    for (ClgIndex i = 0; i < model->n_threads; i++) {
        ClgTime cpu = summary->analysis->threads[i].cpu_ns;
        ClgTime negligible =
            summary->calls_by_thread[i] > 0 ? 0 : summary->analysis->wall_ns / NEGLIGIBLE_PART;
        if (amount == CLG_EVERYTHING || (cpu > negligible && !model->threads[i].of_runtime))
            clg_ranking_offer(&ranking, i, cpu);
    }
    if (!clg_ranking_keep(&ranking, amount))
        return;
    bool timed = summary->callers.beside_device_ns != CLG_NO_TIME;
    g_autoptr(ClgTextTable) table = clg_text_table_new();
    clg_text_table_add_column(table, CLG_COLUMN_NAME, clg_ranking_title(&ranking, "Host threads"));
    clg_text_table_add_column(table, CLG_COLUMN_NAME, "process");
    CLG_TEXT_TABLE_ADD_NUMBERS(table, "OpenCL calls", "CPU time", "beside device work");
    for (uint32_t i = 0; i < ranking.n_rows; i++) {
        ClgIndex index = ranking.rows[i].index;
        const ClgThread *thread = &model->threads[index];
        const ClgThreadUse *use = &summary->analysis->threads[index];
        CLG_TEXT_TABLE_ADD(table,
                           clg_phrase("%s%s", clg_phrase_thread(thread),
                                      thread->of_runtime ? ", the driver's" : ""),
                           process_cell(summary, thread->process),
                           clg_phrase_count(summary->calls_by_thread[index]),
                           clg_phrase_time(use->cpu_ns),
                           timed ? time_and_share(summary->estimates.by_process[thread->process],
                                                  use->beside_device_ns, use->cpu_ns)
                                 : NULL);
    }
    clg_text_table_print(table, terminal, 2);
}
