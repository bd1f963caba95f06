#include "libtrace/summary/parts.h"

#include "libtrace/analysis/base/support.h"
#include "libtrace/analysis/graph/capacity.h"
#include "libtrace/model/describe.h"
#include "libtrace/model/phrase.h"
#include "libtrace/summary/host-words.h"

/* A kernel that fills this share of its device has little to gain from more work-groups. */
#define FULL_OCCUPANCY 0.75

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

typedef enum { FILLS_DEVICE, IS_TASK, IS_UNJUDGED, IS_MIDDLING, IS_NARROW, N_FORMS } Form;

typedef struct {
    Form form;          /* that takes most kernel time */
    const char *kernel; /* the longest in all of that form */
} Kernels;

static Form find_form(const ClgCapacity *capacity, const ClgShape *shape)
{
    if (shape->dimensions == 0 ||
        capacity->traits[capacity->model->queues[shape->queue].device]->units ==
            CLG_UNITS_SAY_NOTHING)
        return shape->dimensions == 0 && shape->name != NULL ? IS_TASK : IS_UNJUDGED;
    if (clg_shape_work_items(shape) <= 1)
        return IS_TASK;
    double occupancy = clg_capacity_occupancy(capacity, shape);
    return occupancy >= FULL_OCCUPANCY     ? FILLS_DEVICE
           : occupancy > CLG_LOW_OCCUPANCY ? IS_MIDDLING
                                           : IS_NARROW;
}

static Kernels survey_kernels(const ClgModel *model)
{
    g_autofree ClgTime *totals = g_new0(ClgTime, model->n_shapes + 1);
    for (ClgIndex i = 0; i < model->n_commands; i++) {
        if (clg_has_times(model, i) && clg_is_kernel(model, i))
            clg_time_add(&totals[model->commands[i].shape], clg_length_of_command(model, i));
    }
    ClgCapacity *capacity = clg_capacity_new(model);
    ClgTime by_form[N_FORMS] = {0};
    ClgIndex longest[N_FORMS] = {0};
    Form most = IS_UNJUDGED;
    for (ClgIndex i = 0; i < model->n_shapes; i++) {
        if (totals[i] == 0)
            continue;
        Form form = find_form(capacity, &model->shapes[i]);
        if (by_form[form] == 0 || totals[i] > totals[longest[form]])
            longest[form] = i;
        clg_time_add(&by_form[form], totals[i]);
        most = by_form[form] > by_form[most] ? form : most;
    }
    clg_capacity_free(capacity);
    return (Kernels){most, by_form[most] > 0
                               ? clg_phrase_take(clg_describe_shape(&model->shapes[longest[most]]))
                               : NULL};
}

bool clg_kernels_are_well_shaped(const ClgSummary *summary)
{
    return survey_kernels(summary->model).form < IS_MIDDLING;
}

static const char *phrase_kernels(const ClgSummary *summary, const char *share)
{
    static const char *const forms[N_FORMS] = {
        [FILLS_DEVICE] =
            ", in launches wide enough for the device, so only their code can make them shorter",
        [IS_TASK] = "",
        [IS_UNJUDGED] = "",
        [IS_MIDDLING] =
            ", in launches that fill about half of the device; more work-groups might help",
        [IS_NARROW] =
            ", in launches that leave most of the device empty, but are short or run beside others",
    };
    Kernels kernels = survey_kernels(summary->model);
    if (kernels.kernel == NULL)
        return clg_phrase("Kernels take %s.", share);
    return clg_phrase("Kernels take %s, above all %s%s.", share, kernels.kernel,
                      forms[kernels.form]);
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
