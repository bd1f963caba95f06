#include "cli/report/head.h"

#include "cli/report/kernels.h"
#include "libtrace/model/describe.h"
#include "libtrace/model/phrase.h"
#include "libtrace/model/source-file.h"
#include "libtrace/summary/claim.h"
#include "libtrace/summary/mishaps.h"
#include "libtrace/summary/parts.h"

enum {
    SUMMARY_WARNINGS = 2,
    LONGEST_SOURCE_LINE = 500, /* characters */
    LONGEST_COMMAND = 28,
    BUILD_LOG_LINES = 4,
    MOST_PROCESSES_NAMED = 3,
    MOST_PARAGRAPH_LINES = 5,
};

static bool is_unfinished(const char *statement)
{
    return g_str_has_suffix(statement, "(") || g_str_has_suffix(statement, ",") ||
           g_str_has_suffix(statement, "=");
}

static const char *read_source_line(const ClgFrame *frame)
{
    g_auto(GStrv) lines = frame != NULL ? clg_source_read(frame->file) : NULL;
    if (lines == NULL || frame->line == 0 || frame->line > g_strv_length(lines))
        return NULL;
    g_autoptr(GString) text = g_string_new(NULL);
    char **line = &lines[frame->line - 1];
    do {
        if (text->len > 0 && !g_str_has_suffix(text->str, "("))
            g_string_append_c(text, ' ');
        g_string_append(text, g_strstrip(g_strdelimit(*line, "\t", ' ')));
    } while (*++line != NULL && is_unfinished(text->str) && text->len < LONGEST_SOURCE_LINE);
    glong length = g_utf8_strlen(text->str, -1);
    return clg_phrase_take(g_utf8_substring(text->str, 0, MIN(length, LONGEST_SOURCE_LINE)));
}

const char *clg_report_source_line(const ClgModel *model, const ClgFinding *finding)
{
    if (finding->kernel_line == NULL)
        return read_source_line(clg_frame_at(model, finding->frame));
    return clg_phrase_kernel_text(finding->kernel_line);
}

void clg_report_print_quotation(const ClgTerminal *terminal, const char *place, const char *line)
{
    clg_terminal_paragraph(terminal, CLG_STYLE_PLACE, "   ",
                           line != NULL ? clg_phrase("%s | %s", place, line) : place,
                           line != NULL ? 1 : 0);
}

static void print_frame(const ClgTerminal *terminal, const ClgModel *model, const ClgFrame *frame,
                        const char *processes)
{
    const char *line = read_source_line(frame);
    bool is_stale = line != NULL && clg_source_is_newer(model, frame->file);
    clg_report_print_quotation(terminal,
                               clg_phrase("%s%s%s", clg_phrase_place(frame), processes,
                                          is_stale ? " (file changed since)" : ""),
                               line);
}

void clg_report_print_source_line(const ClgTerminal *terminal, const ClgModel *model,
                                  const ClgFrame *frame)
{
    print_frame(terminal, model, frame, "");
}

/* One in plain style gets its source line and its log only among everything. */
static void print_mishap(const ClgTerminal *terminal, const ClgModel *model,
                         const ClgMishap *mishap, ClgStyle style, bool everything)
{
    clg_terminal_paragraph(terminal, style, clg_phrase("%s: ", mishap->label), mishap->text,
                           everything ? 0 : MOST_PARAGRAPH_LINES);
    if (style == CLG_STYLE_PLAIN && !everything)
        return;
    const ClgFrame *frame = clg_stack_own_frame(model, clg_call_site(model, mishap->call)->stack);
    if (read_source_line(frame) != NULL)
        clg_report_print_source_line(terminal, model, frame);
    g_auto(GStrv) log = clg_mishap_log_lines(mishap, everything ? UINT32_MAX : BUILD_LOG_LINES);
    for (char **line = log; *line != NULL; line++)
        clg_terminal_paragraph(terminal, CLG_STYLE_PLAIN, line == log ? "   Log: " : "        ",
                               *line, everything ? 0 : 2);
}

void clg_report_print_mishaps(const ClgTerminal *terminal, const ClgSummary *summary, uint32_t most)
{
    g_autoptr(GArray) mishaps = clg_list_mishaps(summary, most);
    for (guint i = 0; i < mishaps->len; i++)
        print_mishap(terminal, summary->model, &g_array_index(mishaps, ClgMishap, i), CLG_STYLE_BAD,
                     most == UINT32_MAX);
}

void clg_report_print_probes(const ClgTerminal *terminal, const ClgSummary *summary, uint32_t most)
{
    g_autoptr(GArray) probes = clg_list_probes(summary, most);
    for (guint i = 0; i < probes->len; i++)
        print_mishap(terminal, summary->model, &g_array_index(probes, ClgMishap, i),
                     CLG_STYLE_PLAIN, most == UINT32_MAX);
}

static const char *where_it_occurs(const ClgModel *model, const ClgFinding *finding, uint32_t most)
{
    if (model->n_processes < 2 || finding->n_processes == 0)
        return "";
    if (finding->n_processes > most) {
        bool ranked = model->processes[finding->processes[0]].rank != CLG_NO_VALUE;
        return clg_phrase(" in %s",
                          clg_phrase_counted(finding->n_processes, ranked ? "rank" : "process"));
    }
    GString *names = g_string_new(" in ");
    for (uint32_t i = 0; i < finding->n_processes; i++)
        g_string_append_printf(names, "%s%s", i > 0 ? ", " : "",
                               clg_phrase_process(model, finding->processes[i]));
    return clg_phrase_take(g_string_free(names, FALSE));
}

static void print_evidence(const ClgTerminal *terminal, const ClgModel *model,
                           const ClgFinding *finding)
{
    for (char **sentence = finding->evidence; sentence != NULL && *sentence != NULL; sentence++)
        clg_terminal_paragraph(terminal, CLG_STYLE_PLAIN, "   - ", *sentence, 0);
    const ClgStack *stack = &model->stacks[finding->stack];
    for (uint32_t i = 0; i < stack->count; i++) {
        const ClgFrame *frame = &model->frames[stack->first + i];
        const char *function =
            frame->function != NULL && frame->file != NULL
                ? clg_phrase(" in %s", clg_phrase_take(clg_describe_function(frame)))
                : "";
        clg_terminal_paragraph(terminal, CLG_STYLE_FAINT, i == 0 ? "   Stack: " : "          ",
                               clg_phrase("%s%s", clg_phrase_place(frame), function), 1);
    }
}

void clg_report_print_finding(const ClgTerminal *terminal, const ClgAnalysis *analysis,
                              uint32_t index, ClgDepth depth)
{
    const ClgModel *model = analysis->model;
    const ClgFinding *finding = analysis->ranking[index];
    const ClgFrame *frame = clg_frame_at(model, finding->frame);
    bool everything = depth == CLG_DEPTH_EVIDENCE;
    size_t most_lines = everything ? 0 : MOST_PARAGRAPH_LINES;
    clg_terminal_title(
        terminal, CLG_STYLE_WARNING, clg_phrase("%u. ", index + 1),
        clg_phrase("%s: %s", clg_phrase_title(model, finding), clg_phrase_claim(finding)),
        finding->rule);
    const char *processes =
        where_it_occurs(model, finding, everything ? UINT32_MAX : MOST_PROCESSES_NAMED);
    if (finding->kernel_line != NULL)
        clg_report_print_quotation(terminal, clg_phrase_place(frame),
                                   clg_phrase_kernel_text(finding->kernel_line));
    else
        print_frame(terminal, model, frame, processes);
    if (depth == CLG_DEPTH_TITLE)
        return;
    if (depth >= CLG_DEPTH_MESSAGE)
        clg_terminal_paragraph(terminal, CLG_STYLE_PLAIN, "   ", finding->message, most_lines);
    clg_terminal_paragraph(terminal, CLG_STYLE_PLAIN,
                           clg_phrase("   %s: ", clg_advice_label(finding)), finding->advice,
                           most_lines);
    if (finding->condition != NULL)
        clg_terminal_paragraph(terminal, CLG_STYLE_PLAIN, "   ",
                               clg_phrase("Only if %s", clg_phrase_condition(finding)), 0);
    if (everything)
        print_evidence(terminal, model, finding);
}

void clg_report_print_verdict(const ClgTerminal *terminal, const ClgSummary *summary)
{
    g_autoptr(GArray) mishaps = clg_list_mishaps(summary, 1);
    if (summary->validity.flaw != NULL && (mishaps->len == 0 || terminal->shows_all)) {
        clg_terminal_paragraph(terminal, CLG_STYLE_HEADING, "", summary->verdict.text, 0);
        return;
    }
    for (int i = 0; i < 2 && summary->answers[i] != NULL; i++)
        clg_terminal_paragraph(terminal, CLG_STYLE_HEADING, "", summary->answers[i], 0);
}

static const char *phrase_command(const ClgModel *model)
{
    const char *line = model->processes[0].command_line;
    return model->n_processes == 1 && strlen(line) <= LONGEST_COMMAND ? line : "PROGRAM";
}

void clg_report_print_next_step(const ClgTerminal *terminal, const ClgSummary *summary)
{
    const ClgAnalysis *analysis = summary->analysis;
    if (summary->model->n_trials + summary->model->n_examinations > 0 ||
        summary->validity.flaw != NULL)
        return;
    bool has_fix = false;
    for (uint32_t i = 0; i < clg_count_causes(analysis); i++)
        has_fix |= !analysis->ranking[i]->is_lead;
    bool has_kernel = clg_name_kernel_to_examine(analysis) != NULL;
    if (has_fix || has_kernel)
        clg_terminal_paragraph(
            terminal, CLG_STYLE_PLAIN, "Next: ",
            clg_phrase("'clgantt try -- %s' %s%s%s.", phrase_command(summary->model),
                       has_fix ? "measures the fixes" : "", has_fix && has_kernel ? " and " : "",
                       has_kernel ? "examines the kernels" : ""),
            0);
}

void clg_report_print_warnings(const ClgTerminal *terminal, const ClgAnalysis *analysis,
                               uint32_t most)
{
    char **warnings = analysis->trust.warnings;
    uint32_t count = warnings != NULL ? g_strv_length(warnings) : 0;
    for (uint32_t i = 0; i < MIN(count, most); i++) {
        const char *rest =
            i + 1 == most && count > most
                ? clg_phrase(" (%s)", clg_phrase_counted(count - most, "more warning"))
                : "";
        clg_terminal_paragraph(terminal, CLG_STYLE_WARNING,
                               "Warning: ", clg_phrase("%s%s", warnings[i], rest),
                               most == UINT32_MAX ? 0 : MOST_PARAGRAPH_LINES);
    }
}

void clg_report_print_summary(FILE *stream, const ClgSummary *summary)
{
    const ClgAnalysis *analysis = summary->analysis;
    ClgTerminal terminal = clg_terminal_for(stream);
    clg_report_print_mishaps(&terminal, summary, 1);
    clg_report_print_verdict(&terminal, summary);
    for (uint32_t i = 0; i < MIN(clg_count_causes(analysis), CLG_LARGEST_CAUSES); i++)
        clg_report_print_finding(&terminal, analysis, i, i == 0 ? CLG_DEPTH_STEP : CLG_DEPTH_TITLE);
    clg_report_print_warnings(&terminal, analysis, SUMMARY_WARNINGS);
    clg_report_print_next_step(&terminal, summary);
}
