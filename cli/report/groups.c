/* The report on the kernels, transfers and call sites that took longest, and on minor faults. */
#include "cli/output/ranking.h"
#include "cli/output/table.h"
#include "cli/report/sections.h"
#include "libtrace/model/describe.h"
#include "libtrace/model/phrase.h"

enum {
    LEAST_AMOUNT_WITH_SIZES = 4,
    NEGLIGIBLE_PART = 50,
    WIDEST_OPTIONS = 60,
    COSTLY_PART = 10, /* of the working time, for calls that do not block */
};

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

static const char *blocked_cell(const ClgSummary *summary, const ClgGroup *group, ClgTime time)
{
    return clg_phrase_marked(time != 0 ? summary->estimates.count : 0, time_cell(group, time));
}

static void add_duration_cells(ClgTextTable *table, const ClgGroup *group, bool all)
{
    CLG_TEXT_TABLE_ADD(table, clg_phrase_count(group->count),
                       clg_phrase_marked(group->n_estimated, time_cell(group, group->total_ns)),
                       time_cell(group, group->median_ns),
                       all ? time_cell(group, group->p95_ns) : NULL);
}

static const char *bytes_cell(int32_t bytes)
{
    return bytes > 0 ? clg_phrase_bytes((uint64_t)bytes) : NULL;
}

static void add_kernel_row(ClgTextTable *table, const ClgModel *model, const ClgGroup *group,
                           const char *name, const char *work_size, const char *local_memory,
                           bool all)
{
    const ClgShape *shape = &model->shapes[group->example];
    const char *options = *name != '\0' ? clg_shape_options(model, shape) : NULL;
    CLG_TEXT_TABLE_ADD(table, name, work_size, local_memory);
    add_duration_cells(table, group, all);
    if (!all) {
        CLG_TEXT_TABLE_ADD(table, NULL, NULL, bytes_cell(shape->private_bytes),
                           bytes_cell(shape->spill_bytes), NULL);
        return;
    }
    CLG_TEXT_TABLE_ADD(
        table, time_cell(group, group->submit_delay_ns), bytes_cell(shape->own_local_bytes),
        bytes_cell(shape->private_bytes), bytes_cell(shape->spill_bytes),
        options != NULL && *options != '\0' ? clg_phrase_take(clg_text_fit(options, WIDEST_OPTIONS))
                                            : NULL);
}

/* A row for the name; if it has several sizes, rows for `most` of those under it. */
static void add_kernel(ClgTextTable *table, const ClgSummary *summary, ClgIndex named,
                       ClgRanking *sizes, uint32_t most, bool all)
{
    const ClgGroup *whole = &clg_summary_kernel_names(summary)->groups[named];
    const char *name = clg_phrase_take(clg_describe_shape(&summary->model->shapes[whole->example]));
    bool has_several = sizes->n_offered > 1;
    clg_ranking_keep(sizes, has_several ? most : 1);
    if (has_several)
        add_kernel_row(table, summary->model, whole, name,
                       clg_phrase_counted(sizes->n_offered, "size"), NULL, all);
    for (uint32_t i = 0; i < sizes->n_rows; i++) {
        const ClgGroup *group = &clg_summary_kernels(summary)->groups[sizes->rows[i].index];
        const ClgShape *shape = &summary->model->shapes[group->example];
        add_kernel_row(table, summary->model, group, has_several ? "" : name,
                       clg_phrase_work_size(shape), clg_phrase_local_memory(shape), all);
    }
}

void clg_section_kernels(const ClgTerminal *terminal, const ClgSummary *summary, uint32_t amount)
{
    const ClgStatistics *names = clg_summary_kernel_names(summary);
    const ClgStatistics *launches = clg_summary_kernels(summary);
    g_auto(ClgRanking) ranking = {0};
    offer_launched(&ranking, names);
    uint32_t n_notable = 0;
    for (ClgIndex i = 0; i < names->n_groups; i++)
        n_notable += names->groups[i].total_ns >
                     clg_working_time(summary->analysis->part_ns) / NEGLIGIBLE_PART;
    g_autoptr(ClgTextTable) table = begin_table(
        &ranking, "Kernels", amount == CLG_EVERYTHING ? amount : CLAMP(n_notable, 1, amount));
    if (table == NULL)
        return;
    clg_text_table_add_column(table, CLG_COLUMN_NAME, "work size");
    clg_text_table_add_column(table, CLG_COLUMN_NAME, "local memory");
    CLG_TEXT_TABLE_ADD_NUMBERS(table, "count", "total");
    CLG_TEXT_TABLE_ADD_EXTRAS(table, "median", "p95");
    CLG_TEXT_TABLE_ADD_NUMBERS(table, "submit delay");
    CLG_TEXT_TABLE_ADD_EXTRAS(table, "own local", "private", "spills", "options");
    g_autofree ClgRanking *sizes = g_new0(ClgRanking, names->n_groups);
    for (ClgIndex i = 0; i < launches->n_groups; i++) {
        const ClgGroup *group = &launches->groups[i];
        if (group->count > 0)
            clg_ranking_offer(&sizes[names->group_of[group->example]], i, group->total_ns);
    }
    for (uint32_t i = 0; i < ranking.n_rows; i++) {
        ClgIndex named = ranking.rows[i].index;
        bool all = amount == CLG_EVERYTHING;
        bool lists_sizes = all || (i == 0 && amount >= LEAST_AMOUNT_WITH_SIZES &&
                                   sizes[named].n_offered <= amount);
        add_kernel(table, summary, named, &sizes[named], lists_sizes ? amount : 0, all);
    }
    for (ClgIndex i = 0; i < names->n_groups; i++)
        clg_ranking_clear(&sizes[i]);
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
        add_duration_cells(table, group, amount == CLG_EVERYTHING);
        CLG_TEXT_TABLE_ADD(
            table, group->bytes > 0 ? clg_phrase_bytes(group->bytes) : NULL,
            clg_phrase_marked(group->n_estimated,
                              clg_phrase_take(clg_describe_bandwidth(group->bytes_per_s))));
    }
    clg_text_table_print(table, terminal, 2);
}

/* What every program does once shows as start-up and compilation already. */
static bool is_costly(const ClgSummary *summary, const ClgGroup *group)
{
    ClgCallKind kind = summary->model->sites[group->example].kind;
    bool sets_up = kind == CLG_CALL_OTHER || kind == CLG_CALL_BUILD ||
                   kind == CLG_CALL_CREATE_CONTEXT || kind == CLG_CALL_RELEASE_CONTEXT;
    if (sets_up && group->count <= 2 * summary->imbalance.n_callers)
        return false;
    ClgTime each_ns = group->total_ns / MAX(summary->imbalance.n_callers, 1);
    return each_ns > MAX(clg_working_time(summary->analysis->part_ns),
                         summary->analysis->wall_ns / COSTLY_PART) /
                         COSTLY_PART;
}

static void print_call_sites(const ClgTerminal *terminal, const ClgSummary *summary, bool blocking,
                             uint32_t amount)
{
    const ClgModel *model = summary->model;
    g_auto(ClgRanking) ranking = {0};
    for (ClgIndex i = 0; i < clg_summary_sites(summary)->n_groups; i++) {
        const ClgGroup *group = &clg_summary_sites(summary)->groups[i];
        if (group->count > 0 && model->sites[group->example].blocking == blocking &&
            (blocking || amount == CLG_EVERYTHING || is_costly(summary, group)))
            clg_ranking_offer(&ranking, i, group->total_ns);
    }
    const char *others = amount == CLG_EVERYTHING ? "Other calls" : "Other costly calls";
    g_autoptr(ClgTextTable) table =
        begin_table(&ranking, blocking ? "Blocking calls" : others, amount);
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
                           group->n_timed > 0 ? clg_phrase_time(group->total_ns) : "no return",
                           blocked_cell(summary, group, group->blocked.earlier_work_ns),
                           blocked_cell(summary, group, group->blocked.own_transfer_ns),
                           blocked_cell(summary, group, group->blocked.wake_up_ns));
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
