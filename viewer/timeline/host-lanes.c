/* The rows of a process's threads, its main loop and its memory. Each is there only if it has
 * something to show. */
#include "viewer/timeline/lanes-private.h"

#include "libtrace/model/cpu-time.h"
#include "libtrace/model/describe.h"
#include "libtrace/model/own-code.h"
#include "libtrace/model/phrase.h"
#include "libtrace/summary/host-words.h"
#include "viewer/timeline/flame.h"

enum {
    LEAST_SHOWN_BYTES = 1 << 20, /* unless they change while commands run */
    PROBES = 500,
    NOTICEABLE_PART = 50,
    QUIET_THREAD_PERCENT = 5,
    MOST_DETAILED_WORKERS = 2, /* the threads of a pool all do the same */
};

static char *name_thread(const ClgModel *model, ClgIndex index)
{
    const ClgThread *thread = &model->threads[index];
    if (thread->tid == model->processes[thread->process].pid)
        return g_strdup("Main thread");
    /* A thread that nobody named has the name of its program. */
    g_autofree char *program = clg_describe_process(&model->processes[thread->process]);
    bool named = thread->name != NULL && !g_str_has_prefix(program, thread->name);
    return g_strdup_printf("%s %d", named ? thread->name : "Thread", thread->tid);
}

static bool has_cpu_row(const ClgLanes *lanes, ClgIndex thread)
{
    uint32_t n_samples = 0;
    clg_cpu_samples_of(lanes->trace->model, thread, &n_samples);
    return lanes->replay == NULL && n_samples > 1;
}

static bool is_worker(const ClgLanes *lanes, ClgIndex thread)
{
    return !lanes->trace->model->threads[thread].of_runtime &&
           clg_cpu_time(lanes->trace->model, thread, lanes->active) >
               clg_span_length(lanes->active) / 100 * QUIET_THREAD_PERCENT;
}

static void add_ranges(ClgRowBuilder *builder, ClgIndex thread, ClgIndex parent)
{
    const ClgLevels *levels = &builder->lanes->trace->overview->ranges[thread];
    if (levels->n_tracks > 0)
        clg_add_lane(builder,
                     (ClgRow){CLG_ROW_RANGES, thread, .parent = parent, .level = 1,
                              .title = g_strdup("ranges")},
                     levels);
}

typedef struct {
    const ClgCallTree *tree;
    ClgIndex shared; /* the function that all stacks so far pass through, or CLG_NONE */
    uint32_t past_depth;
    bool varies;
} Depths;

static void note_stack(Depths *depths, ClgIndex stack)
{
    ClgIndex function = stack != CLG_NONE ? depths->tree->of_stack[stack] : CLG_NONE;
    if (function == CLG_NONE)
        return;
    bool is_first = depths->past_depth == 0;
    depths->varies |= !is_first && function != depths->shared;
    depths->shared =
        is_first ? function : clg_common_caller(depths->tree, depths->shared, function);
    depths->past_depth = MAX(depths->past_depth, depths->tree->nodes[function].depth + 1);
}

/* One level more than the stacks have that fill a noticeable share of the time. Rare deep ones
 * would leave the lane mostly blank; its last level shows their innermost function. */
static uint32_t usual_depth(const ClgLanes *lanes, const GArray *slices)
{
    const ClgTrace *trace = lanes->trace;
    ClgTime at_depth[CLG_DEEPEST_PATH] = {0};
    ClgTime known_ns = 0;
    for (guint i = 0; i < slices->len; i++) {
        const ClgHostSlice *slice = &g_array_index(slices, ClgHostSlice, i);
        if (slice->function == CLG_NONE)
            continue;
        at_depth[trace->functions->nodes[slice->function].depth] += clg_span_length(slice->span);
        known_ns += clg_span_length(slice->span);
    }
    uint32_t depth = CLG_DEEPEST_PATH;
    for (ClgTime deeper_ns = 0; depth > 0 && deeper_ns <= known_ns / NOTICEABLE_PART;)
        deeper_ns += at_depth[--depth];
    return depth + 2;
}

static bool is_blank(const ClgLanes *lanes, const ClgRow *row, const GArray *probed)
{
    g_autoptr(GArray) slices = clg_flame_level(lanes->trace, row, probed, 0, 1);
    ClgTime drawn_ns = 0;
    for (guint i = 0; i < slices->len; i++)
        drawn_ns += clg_span_length(g_array_index(slices, ClgHostSlice, i).span);
    return drawn_ns <= clg_span_length(lanes->active) / NOTICEABLE_PART;
}

static void add_functions(ClgRowBuilder *builder, ClgIndex thread, ClgIndex parent)
{
    const ClgTrace *trace = builder->lanes->trace;
    const ClgHostThread *host = &trace->analysis->host->threads[thread];
    ClgSpan active = builder->lanes->active;
    g_autoptr(GArray) probed =
        clg_flame_probe(trace, thread, active, clg_span_length(active) / PROBES + 1);
    Depths depths = {trace->functions, .shared = CLG_NONE};
    for (ClgIndex site = 0; host->n_calls > 0 && site < trace->model->n_sites; site++) {
        if (trace->model->sites[site].thread == thread)
            note_stack(&depths, trace->model->sites[site].stack);
    }
    for (uint32_t i = 0; i < host->n_samples; i++)
        note_stack(&depths, host->samples[i].stack);
    if (depths.varies || (host->n_calls == 0 && depths.past_depth > 0)) {
        uint32_t first =
            depths.shared != CLG_NONE ? trace->functions->nodes[depths.shared].depth : 0;
        uint32_t usual = MAX(usual_depth(builder->lanes, probed), first + 2);
        clg_add_row(builder, (ClgRow){CLG_ROW_FUNCTIONS, thread, .parent = parent, .level = 1,
                                      .title = g_strdup("functions"), .first_depth = first,
                                      .past_depth = MIN(depths.past_depth, usual)});
    }
    if (host->n_samples > 1) {
        ClgRow row = {CLG_ROW_STATE, thread, .parent = parent, .level = 1,
                      .title = g_strdup("state")};
        row.is_empty = is_blank(builder->lanes, &row, probed);
        clg_add_row(builder, row);
    }
}

static void add_details(ClgRowBuilder *builder, ClgIndex thread, ClgIndex parent, bool with_code)
{
    if (builder->lanes->replay != NULL)
        return;
    add_ranges(builder, thread, parent);
    if (with_code)
        add_functions(builder, thread, parent);
}

/* Whether a thread that enqueues was kept waiting by it. */
static bool is_awaited(const ClgAnalysis *analysis, ClgIndex thread)
{
    const ClgIdleCode *code = clg_largest_gap_code(analysis);
    return code != NULL && code->thread == thread;
}

GArray *clg_add_thread_rows(ClgRowBuilder *builder, ClgIndex parent)
{
    ClgLanes *lanes = builder->lanes;
    GArray *threads = lanes->processes[builder->process].threads;
    GArray *others = g_array_new(FALSE, FALSE, sizeof(ClgIndex));
    uint32_t n_workers = 0;
    for (unsigned i = 0; i < threads->len; i++) {
        ClgIndex thread = g_array_index(threads, ClgIndex, i);
        n_workers += lanes->work->of_thread[thread].n_tracks == 0 && is_worker(lanes, thread);
    }
    for (unsigned i = 0; i < threads->len; i++) {
        ClgIndex thread = g_array_index(threads, ClgIndex, i);
        ClgRow row = {CLG_ROW_CPU, thread, .parent = parent};
        bool with_code = true;
        if (lanes->work->of_thread[thread].n_tracks > 0) {
            ClgRow calls = {CLG_ROW_CALLS, thread, .parent = parent,
                            .title = name_thread(builder->model, thread)};
            clg_add_lane(builder, calls, &lanes->work->of_thread[thread]);
            row.level = 1;
        } else if (has_cpu_row(lanes, thread) && is_worker(lanes, thread)) {
            row.title = name_thread(builder->model, thread);
            with_code =
                n_workers <= MOST_DETAILED_WORKERS || is_awaited(lanes->trace->analysis, thread);
        } else {
            if (has_cpu_row(lanes, thread))
                g_array_append_val(others, thread);
            continue;
        }
        if (has_cpu_row(lanes, thread))
            clg_add_row(builder, row);
        add_details(builder, thread, parent, with_code);
    }
    return others;
}

void clg_add_other_threads(ClgRowBuilder *builder, ClgIndex parent, const GArray *threads)
{
    if (threads->len == 0)
        return;
    ClgIndex group =
        clg_add_row(builder, (ClgRow){CLG_ROW_OTHER_THREADS, builder->process, .parent = parent,
                                      .title = g_strdup_printf("Other threads (%u)", threads->len),
                                      .remark = g_strdup("the driver's, or nearly idle"),
                                      .starts_collapsed = true});
    for (unsigned i = 0; i < threads->len; i++) {
        ClgIndex thread = g_array_index(threads, ClgIndex, i);
        clg_add_row(builder, (ClgRow){CLG_ROW_CPU, thread, .parent = group,
                                      .title = name_thread(builder->model, thread)});
        add_details(builder, thread, group, false);
    }
}

void clg_add_step_row(ClgRowBuilder *builder, ClgIndex parent)
{
    ClgLanes *lanes = builder->lanes;
    const ClgLoop *loop = lanes->loop;
    if (loop == NULL || builder->model->threads[loop->thread].process != builder->process)
        return;
    clg_add_row(
        builder,
        (ClgRow){CLG_ROW_STEPS, (ClgIndex)(loop - clg_summary_loops(lanes->trace->summary)->loops),
                 .parent = parent, .title = g_strdup("Steps"),
                 .remark = g_strdup_printf("%s of the loop in %s", clg_phrase_count(loop->n_steps),
                                           clg_phrase_loop(builder->model, loop)),
                 .track = lanes->trace->overview->steps,
                 .is_empty = !clg_loop_shows(loop, lanes->active)});
}

void clg_add_memory_row(ClgRowBuilder *builder, ClgIndex parent)
{
    const ClgMemoryLane *lane = clg_lanes_memory(builder->lanes, builder->process);
    ClgSpan active = builder->lanes->active;
    if (builder->lanes->replay != NULL)
        return;
    if (lane->peak_bytes >= LEAST_SHOWN_BYTES ||
        (lane->peak_bytes > CLG_LARGEST_SCALARS &&
         clg_memory_lane_count_until(lane, active.end_ns) >
             clg_memory_lane_count_until(lane, active.begin_ns) + 2))
        clg_add_row(builder, (ClgRow){CLG_ROW_MEMORY, builder->process, .parent = parent,
                                      .title = g_strdup("Device memory")});
}
