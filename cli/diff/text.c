/* What changed between two traces, in words and tables. */
#include "cli/diff/print.h"
#include "cli/output/table.h"
#include "libtrace/compare/remarks.h"
#include "libtrace/model/describe.h"
#include "libtrace/model/phrase.h"

enum { ROWS_SHOWN = 5 };

static const char *known_time(uint32_t n_estimated, ClgTime time)
{
    return time == CLG_NO_TIME ? "-" : clg_phrase_marked_time(n_estimated, time);
}

static const char *signed_time(uint32_t n_estimated, ClgTime change)
{
    if (change > 0)
        return clg_phrase_marked(n_estimated, clg_phrase("+%s", clg_phrase_time(change)));
    return known_time(n_estimated, change);
}

static void add_time_row(const ClgTerminal *terminal, ClgTextTable *table, const char *words,
                         const ClgTime times[2], const uint32_t n_estimated[2])
{
    ClgTime before = times[CLG_BEFORE];
    ClgTime after = times[CLG_AFTER];
    if (terminal->shows_all || before > 0 || after > 0)
        CLG_TEXT_TABLE_ADD(table, words, known_time(n_estimated[CLG_BEFORE], before),
                           known_time(n_estimated[CLG_AFTER], after),
                           signed_time(n_estimated[CLG_BEFORE] + n_estimated[CLG_AFTER],
                                       clg_time_change(before, after)));
}

static ClgTextTable *begin_time_table(const char *title)
{
    ClgTextTable *table = clg_text_table_new();
    clg_text_table_add_column(table, CLG_COLUMN_TEXT, title);
    CLG_TEXT_TABLE_ADD_NUMBERS(table, "before", "after", "change");
    return table;
}

static void print_times(const ClgTerminal *terminal, const ClgComparison *comparison)
{
    const ClgSummary *before = comparison->summaries[CLG_BEFORE];
    const ClgSummary *after = comparison->summaries[CLG_AFTER];
    g_autoptr(ClgTextTable) split = begin_time_table("Split of wall time");
    for (ClgPart part = 0; part < CLG_N_PARTS; part++) {
        const ClgTime times[] = {before->analysis->part_ns[part], after->analysis->part_ns[part]};
        const uint32_t n_estimated[] = {clg_summary_estimates_in_part(before, part),
                                        clg_summary_estimates_in_part(after, part)};
        if (part < CLG_PART_STOPPED || times[CLG_BEFORE] > 0 || times[CLG_AFTER] > 0)
            add_time_row(terminal, split, clg_part_words(part), times, n_estimated);
    }
    g_autoptr(ClgTextTable) overlap = begin_time_table("Overlap");
    for (uint32_t i = 0; i < comparison->n_measures; i++) {
        const ClgMeasurePair *measure = &comparison->measures[i];
        const uint32_t n_estimated[] = {measure->needs_times ? before->estimates.count : 0,
                                        measure->needs_times ? after->estimates.count : 0};
        add_time_row(terminal, overlap, measure->words, measure->values, n_estimated);
    }
    putchar('\n');
    clg_text_table_print(split, terminal, 2);
    putchar('\n');
    clg_text_table_print(overlap, terminal, 2);
}

typedef struct {
    const char *name;
    const char *detail; /* its place or its launch; may be NULL */
    const char *count;
    const char *median;
    uint32_t n_estimated;
} GroupCells;

static GroupCells cells_of(const ClgModel *model, ClgGrouping grouping, const ClgGroup *group)
{
    GroupCells cells = {0};
    if (group == NULL)
        return cells;
    cells.count = clg_phrase_count(group->count);
    cells.n_estimated = group->n_estimated;
    cells.median = known_time(0, group->n_timed > 0 ? group->median_ns : CLG_NO_TIME);
    if (grouping == CLG_GROUP_CALL_SITES) {
        const ClgSite *site = &model->sites[group->example];
        cells.name = site->function;
        cells.detail = clg_phrase_place(clg_stack_own_frame(model, site->stack));
        return cells;
    }
    const ClgShape *shape = &model->shapes[group->example];
    cells.name = clg_phrase_take(clg_describe_shape(shape));
    if (grouping == CLG_GROUP_KERNELS) {
        const char *local = clg_phrase_local_memory(shape);
        cells.detail = clg_phrase_work_size(shape);
        if (cells.detail != NULL && local != NULL)
            cells.detail = clg_phrase("%s, %s", cells.detail, local);
    }
    return cells;
}

static void print_groups(const ClgTerminal *terminal, const ClgComparison *comparison,
                         const char *title, const ClgGroupPairs *pairs, ClgGrouping grouping)
{
    static const ClgStyle styles[CLG_CHANGE_NEW + 1] = {
        [CLG_CHANGE_FASTER] = CLG_STYLE_GOOD,
        [CLG_CHANGE_SLOWER] = CLG_STYLE_BAD,
        [CLG_CHANGE_NOISE] = CLG_STYLE_FAINT,
        [CLG_CHANGE_UNKNOWN] = CLG_STYLE_FAINT,
    };
    uint32_t rows = terminal->shows_all ? pairs->n_pairs : MIN(pairs->n_pairs, ROWS_SHOWN);
    if (rows == 0)
        return;
    bool sites = grouping == CLG_GROUP_CALL_SITES;
    g_autoptr(ClgTextTable) table = clg_text_table_new();
    clg_text_table_add_column(table, CLG_COLUMN_NAME,
                              clg_phrase_some_of(title, rows, pairs->n_pairs));
    clg_text_table_add_column(table, sites ? CLG_COLUMN_PLACE : CLG_COLUMN_NAME,
                              sites ? "at" : "launch");
    CLG_TEXT_TABLE_ADD_NUMBERS(table, "count", "change");
    CLG_TEXT_TABLE_ADD_EXTRAS(table, "median");
    clg_text_table_add_column(table, CLG_COLUMN_TEXT, "time of each");
    for (const ClgGroupPair *pair = pairs->pairs; pair < pairs->pairs + rows; pair++) {
        GroupCells before =
            cells_of(comparison->summaries[CLG_BEFORE]->model, grouping, pair->groups[CLG_BEFORE]);
        GroupCells after =
            cells_of(comparison->summaries[CLG_AFTER]->model, grouping, pair->groups[CLG_AFTER]);
        CLG_TEXT_TABLE_ADD(table, clg_phrase_transition(before.name, after.name),
                           clg_phrase_moved_place(before.detail, after.detail),
                           clg_phrase_transition(before.count, after.count),
                           signed_time(before.n_estimated + after.n_estimated, pair->change_ns),
                           clg_phrase_transition(before.median, after.median));
        clg_text_table_add_cell(table, styles[pair->change],
                                pair->change == CLG_CHANGE_UNKNOWN ? "few samples"
                                                                   : clg_change_name(pair->change));
    }
    putchar('\n');
    clg_text_table_print(table, terminal, 2);
}

static void print_estimates(const ClgTerminal *terminal, const ClgComparison *comparison)
{
    const char *sides[2] = {0};
    for (int side = CLG_BEFORE; side <= CLG_AFTER; side++) {
        const ClgSummary *summary = comparison->summaries[side];
        sides[side] =
            clg_phrase_estimated_commands(summary->estimates.count, summary->model->n_commands);
    }
    if (comparison->summaries[CLG_BEFORE]->estimates.count > 0 ||
        comparison->summaries[CLG_AFTER]->estimates.count > 0)
        clg_terminal_paragraph(terminal, CLG_STYLE_PLAIN, "Estimated: ",
                               clg_phrase("%s before, %s after; ~ marks figures that include them.",
                                          sides[CLG_BEFORE], sides[CLG_AFTER]),
                               0);
}

void clg_comparison_print_text(const ClgComparison *comparison, bool all)
{
    ClgTerminal terminal = clg_terminal_for(stdout);
    terminal.shows_all = all;
    static const ClgStyle styles[] = {[CLG_TONE_PLAIN] = CLG_STYLE_PLAIN,
                                      [CLG_TONE_GOOD] = CLG_STYLE_GOOD,
                                      [CLG_TONE_BAD] = CLG_STYLE_BAD,
                                      [CLG_TONE_WARNING] = CLG_STYLE_WARNING};
    g_autoptr(GArray) remarks = clg_comparison_remarks(comparison, all ? UINT32_MAX : ROWS_SHOWN);
    for (guint i = 0; i < remarks->len; i++) {
        ClgRemark remark = g_array_index(remarks, ClgRemark, i);
        clg_terminal_paragraph(&terminal, styles[remark.tone], clg_phrase("%s: ", remark.label),
                               remark.text, 0);
    }
    print_estimates(&terminal, comparison);
    print_times(&terminal, comparison);
    print_groups(&terminal, comparison, "Kernels", &comparison->kernels, CLG_GROUP_KERNELS);
    print_groups(&terminal, comparison, "Transfers", &comparison->transfers, CLG_GROUP_TRANSFERS);
    print_groups(&terminal, comparison, "Call sites", &comparison->sites, CLG_GROUP_CALL_SITES);
}
