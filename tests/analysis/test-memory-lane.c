/* The peaks of a memory lane against a plain search of its levels, on seeded random ones. */
#include "libtrace/overview/memory-lane.h"

enum { N_STEPS = 20000, STEP_NS = 10, N_SPANS = 2000 };

static uint64_t search(const ClgMemoryStep *steps, ClgSpan span)
{
    uint64_t most = 0;
    for (int i = 0; i < N_STEPS && steps[i].at_ns <= span.end_ns; i++)
        most = steps[i].at_ns <= span.begin_ns ? steps[i].bytes : MAX(most, steps[i].bytes);
    return most;
}

static void test_held(void)
{
    g_autoptr(GRand) dice = g_rand_new_with_seed(1);
    g_autofree ClgMemoryStep *steps = g_new(ClgMemoryStep, N_STEPS);
    for (int i = 0; i < N_STEPS; i++)
        steps[i] = (ClgMemoryStep){0, (ClgTime)(i + 1) * STEP_NS, g_rand_int(dice)};
    g_autoptr(ClgModel) model = clg_model_new();
    CLG_MODEL_APPEND(model, processes, (ClgProcess){0});
    CLG_MODEL_APPEND(model, contexts, (ClgContext){0});
    ClgMemoryFigures figures = {.steps = steps, .n_steps = N_STEPS};
    ClgMemoryLane *lane =
        clg_memory_lanes_new(&(ClgSummary){.model = model, .memory = &figures}, (ClgSpan){0, 1});
    const ClgTime run_ns = (ClgTime)CLG_LEVELS_PER_PEAK * STEP_NS;
    for (int i = 0; i < N_SPANS; i++) {
        ClgTime begin_ns = g_rand_int_range(dice, 0, (N_STEPS + 100) * STEP_NS);
        ClgSpan span = {begin_ns, begin_ns + ((ClgTime)1 << g_rand_int_range(dice, 0, 19))};
        ClgTime slack_ns = clg_span_length(span) > run_ns ? run_ns : 0;
        uint64_t held = clg_memory_lane_held(lane, span);
        g_assert_cmpuint(held, >=, search(steps, span));
        g_assert_cmpuint(
            held, <=, search(steps, (ClgSpan){span.begin_ns - slack_ns, span.end_ns + slack_ns}));
        g_assert_cmpint(clg_memory_lane_count_until(lane, begin_ns), ==,
                        MIN(begin_ns / STEP_NS, N_STEPS));
    }
    clg_memory_lanes_free(lane, model);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/memory-lane/held", test_held);
    return g_test_run();
}
