/* The report on the kernels, transfers and call sites that took longest. */
#include "cli/phrase.h"
#include "cli/ranking.h"
#include "cli/report-sections.h"
#include "cli/table.h"
#include "libtrace/model/describe.h"

/* Returns a table that has its first column, or NULL if there are no rows. */
static ClgTable *begin_table(ClgRanking *ranking, const char *title, uint32_t amount)
{
    if (!clg_ranking_keep(ranking, amount))
        return NULL;
    ClgTable *table = clg_table_new();
    clg_table_add_column(table, CLG_COLUMN_NAME, clg_ranking_title(ranking, title));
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
    return group->n_timed > 0 ? clg_phrase_time(time) : NULL;
}

static void add_duration_cells(ClgTable *table, const ClgGroup *group)
{
    CLG_TABLE_ADD(table, clg_phrase_count(group->count), time_cell(group, group->total_ns),
                  time_cell(group, group->median_ns), time_cell(group, group->p95_ns));
}

void clg_section_kernels(const ClgTerminal *terminal, const ClgStudy *study, uint32_t amount)
{
    g_auto(ClgRanking) ranking = {0};
    offer_launched(&ranking, study->kernels);
    g_autoptr(ClgTable) table = begin_table(&ranking, "Kernels", amount);
    if (table == NULL)
        return;
    clg_table_add_column(table, CLG_COLUMN_NAME, "work size");
    clg_table_add_column(table, CLG_COLUMN_NAME, "local memory");
    CLG_TABLE_ADD_NUMBERS(table, "count", "total");
    CLG_TABLE_ADD_EXTRAS(table, "median", "p95");
    CLG_TABLE_ADD_NUMBERS(table, "submit delay");
    for (uint32_t i = 0; i < ranking.n_rows; i++) {
        const ClgGroup *group = &study->kernels->groups[ranking.rows[i].index];
        const ClgShape *shape = &study->model->shapes[group->example];
        CLG_TABLE_ADD(table, clg_phrase_take(clg_describe_shape(shape)),
                      clg_phrase_work_size(shape), clg_phrase_local_memory(shape));
        add_duration_cells(table, group);
        CLG_TABLE_ADD(table, time_cell(group, (ClgTime)group->submit_delay_ns));
    }
    clg_table_print(table, terminal, 2);
}

/* Mapping may move nothing, so its size over its time is no bandwidth. */
static const char *bandwidth_cell(const ClgGroup *group, ClgCommandKind kind)
{
    if (group->timed_bytes == 0 || group->total_ns == 0 || kind > CLG_COMMAND_FILL)
        return NULL;
    double per_second = (double)group->timed_bytes * 1e9 / (double)group->total_ns;
    return clg_phrase("%s/s", clg_phrase_take(clg_describe_bytes((uint64_t)MIN(per_second, 1e18))));
}

void clg_section_transfers(const ClgTerminal *terminal, const ClgStudy *study, uint32_t amount)
{
    g_auto(ClgRanking) ranking = {0};
    offer_launched(&ranking, study->transfers);
    g_autoptr(ClgTable) table = begin_table(&ranking, "Transfers", amount);
    if (table == NULL)
        return;
    CLG_TABLE_ADD_NUMBERS(table, "count", "total");
    CLG_TABLE_ADD_EXTRAS(table, "median", "p95");
    CLG_TABLE_ADD_NUMBERS(table, "bytes", "bandwidth");
    for (uint32_t i = 0; i < ranking.n_rows; i++) {
        const ClgGroup *group = &study->transfers->groups[ranking.rows[i].index];
        const ClgShape *shape = &study->model->shapes[group->example];
        CLG_TABLE_ADD(table, clg_phrase_take(clg_describe_shape(shape)));
        add_duration_cells(table, group);
        CLG_TABLE_ADD(table,
                      group->bytes > 0 ? clg_phrase_take(clg_describe_bytes(group->bytes)) : NULL,
                      bandwidth_cell(group, shape->kind));
    }
    clg_table_print(table, terminal, 2);
}

static void print_call_sites(const ClgTerminal *terminal, const ClgStudy *study, bool blocking,
                             uint32_t amount)
{
    const ClgModel *model = study->model;
    g_auto(ClgRanking) ranking = {0};
    for (ClgIndex i = 0; i < study->sites->n_groups; i++) {
        const ClgGroup *group = &study->sites->groups[i];
        if (group->count > 0 && model->sites[group->example].blocking == blocking)
            clg_ranking_offer(&ranking, i, group->total_ns);
    }
    g_autoptr(ClgTable) table =
        begin_table(&ranking, blocking ? "Blocking calls" : "Other calls", amount);
    if (table == NULL)
        return;
    clg_table_add_column(table, CLG_COLUMN_PLACE, "at");
    CLG_TABLE_ADD_NUMBERS(table, "count", "total");
    CLG_TABLE_ADD_EXTRAS(table, "earlier work", "own transfer", "wake-up");
    bool splits = blocking && !study->analysis->trust.from_host_calls;
    for (uint32_t i = 0; i < ranking.n_rows; i++) {
        const ClgGroup *group = &study->sites->groups[ranking.rows[i].index];
        const ClgBlockedSplit *split = &study->blocked[ranking.rows[i].index];
        const ClgSite *site = &model->sites[group->example];
        CLG_TABLE_ADD(table, site->function,
                      clg_phrase_place(clg_stack_own_frame(model, site->stack)),
                      clg_phrase_count(group->count),
                      group->n_timed > 0 ? clg_phrase_time(group->total_ns) : "stuck",
                      splits ? time_cell(group, split->earlier_work_ns) : NULL,
                      splits ? time_cell(group, split->own_transfer_ns) : NULL,
                      splits ? time_cell(group, split->wake_up_ns) : NULL);
    }
    clg_table_print(table, terminal, 2);
}

void clg_section_blocking_calls(const ClgTerminal *terminal, const ClgStudy *study, uint32_t amount)
{
    print_call_sites(terminal, study, true, amount);
}

void clg_section_other_calls(const ClgTerminal *terminal, const ClgStudy *study, uint32_t amount)
{
    print_call_sites(terminal, study, false, amount);
}
