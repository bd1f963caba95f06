/* The report on the program's own code: its steps, its functions and its ranges. */
#include "cli/output/ranking.h"
#include "cli/output/table.h"
#include "cli/report/sections.h"
#include "libtrace/model/describe.h"
#include "libtrace/model/phrase.h"
#include "libtrace/summary/host-words.h"

enum { NEGLIGIBLE_PART = 50, NEGLIGIBLE_IN_ALL = 500, DEEPEST_INDENT = 12, MOST_LINES = 3 };

static void print_loop(const ClgTerminal *terminal, const ClgSummary *summary, const ClgLoop *loop)
{
    size_t lines = terminal->shows_all ? 0 : MOST_LINES;
    const char *whose =
        summary->imbalance.n_callers > 1
            ? clg_phrase(
                  " in %s",
                  clg_phrase_process(summary->model, summary->model->threads[loop->thread].process))
            : "";
    clg_terminal_paragraph(terminal, CLG_STYLE_PLAIN, loop->depth > 0 ? "Inner loop: " : "Loop: ",
                           clg_phrase("%s%s.", clg_phrase_steps(summary->model, loop), whose),
                           lines);
    if (terminal->shows_all) {
        clg_terminal_paragraph(terminal, CLG_STYLE_PLAIN,
                               "  A step: ", clg_phrase_step(summary->model, &loop->typical_step),
                               0);
    }
    if (terminal->shows_all ? loop->n_slow > 0 : clg_slow_steps_matter(loop))
        clg_terminal_paragraph(terminal, CLG_STYLE_PLAIN,
                               "  Slow: ", clg_phrase_slow_steps(summary->model, loop), lines);
}

static void print_largest_gap(const ClgTerminal *terminal, const ClgSummary *summary,
                              const char *lead, ClgSpan span)
{
    const ClgGap *gap = clg_find_largest_gap(summary->analysis, span);
    if (gap != NULL)
        clg_terminal_paragraph(terminal, CLG_STYLE_PLAIN, lead,
                               clg_phrase_gap(summary->analysis, gap),
                               terminal->shows_all ? 0 : MOST_LINES);
}

void clg_section_steps(const ClgTerminal *terminal, const ClgSummary *summary, uint32_t amount)
{
    const ClgLoops *loops = clg_summary_loops(summary);
    bool has_main = loops->main != CLG_NONE;
    if (has_main) {
        const ClgLoop *main = &loops->loops[loops->main];
        print_loop(terminal, summary, main);
        if (terminal->shows_all)
            print_largest_gap(terminal, summary, "  Its largest gap: ", main->steps[main->typical]);
    }
    for (ClgIndex i = 0; i < loops->n_loops && amount == CLG_EVERYTHING; i++) {
        ClgIndex index = ((has_main ? loops->main : 0) + i) % loops->n_loops;
        if (index != loops->main)
            print_loop(terminal, summary, &loops->loops[index]);
    }
}

void clg_section_largest_gap(const ClgTerminal *terminal, const ClgSummary *summary,
                             G_GNUC_UNUSED uint32_t amount)
{
    print_largest_gap(terminal, summary, "Largest gap: ", (ClgSpan){0, CLG_MAX_TIME});
}

static int negligible_part(const ClgTerminal *terminal)
{
    return terminal->shows_all ? NEGLIGIBLE_IN_ALL : NEGLIGIBLE_PART;
}

void clg_section_idle_code(const ClgTerminal *terminal, const ClgSummary *summary, uint32_t amount)
{
    const ClgAnalysis *analysis = summary->analysis;
    g_auto(ClgRanking) ranking = {0};
    for (ClgIndex i = 0; i < analysis->n_idle_code; i++) {
        if (clg_idle_code_matters(analysis, &analysis->idle_code[i], negligible_part(terminal)))
            clg_ranking_offer(&ranking, i, analysis->idle_code[i].idle_ns);
    }
    if (!clg_ranking_keep(&ranking, amount))
        return;
    g_autoptr(ClgTextTable) table = clg_text_table_new();
    clg_text_table_add_column(table, CLG_COLUMN_PLACE,
                              clg_ranking_title(&ranking, "While devices idle"));
    clg_text_table_add_column(table, CLG_COLUMN_TEXT, "the host is");
    clg_text_table_add_column(table, CLG_COLUMN_NAME, "in");
    CLG_TEXT_TABLE_ADD_NUMBERS(table, "for");
    for (uint32_t i = 0; i < ranking.n_rows; i++) {
        const ClgIdleCode *code = &analysis->idle_code[ranking.rows[i].index];
        CLG_TEXT_TABLE_ADD(table, clg_phrase_idle_code(summary->model, code),
                           code->is_pacing ? "pacing itself" : clg_doing_words(code->doing),
                           code->callee, clg_phrase_time(code->idle_ns));
    }
    clg_text_table_print(table, terminal, 2);
}

void clg_section_functions(const ClgTerminal *terminal, const ClgSummary *summary, uint32_t amount)
{
    const ClgCallTree *tree = clg_summary_call_tree(summary);
    g_auto(ClgRanking) ranking = {0};
    for (ClgIndex i = 0; i < tree->n_nodes; i++) {
        ClgTime weight = MAX(tree->nodes[i].wall_ns, tree->nodes[i].device_ns);
        if (weight > summary->analysis->wall_ns / negligible_part(terminal))
            clg_ranking_offer(&ranking, i, weight - tree->nodes[i].depth);
    }
    if (!clg_ranking_keep(&ranking, amount))
        return;
    clg_ranking_sort_by_index(&ranking);
    bool timed = summary->idleness.n_devices > 0;
    g_autoptr(ClgTextTable) table = clg_text_table_new();
    clg_text_table_add_column(table, CLG_COLUMN_NAME, clg_ranking_title(&ranking, "Functions"));
    CLG_TEXT_TABLE_ADD_NUMBERS(table, "wall", "device", "devices idle");
    g_autofree int *indents = g_new0(int, tree->n_nodes); /* of its callees; 0 if it has no row */
    for (uint32_t i = 0; i < ranking.n_rows; i++) {
        const ClgFunctionNode *node = &tree->nodes[ranking.rows[i].index];
        ClgIndex caller = node->parent;
        while (caller != CLG_NONE && indents[caller] == 0)
            caller = tree->nodes[caller].parent;
        int indent = caller != CLG_NONE ? indents[caller] : 0;
        indents[ranking.rows[i].index] = MIN(indent + 1, DEEPEST_INDENT);
        g_autofree char *name = clg_describe_function(&summary->model->frames[node->frame]);
        CLG_TEXT_TABLE_ADD(
            table, clg_phrase("%*s%s", indent, "", name), clg_phrase_time(node->wall_ns),
            timed ? clg_phrase_marked_time(summary->estimates.count, node->device_ns) : NULL,
            timed ? clg_phrase_marked_time(summary->estimates.count, node->idle_ns) : NULL);
    }
    clg_text_table_print(table, terminal, 2);
}

void clg_section_ranges(const ClgTerminal *terminal, const ClgSummary *summary, uint32_t amount)
{
    const ClgRangeFigures *ranges = clg_summary_ranges(summary);
    uint32_t count = MIN(amount, ranges->n_groups);
    if (count == 0)
        return;
    g_autoptr(ClgTextTable) table = clg_text_table_new();
    clg_text_table_add_column(table, CLG_COLUMN_NAME,
                              clg_phrase_some_of("Ranges", count, ranges->n_groups));
    CLG_TEXT_TABLE_ADD_NUMBERS(table, "count", "total", "median");
    CLG_TEXT_TABLE_ADD_EXTRAS(table, "max", "commands");
    CLG_TEXT_TABLE_ADD_NUMBERS(table, "device");
    for (const ClgRangeGroup *group = ranges->groups; group < ranges->groups + count; group++)
        CLG_TEXT_TABLE_ADD(table, clg_phrase_range_name(&summary->model->ranges[group->example]),
                           clg_phrase_count(group->count), clg_phrase_time(group->total_ns),
                           clg_phrase_time(group->median_ns), clg_phrase_time(group->max_ns),
                           clg_phrase_count(group->n_commands),
                           summary->idleness.n_devices > 0
                               ? clg_phrase_marked_time(summary->estimates.count, group->device_ns)
                               : NULL);
    clg_text_table_print(table, terminal, 2);
}
