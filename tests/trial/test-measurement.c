/* The interval and the stopping rule, on made-up times. */
#include "libtrace/compare/measurement.h"

#include <math.h>

enum { RUN_NS = 1000000000, N_TRIALS = 300 };

/* The time of a run that would take 1 without noise. `position` counts the runs of a trial. */
typedef double (*Noise)(GRand *dice, int position);

static double bell(GRand *dice)
{
    return sqrt(-2 * log(1 - g_rand_double(dice))) * cos(2 * G_PI * g_rand_double(dice));
}

static double quiet(GRand *dice, G_GNUC_UNUSED int position)
{
    return 1 + 0.01 * bell(dice);
}

static double loud(GRand *dice, G_GNUC_UNUSED int position)
{
    return exp(0.3 * bell(dice));
}

static double disturbed(GRand *dice, int position)
{
    return quiet(dice, position) * (g_rand_double(dice) < 0.2 ? 1 + 4 * g_rand_double(dice) : 1);
}

static double two_speeds(GRand *dice, int position)
{
    return quiet(dice, position) * (g_rand_boolean(dice) ? 1 : 1.5);
}

static double drifting(GRand *dice, int position)
{
    return quiet(dice, position) * (1 + 0.3 * exp(-position / 10.0));
}

static double in_waves(GRand *dice, int position)
{
    return quiet(dice, position) * (position / 7 % 2 == 0 ? 1 : 2);
}

typedef struct {
    ClgTrialOutcome outcome;
    ClgMeasurement measured;
    uint32_t rounds;
} Ending;

/* As rounds.c makes it: in a random order, and judged after each round. */
static Ending make_trial(GRand *dice, Noise noise, double saved_share)
{
    ClgTime times[2][CLG_MOST_ROUNDS];
    Ending ending = {0};
    for (bool is_final = false; !is_final;) {
        int first = g_rand_boolean(dice);
        for (int i = 0; i < 2; i++) {
            int is_changed = i ^ first;
            times[is_changed][ending.rounds] = (ClgTime)(RUN_NS * (1 - is_changed * saved_share) *
                                                         noise(dice, 2 * (int)ending.rounds + i));
        }
        ending.measured = clg_measure_saving(times[0], times[1], ++ending.rounds);
        ending.outcome = clg_measurement_judge(ending.measured, ending.rounds, RUN_NS, &is_final);
    }
    return ending;
}

static void test_program_against_itself(void)
{
    static const struct {
        const char *name;
        Noise noise;
    } kinds[] = {{"quiet", quiet},           {"loud", loud},         {"disturbed", disturbed},
                 {"two speeds", two_speeds}, {"drifting", drifting}, {"in waves", in_waves}};
    int n_trials = g_test_thorough() ? 10 * N_TRIALS : N_TRIALS;
    for (size_t kind = 0; kind < G_N_ELEMENTS(kinds); kind++) {
        g_autoptr(GRand) dice = g_rand_new_with_seed((guint32)kind);
        int n_faster = 0;
        for (int i = 0; i < n_trials; i++)
            n_faster += make_trial(dice, kinds[kind].noise, 0).outcome == CLG_TRIAL_FASTER;
        g_test_message("%s: faster in %d of %d", kinds[kind].name, n_faster, n_trials);
        g_assert_cmpint(n_faster, <=, n_trials / 20);
    }
}

static void test_real_changes(void)
{
    g_autoptr(GRand) dice = g_rand_new_with_seed(1);
    int n_covered = 0;
    for (int i = 0; i < 100; i++) {
        Ending ending = make_trial(dice, quiet, 0.1);
        g_assert_cmpint(ending.outcome, ==, CLG_TRIAL_FASTER);
        n_covered +=
            ending.measured.low_ns <= RUN_NS / 10 && RUN_NS / 10 <= ending.measured.high_ns;
        g_assert_cmpint(make_trial(dice, quiet, -0.1).outcome, ==, CLG_TRIAL_SLOWER);
        g_assert_cmpint(make_trial(dice, disturbed, 0.3).outcome, ==, CLG_TRIAL_FASTER);
    }
    g_assert_cmpint(n_covered, >=, 93);
}

/* Of the 252 orders of five runs and five, one has no overlap and one has a single pair inverted.
 * Only the first is rarer than 1 in 200. */
static void test_interval_by_hand(void)
{
    const ClgTime unchanged[] = {100, 104, 102, 190, 101};
    const ClgTime changed[] = {80, 83, 81, 82, 79};
    ClgMeasurement measured = clg_measure_saving(unchanged, changed, 5);
    g_assert_cmpint(measured.baseline_ns, ==, 102);
    g_assert_cmpint(measured.saving_ns, ==, 21);
    g_assert_cmpint(measured.low_ns, ==, 100 - 83);
    g_assert_cmpint(measured.high_ns, ==, 190 - 79);
}

static void test_too_little_to_judge(void)
{
    bool is_final = true;
    ClgMeasurement clear = {1000, 500, 499, 501};
    g_assert_cmpint(clg_measurement_judge(clear, CLG_FEWEST_ROUNDS - 1, 1000, &is_final), ==,
                    CLG_TRIAL_UNCLEAR);
    g_assert_false(is_final);
    ClgMeasurement tiny = {1000, 5, 4, 6};
    g_assert_cmpint(clg_measurement_judge(tiny, CLG_FEWEST_ROUNDS, 1000, &is_final), ==,
                    CLG_TRIAL_NO_GAIN);
    g_assert_true(is_final);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/measurement/a-program-against-itself", test_program_against_itself);
    g_test_add_func("/measurement/real-changes", test_real_changes);
    g_test_add_func("/measurement/an-interval-by-hand", test_interval_by_hand);
    g_test_add_func("/measurement/too-little-to-judge", test_too_little_to_judge);
    return g_test_run();
}
