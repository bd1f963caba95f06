#include "cli/kernel/print.h"
#include "cli/output/table.h"
#include "cli/report/kernels.h"
#include "libtrace/model/describe.h"
#include "libtrace/model/phrase.h"
#include "libtrace/summary/kernel-words.h"
#include "libtrace/summary/trial-words.h"

#include <string.h>

/* Of a longer kernel, only lines with at least this share are printed. */
enum { MOST_LINES = 60, LEAST_PER_MILLE = 5, MOST_LOG_LINES = 20 };

enum { N_NUMBER_COLUMNS = 10 };

const char *clg_phrase_saved_size(const ClgSavedLaunch *launch, const int64_t sizes[3])
{
    return clg_phrase_take(
        clg_describe_work_size((uint32_t)launch->dimensions, (const uint64_t *)sizes));
}

static const char *phrase_results(ClgResults results)
{
    static const char *const words[] = {
        [CLG_RESULTS_EQUAL] = "same results",
        [CLG_RESULTS_CLOSE] = "close results",
        [CLG_RESULTS_DIFFERENT] = "different results",
        [CLG_RESULTS_UNCHECKED] = "results unchecked",
    };
    return words[results];
}

/* "1.9 times faster (24.0 ms → 12.6 ms), same results" */
static const char *phrase_outcome(const ClgTrial *trial)
{
    if (trial->rounds == 0)
        return trial->outcome == CLG_TRIAL_FAILED         ? "failed"
               : trial->outcome == CLG_TRIAL_NOT_POSSIBLE ? "not possible"
                                                          : clg_phrase_trial(trial);
    ClgMeasurement measured = trial->stretch;
    ClgTime after_ns = MAX(1, measured.baseline_ns - measured.saving_ns);
    double factor = (double)MAX(after_ns, measured.baseline_ns) /
                    (double)MAX(1, MIN(after_ns, measured.baseline_ns));
    bool is_clear = trial->outcome == CLG_TRIAL_CHANGES_RESULT
                        ? measured.low_ns > 0 || measured.high_ns < 0
                        : trial->outcome == CLG_TRIAL_FASTER || trial->outcome == CLG_TRIAL_SLOWER;
    const char *speed = is_clear                              ? clg_phrase("%.*f times %s",
                                              factor < 1.5  ? 2
                                                                           : factor < 20 ? 1
                                                                                         : 0,
                                                                           factor, measured.saving_ns > 0 ? "faster" : "slower")
                        : trial->outcome == CLG_TRIAL_UNCLEAR ? "no clear change"
                                                              : "no gain";
    return clg_phrase("%s (%s → %s), %s", speed, clg_phrase_time(measured.baseline_ns),
                      clg_phrase_time(after_ns), phrase_results(trial->results));
}

static void print_remark(const ClgTerminal *terminal, const char *remark)
{
    g_auto(GStrv) lines = g_strsplit(remark != NULL ? remark : "", "\n", -1);
    for (int i = 0; lines[i] != NULL && i < MOST_LOG_LINES; i++)
        clg_terminal_paragraph(terminal, CLG_STYLE_PLAIN, "   ", lines[i], 0);
}

static void print_head(const ClgTerminal *terminal, const ClgCapture *capture,
                       const ClgExamination *examination, const ClgReplayReport *report,
                       const ClgTrial *edit)
{
    const ClgSavedLaunch *launch = &capture->launch;
    const char *local = clg_phrase_saved_size(launch, launch->local);
    const char *what = clg_phrase(
        "%s (%s%s%s) on %s", capture->kernel, clg_phrase_saved_size(launch, launch->global),
        local != NULL ? "/" : "", local != NULL ? local : "", report->device);
    const char *answer =
        edit != NULL ? phrase_outcome(edit)
        : examination->median_ns == CLG_NO_TIME
            ? "it could not be replayed"
            : clg_phrase("%s, %s%s", clg_phrase_time(examination->median_ns),
                         phrase_results(report->results),
                         report->results == CLG_RESULTS_EQUAL ? " as captured" : "");
    if (edit != NULL && edit->results != report->results)
        answer = clg_phrase("%s as the unedited replay, which differs from the capture", answer);
    clg_terminal_paragraph(terminal, CLG_STYLE_HEADING, "", clg_phrase("%s: %s.", what, answer), 0);
    print_remark(terminal, report->remark);
    if (examination->efficiency != NULL)
        clg_terminal_paragraph(terminal, CLG_STYLE_PLAIN, "", examination->efficiency, 0);
}

typedef enum { GROUP_WINNERS, GROUP_PRECISION, GROUP_OTHERS } Group;

static Group group_of(const ClgTrial *trial)
{
    if (trial->outcome != CLG_TRIAL_FASTER)
        return GROUP_OTHERS;
    return trial->results == CLG_RESULTS_CLOSE ? GROUP_PRECISION : GROUP_WINNERS;
}

static void print_trials(const ClgTerminal *terminal, const ClgReplayReport *report, Group group,
                         uint32_t *number)
{
    static const char *const titles[] = {NULL, "With a change of precision:", "Also tried:"};
    bool is_first = true;
    for (guint i = 0; i < report->trials->len; i++) {
        const ClgTrial *trial = &g_array_index(report->trials, ClgKernelTrial, i).trial;
        if (group_of(trial) != group)
            continue;
        if (is_first || group == GROUP_WINNERS)
            putchar('\n');
        if (is_first && titles[group] != NULL)
            clg_terminal_paragraph(terminal, CLG_STYLE_HEADING, "", titles[group], 0);
        is_first = false;
        if (group == GROUP_OTHERS) {
            clg_terminal_paragraph(terminal, CLG_STYLE_PLAIN, "-  ",
                                   clg_phrase("%.*s: %s.", (int)strlen(trial->change) - 1,
                                              trial->change, phrase_outcome(trial)),
                                   0);
        } else {
            clg_terminal_paragraph(terminal, CLG_STYLE_GOOD, clg_phrase("%u. ", ++*number),
                                   clg_phrase("%s: %s", trial->rule, phrase_outcome(trial)), 0);
            clg_terminal_paragraph(terminal, CLG_STYLE_PLAIN, "   Edit: ", trial->change, 0);
        }
        if (group != GROUP_OTHERS || trial->rounds == 0)
            print_remark(terminal, trial->remark);
    }
}

static void add_line(ClgTextTable *table, const ClgModel *model, const ClgKernelLine *line,
                     size_t indent)
{
    for (int column = 0; column < CLG_N_LINE_COLUMNS; column++)
        CLG_TEXT_TABLE_ADD(table, clg_phrase_line_cell(model, line, column));
    g_autofree char *text =
        g_strdelimit(g_strdup(line->text + MIN(indent, strlen(line->text))), "\t", ' ');
    CLG_TEXT_TABLE_ADD(table, clg_phrase("%u", line->line), text);
}

/* Of a long kernel, only the lines that matter. */
static GPtrArray *choose_lines(const ClgModel *model)
{
    GPtrArray *lines = g_ptr_array_new();
    for (ClgIndex i = 0; i < model->n_kernel_lines; i++) {
        if (model->n_kernel_lines <= MOST_LINES ||
            model->kernel_lines[i].per_mille >= LEAST_PER_MILLE)
            g_ptr_array_add(lines, &model->kernel_lines[i]);
    }
    return lines;
}

/* The blanks that all lines of this file begin with. */
static size_t measure_indent(const GPtrArray *lines, const char *file)
{
    size_t indent = SIZE_MAX;
    CLG_FOR_EACH (ClgKernelLine, line, lines) {
        size_t blanks = strspn(line->text, " \t");
        if (line->file == file && line->text[blanks] != '\0')
            indent = MIN(indent, blanks);
    }
    return indent;
}

/* A file's name has a row of its own, as a column of names would leave no room for the source. */
static void add_file(ClgTextTable *table, const char *file)
{
    for (int i = 0; i < N_NUMBER_COLUMNS; i++)
        CLG_TEXT_TABLE_ADD(table, NULL);
    g_autofree char *name = file != NULL ? g_path_get_basename(file) : NULL;
    clg_text_table_add_cell(table, CLG_STYLE_HEADING,
                            clg_phrase("In %s:", name != NULL ? name : "the program's source"));
}

static void print_lines(const ClgTerminal *terminal, const ClgModel *model)
{
    const ClgExamination *examination = model->examinations;
    g_autoptr(GPtrArray) lines = choose_lines(model);
    const ClgKernelLine *first = lines->len > 0 ? lines->pdata[0] : model->kernel_lines;
    bool has_several_files = false;
    CLG_FOR_EACH (ClgKernelLine, line, lines)
        has_several_files |= line->file != first->file;
    const char *file = has_several_files ? NULL : first->file;
    clg_terminal_paragraph(
        terminal, CLG_STYLE_HEADING, "",
        clg_phrase("What a work-item does%s%s, from %s of them:", file != NULL ? " in " : "",
                   file != NULL ? file : "", clg_phrase_count(examination->work_items)),
        0);
    g_autoptr(ClgTextTable) table = clg_text_table_new();
    clg_text_table_add_columns(table, CLG_COLUMN_NUMBER, clg_line_titles, CLG_N_LINE_COLUMNS);
    CLG_TEXT_TABLE_ADD_NUMBERS(table, "line");
    clg_text_table_add_column(table, CLG_COLUMN_NAME, "");
    const ClgKernelLine *previous = NULL;
    size_t indent = 0;
    CLG_FOR_EACH (ClgKernelLine, line, lines) {
        if (previous == NULL || line->file != previous->file) {
            indent = measure_indent(lines, line->file);
            if (has_several_files)
                add_file(table, line->file);
        }
        add_line(table, model, line, indent);
        previous = line;
    }
    clg_text_table_print(table, terminal, 0);
}

void clg_kernel_print_text(const ClgCapture *capture, const ClgModel *model,
                           const ClgReplayReport *report)
{
    ClgTerminal terminal = clg_terminal_for(stdout);
    const ClgExamination *examination = model->examinations;
    const ClgTrial *first =
        report->trials->len > 0 ? &g_array_index(report->trials, ClgKernelTrial, 0).trial : NULL;
    const ClgTrial *edit = first != NULL && strcmp(first->rule, CLG_EDIT_RULE) == 0 ? first : NULL;
    print_head(&terminal, capture, examination, report, edit);
    uint32_t number = 0;
    if (edit == NULL)
        print_trials(&terminal, report, GROUP_WINNERS, &number);
    clg_print_kernel_leads(&terminal, model, &number);
    for (Group group = GROUP_PRECISION; edit == NULL && group <= GROUP_OTHERS; group++)
        print_trials(&terminal, report, group, &number);
    if (model->n_kernel_lines > 0) {
        putchar('\n');
        print_lines(&terminal, model);
    } else if (examination->obstacle != NULL && examination->median_ns != CLG_NO_TIME) {
        putchar('\n');
        clg_terminal_paragraph(&terminal, CLG_STYLE_PLAIN,
                               "Lines are not counted: ", clg_phrase("%s.", examination->obstacle),
                               0);
    }
}
