/* The report on the kernels, transfers and call sites that took longest, and on minor faults. */
#include "cli/output/ranking.h"
#include "cli/output/table.h"
#include "cli/report/sections.h"
#include "libtrace/model/describe.h"
#include "libtrace/model/phrase.h"

/* Returns a table that has its first column, or NULL if there are no rows. */
static ClgTextTable *begin_table(ClgRanking *ranking, const char *title, uint32_t amount)
{
    if (!clg_ranking_keep(ranking, amount))
        return NULL;
    ClgTextTable *table = clg_text_table_new();
    clg_text_table_add_column(table, CLG_COLUMN_NAME, clg_ranking_title(ranking, title));
    return table;
}

static void offer_launched(ClgRanking *ranking, const ClgStatistics *statistics)
{
    for (ClgIndex i = 0; i < statistics->n_groups; i++) {
        if (statistics->groups[i].count > 0)
            clg_ranking_offer(ranking, i, statistics->groups[i].total_ns);
    }
}

static const char *time_cell(const ClgGroup *group, ClgTime time)
{
    return group->n_timed > 0 && time != CLG_NO_TIME ? clg_phrase_time(time) : NULL;
}

static void add_duration_cells(ClgTextTable *table, const ClgGroup *group)
{
    CLG_TEXT_TABLE_ADD(table, clg_phrase_count(group->count), time_cell(group, group->total_ns),
                       time_cell(group, group->median_ns), time_cell(group, group->p95_ns));
}

void clg_section_kernels(const ClgTerminal *terminal, const ClgSummary *summary, uint32_t amount)
{
    g_auto(ClgRanking) ranking = {0};
    offer_launched(&ranking, clg_summary_kernels(summary));
    g_autoptr(ClgTextTable) table = begin_table(&ranking, "Kernels", amount);
    if (table == NULL)
        return;
    clg_text_table_add_column(table, CLG_COLUMN_NAME, "work size");
    clg_text_table_add_column(table, CLG_COLUMN_NAME, "local memory");
    CLG_TEXT_TABLE_ADD_NUMBERS(table, "count", "total");
    CLG_TEXT_TABLE_ADD_EXTRAS(table, "median", "p95");
    CLG_TEXT_TABLE_ADD_NUMBERS(table, "submit delay");
    for (uint32_t i = 0; i < ranking.n_rows; i++) {
        const ClgGroup *group = &clg_summary_kernels(summary)->groups[ranking.rows[i].index];
        const ClgShape *shape = &summary->model->shapes[group->example];
        CLG_TEXT_TABLE_ADD(table, clg_phrase_take(clg_describe_shape(shape)),
                           clg_phrase_work_size(shape), clg_phrase_local_memory(shape));
        add_duration_cells(table, group);
        CLG_TEXT_TABLE_ADD(table, time_cell(group, (ClgTime)group->submit_delay_ns));
    }
    clg_text_table_print(table, terminal, 2);
}

void clg_section_transfers(const ClgTerminal *terminal, const ClgSummary *summary, uint32_t amount)
{
    g_auto(ClgRanking) ranking = {0};
    offer_launched(&ranking, clg_summary_transfers(summary));
    g_autoptr(ClgTextTable) table = begin_table(&ranking, "Transfers", amount);
    if (table == NULL)
        return;
    CLG_TEXT_TABLE_ADD_NUMBERS(table, "count", "total");
    CLG_TEXT_TABLE_ADD_EXTRAS(table, "median", "p95");
    CLG_TEXT_TABLE_ADD_NUMBERS(table, "bytes", "bandwidth");
    for (uint32_t i = 0; i < ranking.n_rows; i++) {
        const ClgGroup *group = &clg_summary_transfers(summary)->groups[ranking.rows[i].index];
        const ClgShape *shape = &summary->model->shapes[group->example];
        CLG_TEXT_TABLE_ADD(table, clg_phrase_take(clg_describe_shape(shape)));
        add_duration_cells(table, group);
        CLG_TEXT_TABLE_ADD(
            table, group->bytes > 0 ? clg_phrase_take(clg_describe_bytes(group->bytes)) : NULL,
            clg_phrase_take(clg_describe_bandwidth(group->bytes_per_s)));
    }
    clg_text_table_print(table, terminal, 2);
}

static void print_call_sites(const ClgTerminal *terminal, const ClgSummary *summary, bool blocking,
                             uint32_t amount)
{
    const ClgModel *model = summary->model;
    g_auto(ClgRanking) ranking = {0};
    for (ClgIndex i = 0; i < clg_summary_sites(summary)->n_groups; i++) {
        const ClgGroup *group = &clg_summary_sites(summary)->groups[i];
        if (group->count > 0 && model->sites[group->example].blocking == blocking)
            clg_ranking_offer(&ranking, i, group->total_ns);
    }
    g_autoptr(ClgTextTable) table =
        begin_table(&ranking, blocking ? "Blocking calls" : "Other calls", amount);
    if (table == NULL)
        return;
    clg_text_table_add_column(table, CLG_COLUMN_PLACE, "at");
    CLG_TEXT_TABLE_ADD_NUMBERS(table, "count", "total");
    CLG_TEXT_TABLE_ADD_EXTRAS(table, "earlier work", "own transfer", "wake-up");

    for (uint32_t i = 0; i < ranking.n_rows; i++) {
        const ClgGroup *group = &clg_summary_sites(summary)->groups[ranking.rows[i].index];

        const ClgSite *site = &model->sites[group->example];
        CLG_TEXT_TABLE_ADD(table, site->function,
                           clg_phrase_place(clg_stack_own_frame(model, site->stack)),
                           clg_phrase_count(group->count),
                           group->n_timed > 0 ? clg_phrase_time(group->total_ns) : "stuck",
                           time_cell(group, group->blocked.earlier_work_ns),
                           time_cell(group, group->blocked.own_transfer_ns),
                           time_cell(group, group->blocked.wake_up_ns));
    }
    clg_text_table_print(table, terminal, 2);
}

void clg_section_blocking_calls(const ClgTerminal *terminal, const ClgSummary *summary,
                                uint32_t amount)
{
    print_call_sites(terminal, summary, true, amount);
}

void clg_section_other_calls(const ClgTerminal *terminal, const ClgSummary *summary,
                             uint32_t amount)
{
    print_call_sites(terminal, summary, false, amount);
}

void clg_section_minor_faults(const ClgTerminal *terminal, const ClgSummary *summary,
                              uint32_t amount)
{
    const ClgAnalysis *analysis = summary->analysis;
    if (analysis->n_minor_faults == 0)
        return;
    g_autoptr(ClgTextTable) table = clg_text_table_new();
    clg_text_table_add_column(table, CLG_COLUMN_NAME, "Under the threshold");
    clg_text_table_add_column(table, CLG_COLUMN_PLACE, "at");
    CLG_TEXT_TABLE_ADD_NUMBERS(table, "count", "costs at most");
    for (uint32_t i = 0; i < MIN(analysis->n_minor_faults, amount); i++) {
        const ClgMinorFault *fault = &analysis->minor_faults[i];
        ClgIndex stack = clg_call_site(summary->model, fault->call)->stack;
        CLG_TEXT_TABLE_ADD(table, fault->rule,
                           clg_phrase_place(clg_stack_own_frame(summary->model, stack)),
                           clg_phrase_count(fault->count), clg_phrase_time(fault->most_ns));
    }
    clg_text_table_print(table, terminal, 2);
}
