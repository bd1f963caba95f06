#include "libtrace/summary/host-words.h"

#include "libtrace/analysis/host/hot-spot.h"
#include "libtrace/model/describe.h"
#include "libtrace/model/phrase.h"
#include "libtrace/model/window.h"

enum { MOST_LISTED = 3, NEGLIGIBLE_PART = 20 };

static const char *phrase_code(const ClgModel *model, ClgIndex frame)
{
    return frame != CLG_NONE ? clg_phrase_take(clg_describe_code(&model->frames[frame]))
                             : "an unknown place";
}

static const char *phrase_site(const ClgModel *model, ClgIndex site)
{
    const ClgFrame *frame = clg_stack_own_frame(model, model->sites[site].stack);
    return frame != NULL && frame->file == NULL && frame->function != NULL
               ? frame->function
               : clg_phrase_place(frame);
}

static const char *join(const char *list, const char *separator, const char *item)
{
    return list != NULL ? clg_phrase("%s%s%s", list, separator, item) : item;
}

static const char *phrase_stretch(const ClgModel *model, const ClgIdleCode *code)
{
    const char *from = code->site_before != CLG_NONE ? phrase_site(model, code->site_before) : NULL;
    const char *to = code->site_after != CLG_NONE ? phrase_site(model, code->site_after) : NULL;
    if (from == NULL)
        return to != NULL ? clg_phrase("before %s", to) : phrase_code(model, CLG_NONE);
    if (to == NULL)
        return clg_phrase("after %s", from);
    return strcmp(from, to) == 0 ? clg_phrase("between calls from %s", from)
                                 : clg_phrase("between %s and %s", from, to);
}

const char *clg_phrase_idle_code(const ClgModel *model, const ClgIdleCode *code)
{
    const char *place =
        code->frame != CLG_NONE ? phrase_code(model, code->frame) : phrase_stretch(model, code);
    return code->part == CLG_PART_HOST_WORK
               ? place
               : clg_phrase("%s (%s)", place, clg_part_words(code->part));
}

bool clg_idle_code_matters(const ClgAnalysis *analysis, const ClgIdleCode *code, int part)
{
    if (code->part == CLG_PART_HOST_WORK)
        return code->idle_ns > clg_working_time(analysis->part_ns) / part;
    return code->frame != CLG_NONE && code->idle_ns > analysis->wall_ns / part;
}

static const char *phrase_how(const ClgModel *model, const ClgHotSpot *spot)
{
    const ClgIdleCode *code = &spot->code;
    if (clg_doing_is_in_call(code->doing))
        return model->sites[code->site_after].function;
    const char *how = clg_doing_words(code->doing);
    if (code->callee != NULL)
        how = clg_phrase("%s in %s", how, code->callee);
    else if (spot->is_spread)
        how = clg_phrase("%s in the functions that it calls", how);
    return code->is_helper ? clg_phrase("%s on another thread", how) : how;
}

const char *clg_phrase_hot_spot(const ClgAnalysis *analysis, ClgPart part)
{
    ClgTime least_ns = analysis->part_ns[part] / CLG_LARGE_PART;
    g_autoptr(GArray) stacks = clg_select_host_work(analysis->idle_stacks, part);
    g_auto(ClgHotSpot) spot = clg_take_hot_spot(analysis->model, stacks, least_ns);
    if (spot.code.idle_ns <= analysis->part_ns[part] / 4 || spot.code.frame == CLG_NONE)
        return NULL;
    g_autofree char *function = clg_describe_function(&analysis->model->frames[spot.code.frame]);
    return clg_phrase("%s in %s", clg_phrase_time(spot.code.idle_ns), clg_phrase_name(function));
}

const char *clg_phrase_loop(const ClgModel *model, const ClgLoop *loop)
{
    return phrase_code(model, loop->frame);
}

static const char *phrase_item(const ClgModel *model, const ClgStepItem *item)
{
    if (item->shape != CLG_NONE)
        return clg_phrase_take(clg_describe_shape(&model->shapes[item->shape]));
    return clg_phrase("%s%s", item->is_before ? "the code before " : "",
                      phrase_code(model, item->frame));
}

const char *clg_phrase_steps(const ClgModel *model, const ClgLoop *loop)
{
    return clg_phrase("%s of %s (median; 95%% within %s) from %s",
                      clg_phrase_counted(loop->n_steps, "step"), clg_phrase_time(loop->median_ns),
                      clg_phrase_time(loop->p95_ns), clg_phrase_loop(model, loop));
}

const char *clg_phrase_step(const ClgModel *model, const ClgStepProfile *profile)
{
    const char *parts = NULL;
    for (unsigned left = (1U << CLG_N_DOINGS) - 1; left != 0;) {
        ClgDoing most = (ClgDoing)g_bit_nth_lsf(left, -1);
        for (ClgDoing doing = most; doing < CLG_N_DOINGS; doing++)
            most = (left & 1U << doing) && profile->doing_ns[doing] > profile->doing_ns[most]
                       ? doing
                       : most;
        left &= ~(1U << most);
        if (profile->doing_ns[most] > profile->length_ns / NEGLIGIBLE_PART / 2)
            parts = join(parts, ", ",
                         clg_phrase("%s %s", clg_doing_words(most),
                                    clg_phrase_time(profile->doing_ns[most])));
    }
    const char *text = clg_phrase("The host is %s.", parts != NULL ? parts : "quick");
    if (profile->n_commands < 0.5)
        return text;
    text = clg_phrase("%s It enqueues %s", text,
                      clg_phrase_counted((uint64_t)(profile->n_commands + 0.5), "command"));
    const ClgStepItem *largest = profile->items;
    while (largest < profile->items + profile->n_items && largest->shape == CLG_NONE)
        largest++;
    if (largest == profile->items + profile->n_items)
        return clg_phrase("%s.", text);
    return clg_phrase("%s: kernels %s, transfers %s; above all %s (%s).", text,
                      clg_phrase_time(profile->kernels_ns), clg_phrase_time(profile->transfers_ns),
                      phrase_item(model, largest), clg_phrase_time(largest->ns));
}

const char *clg_phrase_excess(const ClgModel *model, const ClgStepProfile *excess)
{
    const char *list = NULL;
    for (uint32_t i = 0; i < MIN(excess->n_items, MOST_LISTED); i++) {
        const ClgStepItem *item = &excess->items[i];
        bool is_line = item->shape == CLG_NONE;
        const char *how = is_line ? clg_doing_words(item->doing) : "on the device";
        if (item->count >= 0.5)
            how = clg_phrase_counted((uint64_t)(item->count + 0.5),
                                     is_line ? "more call" : "more command");
        list = join(
            list, ", ",
            clg_phrase("%s (+%s, %s)", phrase_item(model, item), clg_phrase_time(item->ns), how));
    }
    return list;
}

static const char *phrase_moment(const ClgModel *model, ClgTime at_ns)
{
    ClgTime time = clg_trace_time(model, at_ns);
    if (time < 10 * CLG_SECOND)
        return clg_phrase_time(time);
    return clg_phrase("%" G_GINT64_FORMAT ".%02d s", time / CLG_SECOND,
                      (int)(time % CLG_SECOND / (CLG_SECOND / 100)));
}

/* Where the slow steps lie, if nearly all of them lie together. */
static const char *phrase_cluster(const ClgModel *model, const ClgLoop *loop)
{
    if (clg_span_length(loop->slow_stretch) == 0)
        return "";
    return clg_phrase(", from about %s to %s,", phrase_moment(model, loop->slow_stretch.begin_ns),
                      phrase_moment(model, loop->slow_stretch.end_ns));
}

const char *clg_phrase_slow_steps(const ClgModel *model, const ClgLoop *loop)
{
    if (loop->n_slow == 0)
        return NULL;
    const char *list = clg_phrase_excess(model, &loop->slow_excess);
    ClgSpan slowest = loop->slowest_span;
    return clg_phrase("%s%s take%s %s more%s%s. The slowest is step %u, %s at %s.",
                      clg_phrase_counted(loop->n_slow, "step"), phrase_cluster(model, loop),
                      loop->n_slow == 1 ? "s" : "", clg_phrase_time(loop->slow_excess.length_ns),
                      list != NULL ? ": " : "", list != NULL ? list : "", loop->slowest + 1,
                      clg_phrase_time(clg_span_length(slowest)),
                      phrase_moment(model, slowest.begin_ns));
}

const char *clg_phrase_filling(const ClgHost *host, ClgIndex thread, ClgSpan span)
{
    g_autoptr(GArray) stacks = clg_sum_thread_stacks(host, thread, span);
    ClgTime least_ns = clg_span_length(span) / NEGLIGIBLE_PART;
    const char *list = NULL;
    for (int i = 0; i < MOST_LISTED && stacks->len > 0; i++) {
        g_auto(ClgHotSpot) spot = clg_take_hot_spot(host->model, stacks, least_ns);
        if (i > 0 && spot.code.idle_ns < least_ns)
            break;
        list = join(list, "; ",
                    clg_phrase("%s %s (%s)",
                               clg_phrase_share(spot.code.idle_ns, clg_span_length(span)),
                               clg_phrase_idle_code(host->model, &spot.code),
                               phrase_how(host->model, &spot)));
    }
    return list;
}

static const ClgGap *find_largest_gap_of(const ClgActivity *device, ClgSpan span)
{
    if (device->n_gaps == 0)
        return NULL;
    const ClgGap *largest = &device->gaps[device->longest_gap];
    if (largest->begin_ns >= span.begin_ns && largest->begin_ns < span.end_ns)
        return largest;
    uint32_t first = 0;
    for (uint32_t past = device->n_gaps; first < past;) {
        uint32_t middle = first + (past - first) / 2;
        if (device->gaps[middle].begin_ns < span.begin_ns)
            first = middle + 1;
        else
            past = middle;
    }
    largest = NULL;
    for (uint32_t i = first; i < device->n_gaps && device->gaps[i].begin_ns < span.end_ns; i++) {
        if (largest == NULL || clg_gap_length(&device->gaps[i]) > clg_gap_length(largest))
            largest = &device->gaps[i];
    }
    return largest;
}

const ClgGap *clg_find_largest_gap(const ClgAnalysis *analysis, ClgSpan span)
{
    const ClgGap *largest = NULL;
    for (ClgIndex i = 0; i < analysis->model->n_devices; i++) {
        const ClgGap *gap = find_largest_gap_of(&analysis->devices[i], span);
        if (largest == NULL || (gap != NULL && clg_gap_length(gap) > clg_gap_length(largest)))
            largest = gap;
    }
    return largest;
}

const char *clg_phrase_gap(const ClgAnalysis *analysis, const ClgGap *gap)
{
    const ClgModel *model = analysis->model;
    ClgSpan span = {gap->begin_ns, gap->end_ns};
    const char *text = clg_phrase("%s at %s: %s", clg_phrase_time(clg_span_length(span)),
                                  phrase_moment(model, span.begin_ns), clg_gap_words(gap));
    if (gap->call == CLG_NONE || clg_span_length(span) <= 0)
        return clg_phrase("%s.", text);
    if (gap->cause == CLG_CAUSE_HOST_COMPUTING)
        return clg_phrase(
            "%s: %s.", text,
            clg_phrase_filling(analysis->host, clg_thread_of_call(model, gap->call), span));
    ClgIndex site = model->calls[gap->call].site;
    return clg_phrase("%s, for %s at %s.", text, model->sites[site].function,
                      phrase_site(model, site));
}

const char *clg_phrase_window(const ClgModel *model)
{
    const char *from = phrase_moment(model, 0);
    const char *to = phrase_moment(model, model->end_ns);
    return clg_phrase(
        "%s of the trace, %s%s.", clg_phrase_time(model->end_ns),
        model->n_cuts > 1 ? clg_phrase("in %s ", clg_phrase_counted(model->n_cuts, "piece")) : "",
        strcmp(from, to) == 0 ? clg_phrase("at %s", from) : clg_phrase("from %s to %s", from, to));
}

const char *clg_phrase_extent(const ClgAnalysis *analysis)
{
    const ClgModel *model = analysis->model;
    ClgTime before_ns = 0;
    bool ran_on = false;
    for (ClgIndex i = 0; i < model->n_processes && model->n_cuts == 0; i++) {
        clg_time_raise(&before_ns, model->processes[i].unrecorded_before_ns);
        ran_on |= model->processes[i].ran_on;
    }
    ClgTime paused_ns = analysis->part_ns[CLG_PART_NOT_RECORDED];
    if (before_ns == 0 && paused_ns == 0 && !ran_on)
        return NULL;
    return clg_phrase(
        "%s%s%s%s.", clg_phrase_time(model->end_ns - paused_ns),
        before_ns > 0 ? clg_phrase(", from %s into the run", clg_phrase_time(before_ns)) : "",
        paused_ns > 0 ? clg_phrase(", around pauses of %s", clg_phrase_time(paused_ns)) : "",
        ran_on
            ? clg_phrase(", up to %s, when the program still ran", clg_phrase_end_by_clock(model))
            : "");
}
