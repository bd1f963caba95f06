/* Lays the sections out so that they fit one screen. */
#include "cli/report/head.h"
#include "cli/report/kernels.h"
#include "cli/report/report.h"
#include "cli/report/sections.h"
#include "cli/report/trials.h"
#include "libtrace/model/phrase.h"
#include "libtrace/summary/host-words.h"

#include <stdlib.h>

enum { ROWS_FOR_PROMPT = 2, MOST_ROWS = 70 };

/* 1: the first cause; 2: also the titles of the next two; each further amount explains one more. */
static void section_findings(const ClgTerminal *terminal, const ClgSummary *summary,
                             uint32_t amount)
{
    const ClgAnalysis *analysis = summary->analysis;
    uint32_t listed = amount == 1 || amount == CLG_EVERYTHING ? amount : CLG_LARGEST_CAUSES;
    if (summary->model->n_cuts > 0)
        clg_terminal_paragraph(terminal, CLG_STYLE_PLAIN,
                               "Part: ", clg_phrase_window(summary->model), 0);
    if (clg_phrase_extent(analysis) != NULL)
        clg_terminal_paragraph(terminal, CLG_STYLE_PLAIN, "Recorded: ", clg_phrase_extent(analysis),
                               0);
    clg_terminal_paragraph(terminal, CLG_STYLE_PLAIN, "Verdict: ", summary->verdict.text, 0);
    for (uint32_t i = 0; i < MIN(listed, clg_analysis_count_ranked(analysis)); i++) {
        ClgDepth depth = i == 0 || i + 1 < amount ? CLG_DEPTH_ADVICE : CLG_DEPTH_TITLE;
        if (amount == CLG_EVERYTHING) {
            depth = CLG_DEPTH_EVIDENCE;
            fputc('\n', terminal->stream);
        }
        clg_report_print_finding(terminal, analysis, i, depth);
    }
}

static void section_hint(const ClgTerminal *terminal, const ClgSummary *summary, uint32_t amount)
{
    if (amount == CLG_EVERYTHING || summary->model->n_calls == 0)
        return;
    uint32_t count = clg_analysis_count_ranked(summary->analysis);
    const char *causes = count > CLG_LARGEST_CAUSES ? clg_phrase("all %u causes, ", count) : "";
    clg_terminal_paragraph(terminal, CLG_STYLE_FAINT, "",
                           clg_phrase("--all shows %s%severy row of every table.", causes,
                                      count > 0 ? "the evidence, minor faults, and " : ""),
                           0);
}

typedef enum {
    MISHAPS,
    FINDINGS,
    TRIALS,
    MINOR_FAULTS,
    WALL_TIME,
    STEPS,
    IDLE_CODE,
    RANGES,
    FUNCTIONS,
    PROCESSES,
    DEVICES,
    QUEUES,
    THREADS,
    KERNELS,
    EXAMINATIONS,
    TRANSFERS,
    MEMORY,
    BLOCKING,
    OTHER_CALLS,
    TRUST,
    HINT,
    N_SECTIONS,
    SPACING = N_SECTIONS, /* the blank lines between sections */
} SectionId;

static ClgSection *const sections[N_SECTIONS] = {
    [MISHAPS] = clg_report_print_mishaps,
    [FINDINGS] = section_findings,
    [TRIALS] = clg_section_trials,
    [MINOR_FAULTS] = clg_section_minor_faults,
    [WALL_TIME] = clg_section_wall_time,
    [STEPS] = clg_section_steps,
    [IDLE_CODE] = clg_section_idle_code,
    [RANGES] = clg_section_ranges,
    [FUNCTIONS] = clg_section_functions,
    [PROCESSES] = clg_section_processes,
    [DEVICES] = clg_section_devices,
    [QUEUES] = clg_section_queues,
    [THREADS] = clg_section_threads,
    [KERNELS] = clg_section_kernels,
    [EXAMINATIONS] = clg_section_examinations,
    [TRANSFERS] = clg_section_transfers,
    [MEMORY] = clg_section_memory,
    [BLOCKING] = clg_section_blocking_calls,
    [OTHER_CALLS] = clg_section_other_calls,
    [TRUST] = clg_section_trust,
    [HINT] = section_hint,
};

typedef struct {
    SectionId section;
    uint32_t amount;
} Step;

/* clang-format off */
static const Step required_steps[] = {
    {MISHAPS, 1}, {FINDINGS, 1}, {WALL_TIME, 1}, {TRUST, 1}, {HINT, 1},
};

/* In order of importance. Each is taken if the page still fits. */
static const Step optional_steps[] = {
    {FINDINGS, 2}, {MISHAPS, 2}, {PROCESSES, 1}, {DEVICES, 2}, {TRUST, 2}, {KERNELS, 1},
    {EXAMINATIONS, 4},
    {BLOCKING, 1}, {STEPS, 1}, {STEPS, 2}, {IDLE_CODE, 2}, {OTHER_CALLS, 1}, {RANGES, 3},
    {FINDINGS, 3}, {MISHAPS, 4}, {QUEUES, 1}, {THREADS, 1}, {TRANSFERS, 1}, {MEMORY, 1},
    {FINDINGS, 4}, {THREADS, 2}, {QUEUES, 2}, {KERNELS, 2}, {FUNCTIONS, 4}, {PROCESSES, 3},
    {KERNELS, 4}, {STEPS, 3}, {SPACING, 1}, {IDLE_CODE, 4}, {FUNCTIONS, 8}, {BLOCKING, 2},
    {OTHER_CALLS, 2}, {TRANSFERS, 2}, {RANGES, 6}, {MEMORY, 3}, {TRUST, 4}, {WALL_TIME, 2},
    {BLOCKING, 3}, {QUEUES, 4}, {PROCESSES, 4}, {DEVICES, 4}, {THREADS, 4}, {TRANSFERS, 4},
    {MEMORY, 4}, {KERNELS, 6}, {BLOCKING, 5}, {OTHER_CALLS, 4}, {FUNCTIONS, 12}, {QUEUES, 8},
    {PROCESSES, 8}, {KERNELS, 10},
};
/* clang-format on */

typedef struct {
    uint32_t amounts[N_SECTIONS + 1];
    size_t lines[N_SECTIONS];
} Layout;

static size_t count_lines(const ClgTerminal *terminal, const ClgSummary *summary, Step step)
{
    char *text = NULL;
    size_t length = 0;
    ClgTerminal draft = *terminal;
    draft.stream = open_memstream(&text, &length);
    if (draft.stream == NULL)
        g_error("out of memory");
    sections[step.section](&draft, summary, step.amount);
    fclose(draft.stream);
    size_t lines = 0;
    for (size_t i = 0; i < length; i++)
        lines += text[i] == '\n';
    free(text);
    return lines;
}

static Layout with_step(Layout layout, const ClgTerminal *terminal, const ClgSummary *summary,
                        Step step)
{
    layout.amounts[step.section] = step.amount;
    if (step.section != SPACING)
        layout.lines[step.section] = count_lines(terminal, summary, step);
    return layout;
}

static bool is_spaced(const Layout *layout, SectionId section)
{
    return layout->amounts[SPACING] > 0 && section != HINT;
}

static size_t height_of(const Layout *layout)
{
    size_t height = 0;
    for (SectionId i = 0; i < N_SECTIONS; i++)
        height += layout->lines[i] + (height > 0 && layout->lines[i] > 0 && is_spaced(layout, i));
    return height;
}

static Layout fit_screen(const ClgTerminal *terminal, const ClgSummary *summary)
{
    Layout layout = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(required_steps); i++)
        layout = with_step(layout, terminal, summary, required_steps[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(optional_steps); i++) {
        Layout larger = with_step(layout, terminal, summary, optional_steps[i]);
        if (height_of(&larger) + ROWS_FOR_PROMPT <= MIN(terminal->rows, MOST_ROWS))
            layout = larger;
    }
    return layout;
}

static Layout hold_everything(const ClgTerminal *terminal, const ClgSummary *summary)
{
    Layout layout = {0};
    for (SectionId i = 0; i <= SPACING; i++)
        layout = with_step(layout, terminal, summary, (Step){i, CLG_EVERYTHING});
    return layout;
}

void clg_report_print_text(const ClgSummary *summary, bool all)
{
    ClgTerminal terminal = clg_terminal_for(stdout);
    terminal.shows_all = all;
    Layout layout = all ? hold_everything(&terminal, summary) : fit_screen(&terminal, summary);
    bool begun = false;
    for (SectionId i = 0; i < N_SECTIONS; i++) {
        if (layout.lines[i] == 0)
            continue;
        if (begun && is_spaced(&layout, i))
            putchar('\n');
        sections[i](&terminal, summary, layout.amounts[i]);
        begun = true;
    }
}
