#include "libtrace/summary/parts.h"

#include "libtrace/analysis/base/support.h"
#include "libtrace/analysis/base/thresholds.h"
#include "libtrace/analysis/findings/dominant.h"
#include "libtrace/model/describe.h"
#include "libtrace/model/phrase.h"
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

static const char *phrase_kernels(const ClgSummary *summary, const char *share)
{
    const ClgAnalysis *analysis = summary->analysis;
    g_autoptr(GArray) kernels = clg_list_dominant_kernels(analysis);
    if (kernels->len == 0)
        return clg_phrase("Kernels take %s.", share);
    const ClgShape *first =
        &summary->model->shapes[g_array_index(kernels, ClgDominantKernel, 0).shape];
    return clg_phrase(
        "Kernels take %s, above all %s%s.", share, clg_phrase_take(clg_describe_shape(first)),
        summary->model->n_examinations == 0 ? "; 'clgantt try -- PROGRAM' examines them" : "");
}

static const char *phrase_transfers(const ClgSummary *summary, const char *share)
{
    const ClgModel *model = summary->model;
    uint64_t bytes = 0;
    uint32_t count = 0;
    for (ClgIndex i = 0; i < model->n_commands; i++) {
        const ClgShape *shape = clg_command_shape(model, i);
        if (clg_command_kind_is_transfer(shape->kind)) {
            bytes += (uint64_t)MAX(0, shape->bytes);
            count++;
        }
    }
    ClgTime untouched = 0;
    for (const ClgTransfer *transfer = model->transfers;
         transfer < model->transfers + model->n_transfers; transfer++) {
        if (transfer->host_memory == CLG_HOST_MEMORY_UNTOUCHED &&
            clg_has_times(model, transfer->command))
            clg_time_add(&untouched, clg_length_of_command(model, transfer->command));
    }
    const char *why = clg_rule_coverage(summary->analysis, "repeated-transfer")->reason;
    if (why == NULL)
        why = "few of them repeat an earlier one";
    if (untouched > summary->analysis->part_ns[CLG_PART_TRANSFERS] / 2)
        why = "most of that time goes to page faults in fresh host memory";
    return clg_phrase("Transfers take %s, for %s in %s; %s.", share,
                      clg_phrase_take(clg_describe_bytes(bytes)),
                      clg_phrase_counted(count, "command"), why);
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
        return "";
    return clg_phrase(", most of all %s %s at %s", preposition, model->sites[site].function,
                      clg_phrase_place(clg_stack_own_frame(model, model->sites[site].stack)));
}

static const char *phrase_host_work(const ClgSummary *summary, const char *share)
{
    const ClgAnalysis *analysis = summary->analysis;
    const ClgIdleCode *code = clg_largest_gap_code(analysis);
    if (code != NULL && code->is_pacing &&
        code->idle_ns >= analysis->part_ns[CLG_PART_HOST_WORK] / CLG_LARGE_PART)
        return clg_phrase("The program paces itself: it sleeps for %s, %s%s, which is no fault.",
                          clg_phrase_share(code->idle_ns, clg_working_time(analysis->part_ns)),
                          code->frame != CLG_NONE ? "in " : "",
                          clg_phrase_idle_code(summary->model, code));
    const char *spot = clg_phrase_hot_spot(analysis, CLG_PART_HOST_WORK);
    return clg_phrase("The device waits for the host's own code for %s%s.", share,
                      spot != NULL
                          ? clg_phrase(", most of all %s", spot)
                          : phrase_where(summary, "before", 1U << CLG_CAUSE_HOST_COMPUTING));
}

static const char *phrase_latency(const ClgSummary *summary, const char *share)
{
    uint32_t count = MAX(1, summary->model->n_commands);
    ClgTime each = summary->analysis->part_ns[CLG_PART_LATENCY] / count;
    if (each > CLG_MOST_ROUND_TRIPS * (CLG_DEFAULT_LAUNCH + CLG_DEFAULT_WAKE))
        return clg_phrase("Commands start late for %s%s; the trace does not show why.", share,
                          phrase_where(summary, "after",
                                       1U << CLG_CAUSE_UNKNOWN | 1U << CLG_CAUSE_HELD_BY_RUNTIME |
                                           1U << CLG_CAUSE_LAUNCH_LATENCY));
    return clg_phrase("Starting commands and waking the host take %s, %s for each of %s, which is "
                      "the usual price of a command.",
                      share, clg_phrase_time(each), clg_phrase_counted(count, "command"));
}

const char *clg_phrase_part(const ClgSummary *summary, ClgPart part)
{
    const ClgTime *parts = summary->analysis->part_ns;
    const char *share = clg_phrase_share(parts[part], clg_working_time(parts));
    switch (part) {
    case CLG_PART_KERNELS:
        return phrase_kernels(summary, share);
    case CLG_PART_TRANSFERS:
        return phrase_transfers(summary, share);
    case CLG_PART_LATENCY:
        return phrase_latency(summary, share);
    default:
        return phrase_host_work(summary, share);
    }
}
