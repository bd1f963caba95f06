/* Noise and change, on generated durations. */
#include "libtrace/compare/noise.h"

enum { ROUNDS = 100, TYPICAL_NS = 100000, SLOW_FACTOR = 10 };

typedef struct {
    uint32_t count;
    double scale;
    double slow_share; /* of the launches, which take SLOW_FACTOR times as long */
} Run;

/* Launches scatter by a fifth around their typical time. */
static ClgGroup simulate(GRand *random, Run run)
{
    g_autoptr(ClgModel) model = clg_model_new();
    CLG_MODEL_APPEND(model, shapes, (ClgShape){.kind = CLG_COMMAND_KERNEL});
    for (uint32_t i = 0; i < run.count; i++) {
        double ns = TYPICAL_NS * run.scale * g_rand_double_range(random, 0.8, 1.2);
        ns *= g_rand_double(random) < run.slow_share ? SLOW_FACTOR : 1;
        CLG_MODEL_APPEND(model, commands, (ClgCommand){.end_ns = (ClgTime)ns});
    }
    g_autoptr(ClgStatistics) statistics = clg_statistics_new(model, CLG_GROUP_KERNELS);
    return statistics->groups[0];
}

static void test_judgements(void)
{
    static const struct {
        const char *what;
        Run before, after;
        ClgChange expected;
    } cases[] = {
        {"the same", {30, 1, 0}, {30, 1, 0}, CLG_CHANGE_NOISE},
        {"only more launches", {50, 1, 0}, {2000, 1, 0}, CLG_CHANGE_NOISE},
        {"drift between runs", {2000, 1, 0}, {2000, 1.05, 0}, CLG_CHANGE_NOISE},
        {"a few outliers", {200, 1, 0}, {200, 1, 0.02}, CLG_CHANGE_NOISE},
        {"too short to matter", {200, 0.005, 0}, {200, 0.01, 0}, CLG_CHANGE_NOISE},
        {"a fifth slower", {500, 1, 0}, {500, 1.2, 0}, CLG_CHANGE_SLOWER},
        {"half the time", {30, 1, 0}, {30, 0.5, 0}, CLG_CHANGE_FASTER},
        {"a slow tenth", {2000, 1, 0}, {2000, 1, 0.1}, CLG_CHANGE_SLOWER},
        {"too few", {4, 1, 0}, {100, 3, 0}, CLG_CHANGE_UNKNOWN},
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        for (int round = 0; round < ROUNDS; round++) {
            ClgGroup before = simulate(random, cases[i].before);
            ClgGroup after = simulate(random, cases[i].after);
            ClgChange change = clg_judge_change(&before, &after);
            if (change != cases[i].expected)
                g_error("%s: %s", cases[i].what, clg_change_name(change));
        }
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/noise/judgements", test_judgements);
    return g_test_run();
}
