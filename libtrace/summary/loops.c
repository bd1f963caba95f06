#include "libtrace/summary/loops.h"

#include "libtrace/summary/durations.h"
#include "libtrace/summary/loop-frame.h"
#include "libtrace/summary/step-bounds.h"
#include "libtrace/summary/steps.h"

/* A loop is listed if it takes a twentieth of its thread's time, from first enqueue to last
 * call. */
#define LOOP_PART 20

/* A step is slow if it takes this many times the median, and also CLG_LEAST_STEP_EXCESS more. */
#define SLOW_STEP_FACTOR 1.5

/* Each level of nesting reads all calls again. */
enum { DEEPEST = 3 };

typedef struct {
    ClgStepFinder *steps;
    const ClgHost *host;
    ClgIndex thread;
    ClgTime least_ns; /* a loop that is shorter is not listed */
    ClgLoops *loops;
    ClgTime main_ns;
} Finder;

static ClgIndex call_at(const Finder *finder, uint32_t position)
{
    return finder->host->threads[finder->thread].calls[position];
}

static ClgSpan span_of_call(const Finder *finder, uint32_t position)
{
    const ClgModel *model = finder->host->model;
    ClgIndex call = call_at(finder, position);
    return clg_span_shift((ClgSpan){0, clg_length_of_call(model, call)},
                          model->calls[call].begin_ns);
}

/* When the thread makes its call at a position; after its last, when its process ends. */
static inline ClgTime time_at(const Finder *finder, uint32_t position)
{
    const ClgModel *model = finder->host->model;
    return position < finder->host->threads[finder->thread].n_calls
               ? model->calls[call_at(finder, position)].begin_ns
               : model->processes[model->threads[finder->thread].process].end_ns;
}

/* The host's own time before the call at a position. */
static ClgTime time_before(const Finder *finder, uint32_t position)
{
    return MAX(0, time_at(finder, position) - span_of_call(finder, position - 1).end_ns);
}

/* A step lasts until the next begins. No call shows where the last one ends, so it gets as much of
 * the time after its last call as the two steps before it took there. */
static ClgSpan span_of_step(const Finder *finder, const GArray *steps, guint i)
{
    const ClgCallRun *step = &g_array_index(steps, ClgCallRun, i);
    ClgSpan span = {time_at(finder, step->first), time_at(finder, step->past)};
    if (i + 1 < steps->len && step[1].first == step->past)
        return span;
    ClgTime rest = 0;
    if (i > 1 && step[-2].past == step[-1].first && step[-1].past == step->first)
        rest = MIN(time_before(finder, step[-1].first), time_before(finder, step->first));
    span.end_ns = CLAMP(span_of_call(finder, step->past - 1).end_ns + rest, span.begin_ns,
                        MAX(span.begin_ns, span.end_ns));
    return span;
}

/* A step ends where its process is stopped or recording pauses. */
static void end_steps_at_stops(const ClgModel *model, ClgLoop *loop)
{
    ClgIndex process = model->threads[loop->thread].process;
    uint32_t past = CLG_MODEL_COUNT_BELOW(model, stops, process, process + 1);
    for (uint32_t i = CLG_MODEL_COUNT_BELOW(model, stops, process, process); i < past; i++) {
        ClgSpan *step = &loop->steps[clg_loop_step_at(loop, model->stops[i].begin_ns)];
        if (step->begin_ns <= model->stops[i].begin_ns)
            step->end_ns = MIN(step->end_ns, model->stops[i].begin_ns);
    }
}

static void measure_steps(ClgLoop *loop)
{
    g_auto(ClgDurations) lengths = {0};
    for (uint32_t i = 0; i < loop->n_steps; i++) {
        loop->total_ns += clg_span_length(loop->steps[i]);
        clg_durations_add(&lengths, clg_span_length(loop->steps[i]));
    }
    loop->median_ns = clg_durations_percentile(&lengths, 50);
    loop->p95_ns = clg_durations_percentile(&lengths, 95);
    loop->long_from_ns = MAX(clg_time_scale(loop->median_ns, SLOW_STEP_FACTOR),
                             loop->median_ns + CLG_LEAST_STEP_EXCESS);
    /* The first step is always warm-up, as caches and memory are first touched in it. */
    loop->n_warm_up = 1;
    while (loop->n_warm_up < loop->n_steps / 2 && clg_step_is_long(loop, loop->n_warm_up))
        loop->n_warm_up++;
    loop->slowest = loop->n_warm_up;
    for (uint32_t i = 0; i < loop->n_steps; i++) {
        ClgTime length = clg_span_length(loop->steps[i]);
        if (length == loop->median_ns && (loop->typical == 0 || i <= loop->n_steps / 2))
            loop->typical = i;
        if (i > loop->slowest && length > clg_span_length(loop->steps[loop->slowest]))
            loop->slowest = i;
        if (clg_step_is_slow(loop, i)) {
            loop->n_slow++;
            loop->slow_excess_ns += length - loop->median_ns;
        }
    }
}

static ClgSpan find_slow_stretch(const ClgLoop *loop)
{
    enum { OUTLYING_PART = 20 };
    uint32_t outliers = loop->n_slow / OUTLYING_PART;
    ClgIndex first = 0;
    ClgIndex last = 0;
    for (uint32_t i = loop->n_warm_up, seen = 0; seen + outliers < loop->n_slow; i++) {
        if (!clg_step_is_slow(loop, i))
            continue;
        first = seen++ == outliers ? i : first;
        last = i;
    }
    if (loop->n_slow < CLG_SHORTEST_LOOP || last - first > loop->n_steps / CLG_BURSTS_IN_RUN)
        return (ClgSpan){0};
    return (ClgSpan){loop->steps[first].begin_ns, loop->steps[last].end_ns};
}

/* The last command that some calls enqueue, or CLG_NONE. */
static ClgIndex find_last_command(const Finder *finder, ClgCallRun run)
{
    ClgIndex command = CLG_NONE;
    while (command == CLG_NONE && run.past > run.first)
        command = clg_call_command(finder->host->model, call_at(finder, --run.past));
    return command;
}

/* How long some runs last from a time on. An outermost loop lasts until its last command ends,
 * since one that never waits takes the host next to no time. */
static ClgTime measure_runs(const Finder *finder, const GArray *runs, ClgTime from_ns,
                            ClgIndex last_command)
{
    ClgTime total_ns = 0;
    for (guint i = 0; i < runs->len; i++) {
        ClgCallRun run = g_array_index(runs, ClgCallRun, i);
        ClgTime end_ns = span_of_call(finder, run.past - 1).end_ns;
        if (last_command != CLG_NONE)
            clg_time_raise(&end_ns, finder->host->model->commands[last_command].end_ns);
        total_ns += MAX(0, end_ns - MAX(from_ns, time_at(finder, run.first)));
    }
    return total_ns;
}

static ClgLoop new_loop(const Finder *finder, const GArray *steps, ClgIndex parent)
{
    const ClgModel *model = finder->host->model;
    ClgLoop loop = {finder->thread, parent,
                    parent != CLG_NONE ? finder->loops->loops[parent].depth + 1 : 0,
                    .steps = g_new(ClgSpan, steps->len), .n_steps = steps->len};
    for (guint i = 0; i < steps->len; i++)
        loop.steps[i] = span_of_step(finder, steps, i);
    end_steps_at_stops(model, &loop);
    measure_steps(&loop);
    loop.slowest_span = loop.steps[loop.slowest];
    loop.slow_stretch = find_slow_stretch(&loop);
    clg_profile_loop(finder->host, &loop);
    ClgCallRun typical = g_array_index(steps, ClgCallRun, loop.typical);
    loop.site = model->calls[call_at(finder, typical.first)].site;
    loop.frame = clg_find_loop_frame(finder->host, &loop);
    return loop;
}

static void find_loops(Finder *finder, const GArray *within, ClgIndex parent);

/* Warm-up does not count in a loop's favour, or one that compiles would pass for the main loop.
 * NOLINTNEXTLINE(misc-no-recursion): it ends at DEEPEST */
static void add_loop(Finder *finder, const GArray *runs, ClgIndex parent)
{
    ClgTime from_ns =
        parent != CLG_NONE ? clg_loop_steady(&finder->loops->loops[parent]).begin_ns : 0;
    ClgIndex command = parent == CLG_NONE
                           ? find_last_command(finder, g_array_index(runs, ClgCallRun, 0))
                           : CLG_NONE;
    if (measure_runs(finder, runs, from_ns, command) <= finder->least_ns)
        return;
    g_autoptr(GArray) steps = clg_divide_into_steps(finder->steps, runs);
    if (steps == NULL)
        return;
    ClgLoop loop = new_loop(finder, steps, parent);
    ClgIndex index = CLG_MODEL_APPEND(finder->loops, loops, loop);
    ClgTime steady_ns = measure_runs(finder, runs, clg_loop_steady(&loop).begin_ns, command);
    if (command != CLG_NONE && steady_ns > finder->main_ns) {
        finder->loops->main = index;
        finder->main_ns = steady_ns;
    }
    if (loop.depth + 1 < DEEPEST)
        find_loops(finder, steps, index);
}

/* NOLINTNEXTLINE(misc-no-recursion): it ends at DEEPEST */
static void find_loops(Finder *finder, const GArray *within, ClgIndex parent)
{
    g_autoptr(GPtrArray) loops = clg_find_runs_of_loops(finder->steps, within);
    for (guint i = 0; i < loops->len; i++)
        add_loop(finder, loops->pdata[i], parent);
}

static void find_loops_of_thread(Finder *finder)
{
    const ClgModel *model = finder->host->model;
    ClgCallRun all = {0, finder->host->threads[finder->thread].n_calls};
    if (all.past < CLG_SHORTEST_LOOP || model->threads[finder->thread].of_runtime)
        return;
    /* Builds before the first command would hide the loop of a short run. */
    uint32_t first = 0;
    while (first + 1 < all.past && clg_call_command(model, call_at(finder, first)) == CLG_NONE)
        first++;
    finder->least_ns = (time_at(finder, all.past - 1) - time_at(finder, first)) / LOOP_PART;
    g_autoptr(GArray) within = g_array_new(FALSE, FALSE, sizeof(ClgCallRun));
    g_array_append_val(within, all);
    clg_step_finder_set_thread(finder->steps, finder->thread);
    find_loops(finder, within, CLG_NONE);
}

ClgLoops *clg_loops_new(const ClgHost *host)
{
    g_autoptr(ClgStepFinder) steps = clg_step_finder_new(host);
    Finder finder = {steps, host, .loops = g_new0(ClgLoops, 1)};
    finder.loops->main = CLG_NONE;
    for (; finder.thread < host->model->n_threads; finder.thread++)
        find_loops_of_thread(&finder);
    return finder.loops;
}

void clg_loops_free(ClgLoops *loops)
{
    for (uint32_t i = 0; loops != NULL && i < loops->n_loops; i++) {
        g_free(loops->loops[i].steps);
        g_free(loops->loops[i].examples);
        clg_step_profile_clear(&loops->loops[i].typical_step);
        clg_step_profile_clear(&loops->loops[i].slow_excess);
    }
    if (loops != NULL)
        g_free(loops->loops);
    g_free(loops);
}

ClgIndex clg_loop_step_at(const ClgLoop *loop, ClgTime at_ns)
{
    ClgIndex last = 0;
    for (ClgIndex past = loop->n_steps; last + 1 < past;) {
        ClgIndex middle = last + (past - last) / 2;
        *(loop->steps[middle].begin_ns <= at_ns ? &last : &past) = middle;
    }
    return last;
}

bool clg_slow_steps_matter(const ClgLoop *loop)
{
    enum { NEGLIGIBLE_PART = 50, STUTTER_MS = 20 };
    ClgTime slowest_ns = clg_span_length(loop->slowest_span);
    return loop->n_slow > 0 && (loop->slow_excess_ns > loop->total_ns / NEGLIGIBLE_PART ||
                                slowest_ns > loop->median_ns + STUTTER_MS * CLG_MILLISECOND);
}
