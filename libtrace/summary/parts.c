#include "libtrace/summary/parts.h"

#include "libtrace/analysis/base/support.h"
#include "libtrace/analysis/base/thresholds.h"
#include "libtrace/analysis/findings/dominant.h"
#include "libtrace/model/describe.h"
#include "libtrace/model/phrase.h"
#include "libtrace/summary/claim.h"
#include "libtrace/summary/host-words.h"

static const ClgPart working_parts[] = {CLG_PART_KERNELS, CLG_PART_TRANSFERS, CLG_PART_HOST_WORK,
                                        CLG_PART_LATENCY};

/* Each finding's time is shared out among the parts that it is about, by their size. A part is
 * accounted for once half of it is, or once what is left is small. */
unsigned clg_find_unexplained_parts(const ClgAnalysis *analysis)
{
    double explained[CLG_N_PARTS] = {0};
    for (uint32_t i = 0; i < clg_analysis_count_ranked(analysis); i++) {
        const ClgFinding *finding = analysis->ranking[i];
        if (finding->rank >= CLG_RANK_ASIDE)
            break;
        double whole = 1;
        for (ClgPart part = 0; part < CLG_N_PARTS; part++)
            whole += finding->parts & 1U << part ? (double)analysis->part_ns[part] : 0;
        for (ClgPart part = 0; part < CLG_N_PARTS; part++)
            explained[part] += finding->parts & 1U << part
                                   ? (double)(finding->saving_ns + finding->cost_ns) / whole
                                   : 0;
    }
    double least =
        (double)MAX(clg_working_time(analysis->part_ns) / CLG_LARGE_PART, CLG_LEAST_SAVING);
    unsigned parts = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(working_parts); i++) {
        ClgPart part = working_parts[i];
        if (explained[part] < 0.5 &&
            (double)analysis->part_ns[part] * (1 - explained[part]) > least)
            parts |= 1U << part;
    }
    return parts;
}

const char *clg_name_kernel_to_examine(const ClgAnalysis *analysis)
{
    ClgDominantKernel kernel;
    bool matters = clg_find_unexamined_kernel(analysis, false, &kernel) &&
                   (clg_count_causes(analysis) == 0 ||
                    kernel.total_ns >= clg_running_time(analysis) / CLG_LARGE_PART);
    return matters ? analysis->model->shapes[kernel.shape].name : NULL;
}

static const char *phrase_kernels(const ClgSummary *summary)
{
    g_autoptr(GArray) kernels = clg_list_dominant_kernels(summary->analysis);
    if (kernels->len == 0)
        return NULL;
    g_autofree char *name = clg_describe_shape(
        &summary->model->shapes[g_array_index(kernels, ClgDominantKernel, 0).shape]);
    return clg_phrase("above all %s", clg_phrase_name(name));
}

static const char *phrase_transfers(const ClgSummary *summary)
{
    const ClgModel *model = summary->model;
    ClgTime untouched = 0;
    for (const ClgTransfer *transfer = model->transfers;
         transfer < model->transfers + model->n_transfers; transfer++) {
        if (transfer->host_memory == CLG_HOST_MEMORY_UNTOUCHED &&
            clg_has_times(model, transfer->command))
            clg_time_add(&untouched, clg_length_of_command(model, transfer->command));
    }
    if (untouched > summary->analysis->part_ns[CLG_PART_TRANSFERS] / 2)
        return "mostly for page faults in fresh host memory";
    uint64_t bytes = 0;
    for (ClgIndex i = 0; i < model->n_shapes; i++)
        bytes += (uint64_t)MAX(0, model->shapes[i].bytes) * summary->commands_by_shape[i];
    return bytes > 0 ? clg_phrase("for %s", clg_phrase_bytes(bytes)) : NULL;
}

/* The site behind most of the devices' gaps with these causes, as bits; or CLG_NONE. */
static ClgIndex find_site_of_gaps(const ClgAnalysis *analysis, unsigned causes)
{
    const ClgModel *model = analysis->model;
    g_autofree ClgTime *idle = g_new0(ClgTime, model->n_sites + 1);
    ClgIndex most = CLG_NONE;
    for (const ClgActivity *device = analysis->devices;
         device < analysis->devices + model->n_devices; device++) {
        for (uint32_t i = 0; i < device->n_gaps; i++) {
            const ClgGap *gap = &device->gaps[i];
            if (!(causes & 1U << gap->cause) || gap->call == CLG_NONE ||
                clg_call_site(model, gap->call)->kind == CLG_CALL_BUILD)
                continue;
            ClgIndex site = model->calls[gap->call].site;
            clg_time_add(&idle[site], gap->end_ns - gap->begin_ns);
            most = most == CLG_NONE || idle[site] > idle[most] ? site : most;
        }
    }
    return most;
}

static const char *phrase_where(const ClgSummary *summary, const char *preposition, unsigned causes)
{
    const ClgModel *model = summary->model;
    ClgIndex site = find_site_of_gaps(summary->analysis, causes);
    if (site == CLG_NONE)
        return NULL;
    return clg_phrase(
        "most of all %s %s", preposition,
        clg_phrase_name(clg_phrase_place(clg_stack_own_frame(model, model->sites[site].stack))));
}

static const char *phrase_host_work(const ClgSummary *summary)
{
    const ClgAnalysis *analysis = summary->analysis;
    const ClgIdleCode *code = clg_largest_gap_code(analysis);
    if (code != NULL && code->is_pacing &&
        code->idle_ns >= analysis->part_ns[CLG_PART_HOST_WORK] / CLG_LARGE_PART)
        return clg_phrase("as the program paces itself and sleeps for %s",
                          clg_phrase_time(code->idle_ns));
    const char *spot = clg_phrase_hot_spot(analysis, CLG_PART_HOST_WORK);
    return spot != NULL ? spot : phrase_where(summary, "before", 1U << CLG_CAUSE_HOST_COMPUTING);
}

static const char *phrase_latency(const ClgSummary *summary)
{
    ClgTime each =
        summary->analysis->part_ns[CLG_PART_LATENCY] / MAX(1, summary->model->n_commands);
    if (each <= CLG_MOST_ROUND_TRIPS * (CLG_DEFAULT_LAUNCH + CLG_DEFAULT_WAKE))
        return clg_phrase("%s for each command", clg_phrase_time(each));
    return phrase_where(summary, "after",
                        1U << CLG_CAUSE_UNKNOWN | 1U << CLG_CAUSE_HELD_BY_RUNTIME |
                            1U << CLG_CAUSE_LAUNCH_LATENCY);
}

const char *clg_phrase_part(const ClgSummary *summary, ClgPart part)
{
    switch (part) {
    case CLG_PART_KERNELS:
        return phrase_kernels(summary);
    case CLG_PART_TRANSFERS:
        return phrase_transfers(summary);
    case CLG_PART_LATENCY:
        return phrase_latency(summary);
    case CLG_PART_HOST_WORK:
        return phrase_host_work(summary);
    case CLG_PART_STARTUP:
    case CLG_PART_TEARDOWN:
        return clg_phrase_hot_spot(summary->analysis, part);
    default:
        return NULL;
    }
}

ClgTime clg_running_time(const ClgAnalysis *analysis)
{
    return analysis->wall_ns - clg_left_out_time(analysis->part_ns) - analysis->trust.distortion_ns;
}

bool clg_part_is_running_time(const ClgAnalysis *analysis, ClgPart part)
{
    return part == CLG_PART_TIMING ? !analysis->trust.distorted : part < CLG_PART_STOPPED;
}
