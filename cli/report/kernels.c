#include "cli/report/kernels.h"

#include "cli/report/head.h"
#include "libtrace/model/describe.h"
#include "libtrace/model/phrase.h"
#include "libtrace/summary/kernel-words.h"

const char *clg_phrase_kernel_line(const ClgExamination *examination, const ClgKernelLine *line)
{
    g_autofree char *file = clg_describe_kernel_file(examination, line);
    return clg_phrase_place(&(ClgFrame){.file = file, .line = line->line});
}

const char *clg_phrase_kernel_text(const ClgKernelLine *line)
{
    return clg_phrase_take(g_strstrip(g_strdelimit(g_strdup(line->text), "\t", ' ')));
}

void clg_print_kernel_leads(const ClgTerminal *terminal, const ClgModel *model, uint32_t *number)
{
    for (ClgIndex i = 0; i < model->n_kernel_leads; i++) {
        const ClgKernelLead *lead = &model->kernel_leads[i];
        const ClgKernelLine *line = &model->kernel_lines[lead->kernel_line];
        const ClgExamination *examination = &model->examinations[line->examination];
        fputc('\n', terminal->stream);
        clg_terminal_title(terminal, CLG_STYLE_WARNING, clg_phrase("%u. ", ++*number),
                           clg_phrase("%s: about %s of the work of %s", clg_rule_title(lead->rule),
                                      clg_phrase_share(lead->per_mille, 1000), examination->name),
                           lead->rule);
        clg_report_print_quotation(terminal, clg_phrase_kernel_line(examination, line),
                                   clg_phrase_kernel_text(line));
        clg_terminal_paragraph(terminal, CLG_STYLE_PLAIN, "   ", lead->message, 0);
        clg_terminal_paragraph(terminal, CLG_STYLE_PLAIN, "   Try: ", lead->advice, 0);
    }
}

void clg_section_examinations(const ClgTerminal *terminal, const ClgSummary *summary,
                              uint32_t amount)
{
    const ClgModel *model = summary->model;
    for (ClgIndex i = 0; i < MIN(model->n_examinations, amount); i++) {
        const ClgExamination *examination = &model->examinations[i];
        g_autofree char *name = clg_text_fit(examination->name, terminal->columns / 3);
        clg_terminal_paragraph(terminal, CLG_STYLE_PLAIN, clg_phrase("Kernel %s: ", name),
                               clg_phrase_examination(examination), 0);
    }
}

static void begin_line(JsonBuilder *json, const ClgKernelLine *line, uint32_t per_mille)
{
    json_builder_begin_object(json);
    clg_json_string(json, "file", line->file);
    clg_json_int(json, "line", line->line);
    clg_json_string(json, "text", line->text);
    clg_json_ratio(json, "share", per_mille, 1000);
}

void clg_json_examination(JsonBuilder *json, const ClgModel *model, ClgIndex index)
{
    const ClgExamination *examination = &model->examinations[index];
    clg_json_string(json, "name", examination->name);
    clg_json_int(json, "median_ns", examination->median_ns);
    clg_json_string(json, "efficiency", examination->efficiency);
    clg_json_string(json, "obstacle", examination->obstacle);
    clg_json_int(json, "work_items", examination->work_items);
    clg_json_begin_array(json, "leads");
    for (ClgIndex i = 0; i < model->n_kernel_leads; i++) {
        const ClgKernelLead *lead = &model->kernel_leads[i];
        if (model->kernel_lines[lead->kernel_line].examination != index)
            continue;
        begin_line(json, &model->kernel_lines[lead->kernel_line], lead->per_mille);
        clg_json_string(json, "rule", lead->rule);
        clg_json_string(json, "message", lead->message);
        clg_json_string(json, "advice", lead->advice);
        json_builder_end_object(json);
    }
    json_builder_end_array(json);
    clg_json_begin_array(json, "lines");
    for (ClgIndex i = 0; i < model->n_kernel_lines; i++) {
        const ClgKernelLine *line = &model->kernel_lines[i];
        if (line->examination != index)
            continue;
        begin_line(json, line, line->per_mille);
        for (ClgLineCount count = 0; count < CLG_N_COUNTS; count++)
            clg_json_int(json, clg_count_names[count], line->counts[count]);
        json_builder_end_object(json);
    }
    json_builder_end_array(json);
    clg_json_begin_array(json, "local_sizes");
    for (ClgIndex i = 0; i < model->n_size_timings; i++) {
        const ClgSizeTiming *timing = &model->size_timings[i];
        if (timing->examination != index)
            continue;
        json_builder_begin_object(json);
        clg_json_string(json, "local_size", clg_phrase_take(clg_describe_size_timing(timing)));
        clg_json_int(json, "duration_ns", timing->duration_ns);
        json_builder_end_object(json);
    }
    json_builder_end_array(json);
}
