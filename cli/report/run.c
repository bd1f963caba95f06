/* The report on the run as a whole: what ran, its wall time, and how far to trust the trace. */
#include "cli/output/ranking.h"
#include "cli/output/table.h"
#include "cli/report/head.h"
#include "cli/report/sections.h"
#include "libtrace/model/describe.h"
#include "libtrace/model/phrase.h"
#include "libtrace/summary/claim.h"
#include "libtrace/summary/parts.h"
#include "libtrace/summary/validity.h"

#include <math.h>

enum { BAR_COLUMNS = 10, NEGLIGIBLE_PART = 1000, SMALL_PART = 50, LARGE_PART = 10 };

static const char *ending(const ClgProcess *process)
{
    const char *words = clg_phrase_ending(process);
    return words != NULL ? clg_phrase(", %s", words) : "";
}

void clg_section_run(const ClgTerminal *terminal, const ClgSummary *summary, uint32_t amount)
{
    const ClgModel *model = summary->model;
    if (model->n_processes == 0)
        return;
    const char *size = clg_phrase("%s, %s", clg_phrase_counted(model->n_calls, "call"),
                                  clg_phrase_counted(model->n_commands, "command"));
    if (model->n_queues > 0)
        size = clg_phrase("%s on %s%s", size,
                          clg_phrase_name(model->devices[model->queues[0].device].name),
                          summary->idleness.n_devices > 1 ? " and more" : "");
    const ClgProcess *first = &model->processes[0];
    clg_terminal_paragraph(terminal, CLG_STYLE_FAINT, "Run: ",
                           clg_phrase("%s%s: %s", size, ending(first), first->command_line),
                           amount == CLG_EVERYTHING ? 0 : 1);
}

static const char *part_share(const ClgSummary *summary, ClgPart part, ClgTime time, ClgTime whole)
{
    return clg_phrase_marked(time > 0 ? clg_summary_estimates_in_part(summary, part) : 0,
                             clg_phrase_share(time, whole));
}

/* "kernels 60%, start-up 30%", largest first. */
static const char *list_parts(const ClgSummary *summary, const ClgTime parts[CLG_N_PARTS])
{
    g_auto(ClgRanking) ranking = {0};
    ClgTime whole = 0;
    for (ClgPart part = 0; part < CLG_N_PARTS; part++)
        whole += parts[part];
    for (ClgPart part = 0; part < CLG_N_PARTS; part++) {
        if (parts[part] > whole / NEGLIGIBLE_PART)
            clg_ranking_offer(&ranking, part, parts[part]);
    }
    clg_ranking_keep(&ranking, CLG_N_PARTS);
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

/* What stands out in a part, unless the verdict, a cause or the table of kernels says it. */
static const char *phrase_news(const ClgSummary *summary, ClgPart part)
{
    const ClgAnalysis *analysis = summary->analysis;
    for (uint32_t i = 0; i < MIN(clg_count_causes(analysis), CLG_LARGEST_CAUSES); i++) {
        if (analysis->ranking[i]->parts == 1U << part)
            return NULL;
    }
    const char *detail = part != CLG_PART_KERNELS ? summary->part_details[part] : NULL;
    return detail != NULL && strstr(summary->verdict.text, detail) == NULL ? detail : NULL;
}

/* Short of everything, the largest parts of the running time. */
void clg_section_time(const ClgTerminal *terminal, const ClgSummary *summary, uint32_t amount)
{
    const ClgAnalysis *analysis = summary->analysis;
    bool all = amount == CLG_EVERYTHING;
    ClgTime whole = all ? analysis->wall_ns : clg_running_time(analysis);
    g_auto(ClgRanking) ranking = {0};
    for (ClgPart part = 0; part < CLG_N_PARTS && summary->model->n_calls > 0; part++) {
        if (all ? analysis->part_ns[part] > 0
                : clg_part_is_running_time(analysis, part) &&
                      analysis->part_ns[part] > whole / SMALL_PART)
            clg_ranking_offer(&ranking, part, analysis->part_ns[part]);
    }
    if (!clg_ranking_keep(&ranking, amount))
        return;
    g_autoptr(ClgTextTable) table = clg_text_table_new();
    clg_text_table_add_column(table, CLG_COLUMN_TEXT,
                              all                            ? "Wall time"
                              : summary->model->n_trials > 0 ? "Time as recorded"
                                                             : "Time");
    CLG_TEXT_TABLE_ADD_NUMBERS(table, clg_phrase_time(whole), "");
    clg_text_table_add_column(table, CLG_COLUMN_TEXT, "");
    clg_text_table_add_column(table, CLG_COLUMN_NAME, "");
    for (uint32_t i = 0; i < ranking.n_rows; i++) {
        ClgPart part = ranking.rows[i].index;
        ClgTime time = analysis->part_ns[part];
        CLG_TEXT_TABLE_ADD(
            table, clg_part_words(part),
            clg_phrase_marked_time(clg_summary_estimates_in_part(summary, part), time),
            clg_phrase_share(time, whole));
        clg_text_table_add_cell(table, CLG_STYLE_FAINT, bar(time, whole));
        CLG_TEXT_TABLE_ADD(table, time > whole / LARGE_PART ? phrase_news(summary, part) : NULL);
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
    return clg_phrase(", chiefly %s (%s)", clg_phrase_name(name),
                      clg_phrase_marked_time(summary->estimates.count, ranking.rows[0].weight));
}

void clg_section_critical_path(const ClgTerminal *terminal, const ClgSummary *summary,
                               G_GNUC_UNUSED uint32_t amount)
{
    const ClgCriticalPath *path = &summary->analysis->critical_path;
    if (path->n_commands == 0)
        return;
    clg_terminal_paragraph(terminal, CLG_STYLE_PLAIN, "Critical path: ",
                           clg_phrase("%s%s; %s.", clg_phrase_counted(path->n_commands, "command"),
                                      chief_kernel(summary), list_parts(summary, path->part_ns)),
                           0);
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
    const ClgTime *parts = summary->analysis->part_ns;
    bool lacks_stacks = *phrase_missed_samples(summary->model) != '\0' &&
                        parts[CLG_PART_HOST_WORK] > clg_working_time(parts) / LARGE_PART;
    bool is_usual = summary->estimates.count == 0 && !lacks_stacks;
    if (summary->model->n_calls > 0 && (amount == CLG_EVERYTHING || !is_usual))
        clg_terminal_paragraph(terminal, CLG_STYLE_PLAIN, "Trust: ", trust_sentence(summary), 0);
    clg_report_print_warnings(terminal, summary->analysis, amount);
    clg_report_print_probes(terminal, summary, amount);
    print_notes(terminal, summary, amount);
}
