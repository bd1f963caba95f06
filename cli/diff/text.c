/* What changed between two traces, in words and tables. */
#include "cli/diff/comparison.h"
#include "cli/output/table.h"
#include "libtrace/model/describe.h"
#include "libtrace/model/phrase.h"
#include "libtrace/summary/claim.h"

#include <string.h>

enum {
    ROWS_SHOWN = 5,
    SAME_WALL_PART = 50, /* one run of each cannot tell a fiftieth from chance */
};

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

/* "a → b", or just one of them if they are the same or the other is NULL. */
static const char *transition(const char *before, const char *after)
{
    if (before == NULL || after == NULL || strcmp(before, after) == 0)
        return after != NULL ? after : before;
    return clg_phrase("%s → %s", before, after);
}

/* "solver.c:40 → 43" */
static const char *moved_place(const char *before, const char *after)
{
    const char *colon = before != NULL && after != NULL ? strrchr(before, ':') : NULL;
    if (colon != NULL && strcmp(before, after) != 0 &&
        strncmp(before, after, (size_t)(colon + 1 - before)) == 0)
        after += colon + 1 - before;
    return transition(before, after);
}

static void print_verdict(const ClgTerminal *terminal, const ClgComparison *comparison)
{
    ClgTime before = comparison->summaries[CLG_BEFORE]->analysis->wall_ns;
    ClgTime after = comparison->summaries[CLG_AFTER]->analysis->wall_ns;
    if (!comparison->is_comparable) {
        clg_terminal_paragraph(terminal, CLG_STYLE_WARNING, "Wall time: ",
                               clg_phrase("%s → %s, but the runs cannot be compared.",
                                          clg_phrase_time(before), clg_phrase_time(after)),
                               0);
        return;
    }
    ClgTime size = ABS(after - before);
    bool same = size <= before / SAME_WALL_PART;
    const char *text =
        clg_phrase("%s → %s, %s %s (%s)%s.", clg_phrase_time(before), clg_phrase_time(after),
                   clg_phrase_time(size), after <= before ? "less" : "more",
                   clg_phrase_share(size, before), same ? ": about the same" : "");
    ClgStyle style = after < before ? CLG_STYLE_GOOD : CLG_STYLE_BAD;
    clg_terminal_paragraph(terminal, same ? CLG_STYLE_PLAIN : style, "Wall time: ", text, 0);
}

static void print_finding(const ClgTerminal *terminal, const ClgComparison *comparison,
                          const ClgFindingPair *pair)
{
    const ClgFinding *any = clg_finding_pair_any(pair);
    const char *places[2] = {0};
    const char *figures[2] = {0};
    for (int side = CLG_BEFORE; side <= CLG_AFTER; side++) {
        const ClgFinding *finding = pair->findings[side];
        if (finding != NULL) {
            places[side] =
                clg_phrase_place(clg_frame_at(comparison->summaries[side]->model, finding->frame));
            figures[side] = clg_phrase_figure(finding);
        }
    }
    ClgStyle style = pair->findings[CLG_BEFORE] == NULL ? CLG_STYLE_BAD : CLG_STYLE_WARNING;
    if (pair->findings[CLG_AFTER] == NULL)
        style = comparison->n_other_changes == 0 ? CLG_STYLE_GOOD : CLG_STYLE_PLAIN;
    clg_terminal_paragraph(
        terminal, style,
        clg_phrase("%s %s: ", any->is_lead ? "Lead" : "Finding", clg_finding_pair_status(pair)),
        clg_phrase("%s at %s, %s %s", any->rule, moved_place(places[CLG_BEFORE], places[CLG_AFTER]),
                   any->is_lead ? "cost" : "predicted saving",
                   transition(figures[CLG_BEFORE], figures[CLG_AFTER])),
        0);
}

static void print_other_changes(const ClgTerminal *terminal, const ClgComparison *comparison)
{
    uint32_t count = comparison->n_other_changes;
    uint32_t shown = terminal->shows_all ? count : MIN(count, ROWS_SHOWN);
    if (count == 0)
        return;
    g_autoptr(GString) text = g_string_new("the runs differ in more than the fix: ");
    for (uint32_t i = 0; i < shown; i++)
        g_string_append_printf(text, "%s%s", i > 0 ? "; " : "", comparison->other_changes[i]);
    if (shown < count)
        g_string_append_printf(text, "; and %s", clg_phrase_counted(count - shown, "more change"));
    g_string_append_c(text, '.');
    clg_terminal_paragraph(terminal, CLG_STYLE_WARNING, "Not credited: ", text->str, 0);
}

static void print_findings(const ClgTerminal *terminal, const ClgComparison *comparison)
{
    for (uint32_t i = 0; i < comparison->n_findings; i++) {
        /* One that is missing from a broken run was not fixed. */
        if (comparison->is_comparable || comparison->findings[i].findings[CLG_AFTER] != NULL)
            print_finding(terminal, comparison, &comparison->findings[i]);
    }
    if (comparison->predicted_high_ns == 0 || !comparison->is_comparable)
        return;
    const char *predicted = clg_phrase_range(comparison->predicted_ns, comparison->predicted_low_ns,
                                             comparison->predicted_high_ns);
    const char *text = clg_phrase(
        "predicted %s, %s %s (leaving out start-up%s).", predicted,
        clg_comparison_credits_fix(comparison) ? "real" : "real with all changes together",
        clg_phrase_time(comparison->real_ns),
        comparison->counts_compilation ? "" : " and compilation");
    clg_terminal_paragraph(terminal, CLG_STYLE_PLAIN, "Saving: ", text, 0);
    print_other_changes(terminal, comparison);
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
        CLG_TEXT_TABLE_ADD(table, transition(before.name, after.name),
                           moved_place(before.detail, after.detail),
                           transition(before.count, after.count),
                           signed_time(before.n_estimated + after.n_estimated, pair->change_ns),
                           transition(before.median, after.median));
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
    for (uint32_t i = 0; i < comparison->n_warnings; i++)
        clg_terminal_paragraph(&terminal, CLG_STYLE_WARNING, "Warning: ", comparison->warnings[i],
                               0);
    print_verdict(&terminal, comparison);
    print_findings(&terminal, comparison);
    print_estimates(&terminal, comparison);
    print_times(&terminal, comparison);
    print_groups(&terminal, comparison, "Kernels", &comparison->kernels, CLG_GROUP_KERNELS);
    print_groups(&terminal, comparison, "Transfers", &comparison->transfers, CLG_GROUP_TRANSFERS);
    print_groups(&terminal, comparison, "Call sites", &comparison->sites, CLG_GROUP_CALL_SITES);
}
