/* Lays the sections out so that they fit one screen. */
#include "cli/report/head.h"
#include "cli/report/kernels.h"
#include "cli/report/relevance.h"
#include "cli/report/report.h"
#include "cli/report/sections.h"
#include "cli/report/trials.h"
#include "libtrace/model/phrase.h"
#include "libtrace/summary/claim.h"
#include "libtrace/summary/host-words.h"
#include "libtrace/summary/trial-words.h"

#include <stdlib.h>

enum { ROWS_FOR_PROMPT = 2, MOST_ASIDES = 2 };

static void section_verdict(const ClgTerminal *terminal, const ClgSummary *summary, uint32_t amount)
{
    const char *extent = clg_phrase_extent(summary->analysis);
    clg_report_print_mishaps(terminal, summary, amount);
    clg_report_print_verdict(terminal, summary);
    if (summary->model->n_cuts > 0)
        clg_terminal_paragraph(terminal, CLG_STYLE_PLAIN,
                               "Part: ", clg_phrase_window(summary->model), 0);
    if (extent != NULL)
        clg_terminal_paragraph(terminal, CLG_STYLE_PLAIN, "Recorded: ", extent, 0);
}

/* 1: the first cause; 2: also the titles of the next two; 3: with their next steps. */
static void section_causes(const ClgTerminal *terminal, const ClgSummary *summary, uint32_t amount)
{
    const ClgAnalysis *analysis = summary->analysis;
    bool all = amount == CLG_EVERYTHING;
    uint32_t count = all ? clg_analysis_count_ranked(analysis)
                         : MIN(clg_count_causes(analysis), amount == 1 ? 1 : CLG_LARGEST_CAUSES);
    for (uint32_t i = 0; i < count; i++) {
        if (i > 0 && amount > 2)
            fputc('\n', terminal->stream);
        clg_report_print_finding(terminal, analysis, i,
                                 all          ? CLG_DEPTH_EVIDENCE
                                 : i == 0     ? CLG_DEPTH_MESSAGE
                                 : amount > 2 ? CLG_DEPTH_STEP
                                              : CLG_DEPTH_TITLE);
    }
}

static const char *phrase_aside(const ClgFinding *finding)
{
    if (finding->rank != CLG_RANK_REFUTED)
        return clg_phrase("It costs %s.", finding->is_lead ? finding->cost : "no wall time");
    const char *remark = finding->trial->remark;
    return clg_phrase("A fix was tried: %s.%s%s", clg_phrase_trial(finding->trial),
                      remark != NULL ? " " : "", remark != NULL ? remark : "");
}

/* A line for each fault that costs no wall time, or that a trial has refuted. */
static void section_asides(const ClgTerminal *terminal, const ClgSummary *summary, uint32_t amount)
{
    const ClgAnalysis *analysis = summary->analysis;
    uint32_t n_printed = 0;
    for (uint32_t i = clg_count_causes(analysis);
         i < clg_analysis_count_ranked(analysis) && n_printed < amount && !terminal->shows_all;
         i++) {
        const ClgFinding *finding = analysis->ranking[i];
        if (finding->saving_ns > 0)
            continue;
        clg_terminal_paragraph(
            terminal, CLG_STYLE_PLAIN, n_printed++ == 0 ? "Also: " : "      ",
            clg_phrase("%s at %s. %s", clg_phrase_title(summary->model, finding),
                       clg_phrase_place(clg_frame_at(summary->model, finding->frame)),
                       phrase_aside(finding)),
            0);
    }
}

static void section_footer(const ClgTerminal *terminal, const ClgSummary *summary, uint32_t amount)
{
    clg_report_print_next_step(terminal, summary);
    if (amount > 1)
        clg_section_run(terminal, summary, amount);
    if (amount == CLG_EVERYTHING || summary->model->n_calls == 0)
        return;
    uint32_t count = clg_analysis_count_ranked(summary->analysis);
    clg_terminal_paragraph(
        terminal, CLG_STYLE_FAINT, "More: ",
        clg_phrase("--all for %sthe evidence and every table; 'clgantt view' for the timeline.",
                   count > CLG_LARGEST_CAUSES ? clg_phrase("all %u causes, ", count) : ""),
        0);
}

typedef enum {
    VERDICT,
    CAUSES,
    ASIDES,
    TRIALS,
    MINOR_FAULTS,
    TIME,
    CRITICAL_PATH,
    KERNELS,
    EXAMINATIONS,
    TRANSFERS,
    STEPS,
    LARGEST_GAP,
    IDLE_CODE,
    RANGES,
    FUNCTIONS,
    PROCESSES,
    DEVICES,
    QUEUES,
    THREADS,
    MEMORY,
    BLOCKING,
    OTHER_CALLS,
    TRUST,
    FOOTER,
    N_SECTIONS,
    SPACING = N_SECTIONS, /* the blank lines between sections */
} SectionId;

static ClgSection *const sections[N_SECTIONS] = {
    [VERDICT] = section_verdict,
    [CAUSES] = section_causes,
    [ASIDES] = section_asides,
    [TRIALS] = clg_section_trials,
    [MINOR_FAULTS] = clg_section_minor_faults,
    [TIME] = clg_section_time,
    [CRITICAL_PATH] = clg_section_critical_path,
    [KERNELS] = clg_section_kernels,
    [EXAMINATIONS] = clg_section_examinations,
    [TRANSFERS] = clg_section_transfers,
    [STEPS] = clg_section_steps,
    [LARGEST_GAP] = clg_section_largest_gap,
    [IDLE_CODE] = clg_section_idle_code,
    [RANGES] = clg_section_ranges,
    [FUNCTIONS] = clg_section_functions,
    [PROCESSES] = clg_section_processes,
    [DEVICES] = clg_section_devices,
    [QUEUES] = clg_section_queues,
    [THREADS] = clg_section_threads,
    [MEMORY] = clg_section_memory,
    [BLOCKING] = clg_section_blocking_calls,
    [OTHER_CALLS] = clg_section_other_calls,
    [TRUST] = clg_section_trust,
    [FOOTER] = section_footer,
};

typedef struct {
    SectionId section;
    uint32_t amount;
    ClgRelevance *matters; /* NULL if it always does */
} Step;

static const Step required_steps[] = {
    {VERDICT, 1, NULL}, {CAUSES, 1, NULL}, {TIME, 3, NULL}, {TRUST, 1, NULL}, {FOOTER, 1, NULL}};

/* In order of importance. Each is taken if the page still fits. */
static const Step optional_steps[] = {
    {CAUSES, 2, NULL},
    {VERDICT, 2, NULL},
    {KERNELS, 1, clg_kernels_matter},
    {SPACING, 1, NULL},
    {CAUSES, 3, NULL},
    {TRUST, 2, NULL},
    {TIME, 5, NULL},
    {KERNELS, 4, clg_kernels_matter},
    {PROCESSES, 3, NULL},
    {ASIDES, MOST_ASIDES, NULL},
    {EXAMINATIONS, 2, NULL},
    {STEPS, 1, clg_steps_matter},
    {RANGES, 5, NULL},
    {DEVICES, 3, clg_overlap_matters},
    {THREADS, 3, clg_workers_matter},
    {TRANSFERS, 2, clg_transfers_matter},
    {IDLE_CODE, 3, clg_host_work_matters},
    {LARGEST_GAP, 1, clg_largest_gap_matters},
    {BLOCKING, 2, clg_waits_matter},
    {OTHER_CALLS, 2, clg_calls_matter},
    {FOOTER, 2, NULL},
    {VERDICT, 4, NULL},
    {TRUST, 4, NULL},
};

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

static size_t height_of(const Layout *layout)
{
    size_t height = 0;
    for (SectionId i = 0; i < N_SECTIONS; i++)
        height +=
            layout->lines[i] + (height > 0 && layout->lines[i] > 0 && layout->amounts[SPACING] > 0);
    return height;
}

static Layout fit_screen(const ClgTerminal *terminal, const ClgSummary *summary)
{
    Layout layout = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(required_steps); i++)
        layout = with_step(layout, terminal, summary, required_steps[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(optional_steps); i++) {
        if (optional_steps[i].matters != NULL && !optional_steps[i].matters(summary))
            continue;
        Layout larger = with_step(layout, terminal, summary, optional_steps[i]);
        if (height_of(&larger) + ROWS_FOR_PROMPT <= terminal->rows)
            layout = larger;
    }
    return layout;
}

static Layout hold_everything(const ClgTerminal *terminal, const ClgSummary *summary)
{
    Layout layout = {0};
    for (SectionId i = 0; i <= SPACING; i++)
        layout = with_step(layout, terminal, summary, (Step){i, CLG_EVERYTHING, NULL});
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
        if (begun && layout.amounts[SPACING] > 0)
            putchar('\n');
        sections[i](&terminal, summary, layout.amounts[i]);
        begun = true;
    }
}
