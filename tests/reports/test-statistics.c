/* Statistics of generated traces, against a plain sort. */
#include "libtrace/summary/durations.h"
#include "libtrace/summary/statistics.h"

#include <math.h>
#include <stdlib.h>

enum { N_LAUNCHES = 3, N_ROUNDS = 200, MOST_COMMANDS = 300 };

/* Shapes 2n and 2n + 1 are the same launch on two queues; launches differ in local memory, and
 * perhaps in name. */
static ClgModel *model_with_shapes(bool are_named_apart)
{
    static const char *const local_args[N_LAUNCHES] = {NULL, "1024", "512,512"};
    static const char *const names[N_LAUNCHES] = {"step", "sum", "scale"};
    ClgModel *model = clg_model_new();
    for (ClgIndex i = 0; i < 2 * N_LAUNCHES; i++) {
        CLG_MODEL_APPEND(
            model, shapes,
            (ClgShape){.queue = i % 2,
                       .kind = CLG_COMMAND_KERNEL,
                       .type = clg_model_intern(model, "CL_COMMAND_NDRANGE_KERNEL"),
                       .name = clg_model_intern(model, names[are_named_apart ? i / 2 : 0]),
                       .bytes = -1,
                       .local_args = clg_model_intern(model, local_args[i / 2])});
    }
    return model;
}

static int compare_times(const void *first, const void *second)
{
    return (int)(*(const ClgTime *)first - *(const ClgTime *)second);
}

static void check_launch(const ClgModel *model, const ClgGroup *group, ClgIndex launch)
{
    ClgTime sorted[MOST_COMMANDS];
    uint32_t count = 0;
    uint32_t timed = 0;
    uint32_t estimated = 0;
    ClgTime total = 0;
    for (const ClgCommand *at = model->commands; at < model->commands + model->n_commands; at++) {
        if (at->shape / 2 != launch)
            continue;
        count++;
        estimated += at->state == CLG_STATE_NOT_SAMPLED;
        if (at->state != CLG_STATE_UNTIMED)
            total += at->end_ns - at->start_ns;
        if (at->state == CLG_STATE_COMPLETE)
            sorted[timed++] = at->end_ns - at->start_ns;
    }
    g_assert_cmpuint(group->example / 2, ==, launch);
    g_assert_cmpuint(group->count, ==, count);
    g_assert_cmpuint(group->n_timed, ==, timed + estimated);
    g_assert_cmpuint(group->n_estimated, ==, estimated);
    g_assert_cmpint(group->total_ns, ==, total);
    if (timed == 0)
        return;
    qsort(sorted, timed, sizeof *sorted, compare_times);
    g_assert_cmpint(group->min_ns, ==, sorted[0]);
    g_assert_cmpint(group->p25_ns, ==, sorted[(timed - 1) / 4]);
    g_assert_cmpint(group->median_ns, ==, sorted[(timed - 1) / 2]);
    g_assert_cmpint(group->p75_ns, ==, sorted[timed - 1 - timed / 4]);
    g_assert_cmpint(group->p95_ns, ==, sorted[timed - 1 - timed / 20]);
    g_assert_cmpint(group->max_ns, ==, sorted[timed - 1]);
}

static void check_by_name(const ClgModel *model, const ClgStatistics *kernels)
{
    g_autoptr(ClgStatistics) plain = clg_statistics_new(model, CLG_GROUP_KERNEL_NAMES);
    g_autoptr(ClgStatistics) quick = clg_statistics_by_name(model, kernels);
    g_assert_cmpuint(quick->n_groups, ==, plain->n_groups);
    for (ClgIndex shape = 0; shape < model->n_shapes; shape++)
        g_assert_cmpuint(quick->group_of[shape], ==, plain->group_of[shape]);
    for (ClgIndex i = 0; i < plain->n_groups; i++) {
        g_assert_cmpuint(quick->groups[i].example, ==, plain->groups[i].example);
        g_assert_cmpuint(quick->groups[i].count, ==, plain->groups[i].count);
        g_assert_cmpint(quick->groups[i].median_ns, ==, plain->groups[i].median_ns);
    }
}

/* Some sets have only durations that are counted, some only listed ones, and some both. */
static void test_many_durations_agree_with_a_sort(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int round = 0; round < 12; round++) {
        uint32_t count = CLG_SHORT_DURATIONS - 1 + (uint32_t)(round * round * round * 20 + round);
        int least_ns = round % 3 == 2 ? CLG_SHORT_DURATIONS : 0;
        int past_ns = round % 3 == 0 ? 50 : 2 * CLG_SHORT_DURATIONS;
        g_autofree ClgTime *sorted = g_new(ClgTime, count);
        g_auto(ClgDurations) durations = {0};
        double sum = 0;
        double squares = 0;
        for (uint32_t i = 0; i < count; i++) {
            sorted[i] = g_rand_int_range(random, least_ns, past_ns);
            clg_durations_add(&durations, sorted[i]);
            sum += (double)sorted[i];
            squares += (double)(sorted[i] * sorted[i]);
        }
        qsort(sorted, count, sizeof *sorted, compare_times);
        g_assert_cmpint(clg_durations_percentile(&durations, 0), ==, sorted[0]);
        for (uint32_t percent = 5; percent <= 100; percent += 5)
            g_assert_cmpint(clg_durations_percentile(&durations, percent), ==,
                            sorted[(count * percent - 1) / 100]);
        double mean = clg_durations_mean(&durations);
        g_assert_cmpfloat_with_epsilon(mean, sum / count, 1e-6);
        g_assert_cmpfloat_with_epsilon(clg_durations_deviation(&durations, mean),
                                       sqrt((squares - sum * mean) / (count - 1)), 1e-3);
    }
}

static void test_kernels_agree_with_a_sort(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < N_ROUNDS; round++) {
        g_autoptr(ClgModel) model = model_with_shapes(round % 5 == 0);
        for (int i = g_rand_int_range(random, 1, MOST_COMMANDS >> (round % 6)); i > 0; i--) {
            static const uint8_t states[] = {CLG_STATE_UNTIMED, CLG_STATE_NOT_SAMPLED,
                                             CLG_STATE_COMPLETE};
            int kind = g_rand_int_range(random, 0, 10);
            uint8_t state = states[MIN(kind, 2)];
            CLG_MODEL_APPEND(
                model, commands,
                (ClgCommand){.start_ns = state == CLG_STATE_UNTIMED ? CLG_NO_TIME : 0,
                             .end_ns = g_rand_int_range(random, 0, round % 2 ? 3 : 100000),
                             .shape = (ClgIndex)g_rand_int_range(random, 0, 2 * N_LAUNCHES),
                             .state = state});
        }
        g_autoptr(ClgStatistics) kernels = clg_statistics_new(model, CLG_GROUP_KERNELS);
        unsigned launched = 0;
        for (ClgIndex i = 0; i < model->n_commands; i++)
            launched |= 1U << model->commands[i].shape / 2;
        g_assert_cmpuint(kernels->n_groups, ==, (unsigned)__builtin_popcount(launched));
        for (ClgIndex shape = 0; shape < model->n_shapes; shape++) {
            if (launched >> shape / 2 & 1)
                check_launch(model, &kernels->groups[kernels->group_of[shape]], shape / 2);
        }
        for (ClgIndex i = 1; i < kernels->n_groups; i++)
            g_assert_cmpint(kernels->groups[i - 1].total_ns, >=, kernels->groups[i].total_ns);

        check_by_name(model, kernels);

        g_autoptr(ClgStatistics) transfers = clg_statistics_new(model, CLG_GROUP_TRANSFERS);
        g_assert_cmpuint(transfers->n_groups, ==, 0);
    }
}

static void test_one_line_is_one_call_site(void)
{
    g_autoptr(ClgModel) model = clg_model_new();
    static const uint32_t lines[] = {10, 10, 20};
    for (ClgIndex i = 0; i < G_N_ELEMENTS(lines); i++) {
        const char *file = clg_model_intern(model, "solver.c");
        CLG_MODEL_APPEND(model, frames, (ClgFrame){.file = file, .line = lines[i], .offset = i});
        CLG_MODEL_APPEND(model, stacks, (ClgStack){.first = i, .count = 1, .own_frame = i});
        CLG_MODEL_APPEND(
            model, sites,
            (ClgSite){.thread = i, .stack = i, .function = clg_model_intern(model, "clFinish")});
        CLG_MODEL_APPEND(model, calls, (ClgCall){.end_ns = i < 2 ? 7 : CLG_NO_TIME, .site = i});
    }
    g_autoptr(ClgStatistics) sites = clg_statistics_new(model, CLG_GROUP_CALL_SITES);
    g_assert_cmpuint(sites->n_groups, ==, 2);
    g_assert_cmpint(sites->groups[0].total_ns, ==, 14);
    g_assert_cmpuint(sites->groups[1].count, ==, 1);
    g_assert_cmpuint(sites->groups[1].n_timed, ==, 0);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/statistics/kernels-agree-with-a-sort", test_kernels_agree_with_a_sort);
    g_test_add_func("/statistics/many-durations", test_many_durations_agree_with_a_sort);
    g_test_add_func("/statistics/one-line-is-one-call-site", test_one_line_is_one_call_site);
    return g_test_run();
}
