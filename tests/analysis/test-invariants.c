/* The invariants, on seeded random programs. */
#include "libtrace/store/store.h"
#include "tests/analysis/invariants.h"
#include "tests/analysis/random-traces.h"

enum { N_SEEDS = 300 };

/* Leaves only some runs of commands their times, as --sampled does. A barrier never has any,
 * like one from clEnqueueBarrier. */
static void sample(ClgModel *model, guint32 seed)
{
    g_autoptr(GRand) dice = g_rand_new_with_seed(seed);
    bool is_timed = true;
    for (ClgCommand *command = model->commands; command < model->commands + model->n_commands;
         command++) {
        bool is_barrier = model->shapes[command->shape].kind == CLG_COMMAND_BARRIER;
        if ((!is_timed || is_barrier) && command->state == CLG_STATE_COMPLETE) {
            command->state = is_barrier ? CLG_STATE_UNTIMED : CLG_STATE_NOT_SAMPLED;
            command->queued_ns = command->submit_ns = command->start_ns = command->end_ns =
                CLG_NO_TIME;
        }
        is_timed ^= roll(dice, is_timed ? 4 : 16) == 0;
    }
    for (ClgIndex i = 0; i < model->n_processes; i++)
        model->processes[i].sampled = true;
}

/* Marks a stretch in which no call begins or returns as a stop or a pause. */
static void stop(ClgModel *model, guint32 seed)
{
    g_autoptr(GRand) dice = g_rand_new_with_seed(seed);
    ClgIndex next = 1 + roll(dice, model->n_calls - 1);
    ClgStop stop = {model->threads[clg_call_site(model, next)->thread].process,
                    model->calls[next - 1].begin_ns, model->calls[next].begin_ns, roll(dice, 2)};
    stop.begin_ns = MAX(stop.begin_ns, model->processes[stop.process].begin_ns);
    for (ClgIndex call = 0; call < next; call++) {
        if (clg_call_end(model, call) < stop.end_ns)
            stop.begin_ns = MAX(stop.begin_ns, clg_call_end(model, call));
    }
    if (stop.begin_ns < stop.end_ns)
        CLG_MODEL_APPEND(model, stops, stop);
}

/* The simulator runs one thread after the other, so a queue that they share is out of order. */
static Times judge_times(const ClgModel *model)
{
    return model->n_threads > model->n_processes ? TIMES_ARE_SPOILT : TIMES_ARE_POSSIBLE;
}

typedef struct {
    void (*change)(ClgModel *model, guint32 seed); /* optional */
} Variant;

static void test_invariants(const void *data)
{
    const Variant *variant = data;
    for (guint32 seed = 1; seed <= (g_test_thorough() ? 5 * N_SEEDS : N_SEEDS); seed++) {
        g_autoptr(ClgModel) model = random_trace_new(seed);
        if (variant->change != NULL)
            variant->change(model, seed);
        g_assert_cmpstr(clg_store_find_flaw(model), ==, NULL);
        g_autofree char *breaches = invariants_of_trace(model, judge_times(model));
        if (*breaches != '\0') {
            g_test_message("seed %u: %s", seed, breaches);
            g_test_fail();
        }
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_data_func("/invariants/timed", &(Variant){NULL}, test_invariants);
    g_test_add_data_func("/invariants/stopped", &(Variant){stop}, test_invariants);
    g_test_add_data_func("/invariants/sampled", &(Variant){sample}, test_invariants);
    return g_test_run();
}
