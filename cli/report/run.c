/* The report on the run as a whole: what ran, its wall time, and how far to trust the trace. */
#include "cli/output/ranking.h"
#include "cli/output/table.h"
#include "cli/report/head.h"
#include "cli/report/sections.h"
#include "libtrace/model/describe.h"
#include "libtrace/model/phrase.h"
#include "libtrace/summary/validity.h"

#include <math.h>

enum { BAR_COLUMNS = 30, NEGLIGIBLE_PART = 1000, PARTS_OF_CRITICAL_PATH = 3, LONGEST_NAME = 40 };

static const char *ending(const ClgProcess *process)
{
    const char *words = clg_phrase_ending(process);
    return words != NULL ? clg_phrase(", %s", words) : "";
}

static void print_run(const ClgTerminal *terminal, const ClgSummary *summary, uint32_t amount)
{
    const ClgModel *model = summary->model;
    if (model->n_processes == 0)
        return;
    const char *size = clg_phrase("%s, %s", clg_phrase_counted(model->n_calls, "call"),
                                  clg_phrase_counted(model->n_commands, "command"));
    const ClgProcess *first = &model->processes[0];
    clg_terminal_paragraph(terminal, CLG_STYLE_PLAIN, "Run: ",
                           clg_phrase("%s%s: %s", size, ending(first), first->command_line),
                           amount == CLG_EVERYTHING ? 0 : 1);
}

static const char *part_share(const ClgSummary *summary, ClgPart part, ClgTime time, ClgTime whole)
{
    return clg_phrase_marked(time > 0 ? clg_summary_estimates_in_part(summary, part) : 0,
                             clg_phrase_share(time, whole));
}

/* "kernels 60%, start-up 30%", largest first. */
static const char *list_parts(const ClgSummary *summary, const ClgTime parts[CLG_N_PARTS],
                              uint32_t most)
{
    g_auto(ClgRanking) ranking = {0};
    ClgTime whole = 0;
    for (ClgPart part = 0; part < CLG_N_PARTS; part++)
        whole += parts[part];
    for (ClgPart part = 0; part < CLG_N_PARTS; part++) {
        if (parts[part] > whole / NEGLIGIBLE_PART)
            clg_ranking_offer(&ranking, part, parts[part]);
    }
    clg_ranking_keep(&ranking, most);
    GString *text = g_string_new(NULL);
    for (uint32_t i = 0; i < ranking.n_rows; i++)
        g_string_append_printf(
            text, "%s%s %s", i > 0 ? ", " : "", clg_part_words(ranking.rows[i].index),
            part_share(summary, ranking.rows[i].index, ranking.rows[i].weight, whole));
    return clg_phrase_take(g_string_free(text, FALSE));
}

static const char *bar(ClgTime part, ClgTime whole)
{
    GString *text = g_string_new(NULL);
    for (long i = lround(BAR_COLUMNS * (double)part / (double)MAX(whole, 1)); i > 0; i--)
        g_string_append(text, "■");
    return clg_phrase_take(g_string_free(text, FALSE));
}

static void print_split_table(const ClgTerminal *terminal, const ClgSummary *summary)
{
    const ClgAnalysis *analysis = summary->analysis;
    g_autoptr(ClgTextTable) table = clg_text_table_new();
    clg_text_table_add_column(table, CLG_COLUMN_TEXT, "Wall time");
    clg_text_table_add_column(table, CLG_COLUMN_NUMBER, clg_phrase_time(analysis->wall_ns));
    clg_text_table_add_column(table, CLG_COLUMN_NUMBER, "100%");
    clg_text_table_add_column(table, CLG_COLUMN_NAME, "");
    for (ClgPart part = 0; part < CLG_N_PARTS; part++) {
        ClgTime time = analysis->part_ns[part];
        if (part >= CLG_PART_STOPPED && time == 0)
            continue;
        CLG_TEXT_TABLE_ADD(
            table, clg_part_words(part),
            clg_phrase_marked_time(clg_summary_estimates_in_part(summary, part), time),
            clg_phrase_share(time, analysis->wall_ns));
        clg_text_table_add_cell(table, CLG_STYLE_FAINT, bar(time, analysis->wall_ns));
    }
    clg_text_table_print(table, terminal, 2);
}

static const char *chief_kernel(const ClgSummary *summary)
{
    const ClgStatistics *names = clg_summary_kernel_names(summary);
    g_auto(ClgRanking) ranking = {0};
    for (ClgIndex i = 0; i < names->n_groups; i++) {
        if (names->groups[i].critical_ns > 0)
            clg_ranking_offer(&ranking, names->groups[i].example, names->groups[i].critical_ns);
    }
    if (!clg_ranking_keep(&ranking, 1))
        return "";
    g_autofree char *name = clg_describe_shape(&summary->model->shapes[ranking.rows[0].index]);
    return clg_phrase(", chiefly %s (%s)", clg_phrase_take(clg_text_fit(name, LONGEST_NAME)),
                      clg_phrase_marked_time(summary->estimates.count, ranking.rows[0].weight));
}

static void print_critical_path(const ClgTerminal *terminal, const ClgSummary *summary,
                                uint32_t amount)
{
    const ClgCriticalPath *path = &summary->analysis->critical_path;
    if (path->n_commands == 0)
        return;
    const char *parts = list_parts(summary, path->part_ns,
                                   amount == CLG_EVERYTHING ? amount : PARTS_OF_CRITICAL_PATH);
    clg_terminal_paragraph(terminal, CLG_STYLE_PLAIN, "Critical path: ",
                           clg_phrase("%s%s; %s.", clg_phrase_counted(path->n_commands, "command"),
                                      chief_kernel(summary), parts),
                           0);
}

void clg_section_wall_time(const ClgTerminal *terminal, const ClgSummary *summary, uint32_t amount)
{
    const ClgAnalysis *analysis = summary->analysis;
    print_run(terminal, summary, amount);
    if (summary->model->n_calls == 0)
        return;
    if (amount > 1) {
        print_split_table(terminal, summary);
    } else {
        clg_terminal_paragraph(terminal, CLG_STYLE_PLAIN, "Wall time: ",
                               clg_phrase("%s = %s.", clg_phrase_time(analysis->wall_ns),
                                          list_parts(summary, analysis->part_ns, CLG_N_PARTS)),
                               0);
    }
    print_critical_path(terminal, summary, amount);
}

/* The counts are for the whole run, and a few milliseconds are always missed. */
static const char *phrase_missed_samples(const ClgModel *model)
{
    enum { NOTABLE_PERCENT = 5 };
    ClgTime missed_ns = 0;
    ClgTime lived_ns = 0;
    for (ClgIndex i = 0; i < model->n_processes; i++) {
        const ClgProcess *process = &model->processes[i];
        clg_time_add(&missed_ns, CLAMP(process->unsampled_ns, 0, CLG_MAX_TIME));
        clg_time_add(&missed_ns, CLAMP(process->stackless_ns, 0, CLG_MAX_TIME));
        clg_time_add(&lived_ns, process->end_ns - process->begin_ns);
    }
    if (model->n_cuts > 0 || missed_ns <= lived_ns / 100 * NOTABLE_PERCENT)
        return "";
    return clg_phrase("; no host stacks for %s of the threads' time", clg_phrase_time(missed_ns));
}

static const char *trust_sentence(const ClgSummary *summary)
{
    const ClgAnalysis *analysis = summary->analysis;
    const ClgTrust *trust = &analysis->trust;
    uint32_t timed = trust->n_by_state[CLG_STATE_COMPLETE];
    const char *error = timed > 0 && trust->clock_error_ns != CLG_NO_TIME
                            ? clg_phrase(", good to %s", clg_phrase_time(trust->clock_error_ns))
                            : "";
    const char *estimated = summary->estimates.count > 0
                                ? clg_phrase("; estimates for %s that --sampled did not time (~ "
                                             "marks figures that include them)",
                                             clg_phrase_count(summary->estimates.count))
                                : "";
    return clg_phrase("times for %s of %s%s%s; %s lost%s.", clg_phrase_count(timed),
                      clg_phrase_counted(analysis->model->n_commands, "command"), error, estimated,
                      trust->lost_calls > 0 ? clg_phrase_counted(trust->lost_calls, "call")
                                            : "no call",
                      phrase_missed_samples(analysis->model));
}

/* Each text once, and none that a warning has already given. */
static void print_notes(const ClgTerminal *terminal, const ClgSummary *summary, uint32_t amount)
{
    g_autoptr(GHashTable) said = g_hash_table_new(g_str_hash, g_str_equal);
    for (char **warning = summary->analysis->trust.warnings; warning && *warning; warning++)
        g_hash_table_add(said, *warning);
    uint32_t printed = 0;
    for (ClgIndex i = 0; i < summary->model->n_notes && printed < amount; i++) {
        const char *text = summary->model->notes[i].text;
        if (!g_hash_table_add(said, (char *)text))
            continue;
        clg_terminal_paragraph(terminal, CLG_STYLE_PLAIN, "Note: ", text,
                               amount == CLG_EVERYTHING ? 0 : 2);
        printed++;
    }
}

void clg_section_trust(const ClgTerminal *terminal, const ClgSummary *summary, uint32_t amount)
{
    if (summary->model->n_calls > 0)
        clg_terminal_paragraph(terminal, CLG_STYLE_PLAIN, "Trust: ", trust_sentence(summary), 0);
    clg_report_print_warnings(terminal, summary->analysis, amount);
    clg_report_print_probes(terminal, summary, amount);
    print_notes(terminal, summary, amount);
}
