/* clgantt diff: what changed between two traces, in words and tables. */
#include "cli/cli.h"
#include "cli/comparison.h"
#include "cli/phrase.h"
#include "cli/report-summary.h"
#include "cli/table.h"
#include "libtrace/model/describe.h"

#include <string.h>

enum {
    ROWS_SHOWN = 5,
    SAME_WALL_PART = 50, /* one run of each cannot tell a fiftieth from chance */
};

static gboolean as_json;
static gboolean show_all;

static const char *known_time(ClgTime time)
{
    return time == CLG_NO_TIME ? "-" : clg_phrase_time(time);
}

static const char *signed_time(ClgTime change)
{
    return clg_phrase("%s%s", change > 0 ? "+" : "", known_time(change));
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

static void print_verdict(const ClgTerminal *terminal, ClgTime before, ClgTime after)
{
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
    const char *rule = NULL;
    const char *places[2] = {0};
    const char *savings[2] = {0};
    for (int side = CLG_BEFORE; side <= CLG_AFTER; side++) {
        const ClgFinding *finding = pair->findings[side];
        if (finding != NULL) {
            rule = finding->rule;
            places[side] =
                clg_phrase_place(clg_frame_at(comparison->studies[side]->model, finding->frame));
            savings[side] = clg_phrase_time(finding->saving_ns);
        }
    }
    ClgStyle style = pair->findings[CLG_BEFORE] == NULL ? CLG_STYLE_BAD : CLG_STYLE_WARNING;
    clg_terminal_paragraph(terminal, pair->findings[CLG_AFTER] == NULL ? CLG_STYLE_GOOD : style,
                           clg_phrase("Finding %s: ", clg_finding_pair_status(pair)),
                           clg_phrase("%s at %s, predicted saving %s", rule,
                                      moved_place(places[CLG_BEFORE], places[CLG_AFTER]),
                                      transition(savings[CLG_BEFORE], savings[CLG_AFTER])),
                           0);
}

static void print_findings(const ClgTerminal *terminal, const ClgComparison *comparison)
{
    for (uint32_t i = 0; i < comparison->n_findings; i++)
        print_finding(terminal, comparison, &comparison->findings[i]);
    if (comparison->n_gone == 0)
        return;
    const ClgFinding sum = {.saving_ns = comparison->predicted_ns,
                            .saving_low_ns = comparison->predicted_low_ns,
                            .saving_high_ns = comparison->predicted_high_ns};
    const char *text = clg_phrase("predicted %s, real %s (leaving out start-up%s).",
                                  clg_report_saving(&sum), clg_phrase_time(comparison->real_ns),
                                  comparison->counts_compilation ? "" : " and compilation");
    clg_terminal_paragraph(terminal, CLG_STYLE_PLAIN, "Saving: ", text, 0);
}

static void add_time_row(ClgTable *table, const char *words, ClgTime before, ClgTime after)
{
    if (show_all || before > 0 || after > 0)
        CLG_TABLE_ADD(table, words, known_time(before), known_time(after),
                      signed_time(clg_time_change(before, after)));
}

static ClgTable *begin_time_table(const char *title)
{
    ClgTable *table = clg_table_new();
    clg_table_add_column(table, CLG_COLUMN_TEXT, title);
    CLG_TABLE_ADD_NUMBERS(table, "before", "after", "change");
    return table;
}

static void print_times(const ClgTerminal *terminal, const ClgComparison *comparison)
{
    g_autoptr(ClgTable) split = begin_time_table("Split of wall time");
    for (ClgPart part = 0; part < CLG_N_PARTS; part++)
        add_time_row(split, clg_part_words(part),
                     comparison->studies[CLG_BEFORE]->analysis->part_ns[part],
                     comparison->studies[CLG_AFTER]->analysis->part_ns[part]);
    g_autoptr(ClgTable) overlap = begin_time_table("Overlap");
    for (uint32_t i = 0; i < comparison->n_measures; i++) {
        const ClgMeasurePair *measure = &comparison->measures[i];
        add_time_row(overlap, measure->words, measure->values[CLG_BEFORE],
                     measure->values[CLG_AFTER]);
    }
    putchar('\n');
    clg_table_print(split, terminal, 2);
    putchar('\n');
    clg_table_print(overlap, terminal, 2);
}

typedef struct {
    const char *name;
    const char *detail; /* its place or its launch; may be NULL */
    const char *count;
    const char *median;
} GroupCells;

static GroupCells cells_of(const ClgModel *model, ClgGrouping grouping, const ClgGroup *group)
{
    GroupCells cells = {0};
    if (group == NULL)
        return cells;
    cells.count = clg_phrase_count(group->count);
    cells.median = known_time(group->n_timed > 0 ? group->median_ns : CLG_NO_TIME);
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
    uint32_t rows = show_all ? pairs->n_pairs : MIN(pairs->n_pairs, ROWS_SHOWN);
    if (rows == 0)
        return;
    bool sites = grouping == CLG_GROUP_CALL_SITES;
    g_autoptr(ClgTable) table = clg_table_new();
    clg_table_add_column(table, CLG_COLUMN_NAME, clg_phrase_some_of(title, rows, pairs->n_pairs));
    clg_table_add_column(table, sites ? CLG_COLUMN_PLACE : CLG_COLUMN_NAME,
                         sites ? "at" : "launch");
    CLG_TABLE_ADD_NUMBERS(table, "count", "change");
    CLG_TABLE_ADD_EXTRAS(table, "median");
    clg_table_add_column(table, CLG_COLUMN_TEXT, "time of each");
    for (const ClgGroupPair *pair = pairs->pairs; pair < pairs->pairs + rows; pair++) {
        GroupCells before =
            cells_of(comparison->studies[CLG_BEFORE]->model, grouping, pair->groups[CLG_BEFORE]);
        GroupCells after =
            cells_of(comparison->studies[CLG_AFTER]->model, grouping, pair->groups[CLG_AFTER]);
        CLG_TABLE_ADD(table, transition(before.name, after.name),
                      moved_place(before.detail, after.detail),
                      transition(before.count, after.count), signed_time(pair->change_ns),
                      transition(before.median, after.median));
        clg_table_add_cell(table, styles[pair->change],
                           pair->change == CLG_CHANGE_UNKNOWN ? "few samples"
                                                              : clg_change_name(pair->change));
    }
    putchar('\n');
    clg_table_print(table, terminal, 2);
}

static void print_text(const ClgComparison *comparison)
{
    ClgTerminal terminal = clg_terminal_for(stdout);
    terminal.keeps_names_whole = show_all;
    for (uint32_t i = 0; i < comparison->n_warnings; i++)
        clg_terminal_paragraph(&terminal, CLG_STYLE_WARNING, "Warning: ", comparison->warnings[i],
                               0);
    print_verdict(&terminal, comparison->studies[CLG_BEFORE]->analysis->wall_ns,
                  comparison->studies[CLG_AFTER]->analysis->wall_ns);
    print_findings(&terminal, comparison);
    print_times(&terminal, comparison);
    print_groups(&terminal, comparison, "Kernels", &comparison->kernels, CLG_GROUP_KERNELS);
    print_groups(&terminal, comparison, "Transfers", &comparison->transfers, CLG_GROUP_TRANSFERS);
    print_groups(&terminal, comparison, "Call sites", &comparison->sites, CLG_GROUP_CALL_SITES);
}

static int run_diff(char **operands, GError **error)
{
    g_autoptr(ClgStudy) before = clg_study_open(operands[0], error);
    g_autoptr(ClgStudy) after = before != NULL ? clg_study_open(operands[1], error) : NULL;
    if (after == NULL)
        return CLG_EXIT_TROUBLE;
    g_autoptr(ClgComparison) comparison = clg_comparison_new(before, after);
    if (as_json)
        clg_comparison_print_json(comparison, stdout);
    else
        print_text(comparison);
    return CLG_EXIT_OK;
}

const ClgSubcommand clg_subcommand_diff = {
    .name = "diff",
    .operands = "BEFORE AFTER",
    .summary = "Show what changed between two traces, and whether a fix saved what was predicted",
    .examples = "Examples:\n"
                "  clgantt diff slow.db fixed.db\n"
                "  clgantt diff --json slow.db fixed.db | jq .saving\n",
    .min_operands = 2,
    .max_operands = 2,
    .options =
        (const GOptionEntry[]){
            {"all", 'a', 0, G_OPTION_ARG_NONE, &show_all,
             "Show every row, not just the largest changes", NULL},
            {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print everything as JSON", NULL},
            G_OPTION_ENTRY_NULL,
        },
    .run = run_diff,
};
