/* A fix with no condition leaves a program's result as it was, in every schedule that OpenCL
 * allows.
 *
 * Each fix is taken as far as its advice goes: a wait that it removes or moves is gone for good,
 * and events are added only where the advice asks for them.
 *
 *     test-safety [-m thorough] [SEED] */
#include "libtrace/analysis/replay/fix.h"
#include "tests/analysis/safety/program.h"

#include <string.h>

enum { N_SEEDS = 4000 };

/* Programs that need a condition which few do. A change to the generator calls for new ones: take
 * each condition out in turn, and see which seeds of a thorough run fail. */
static const guint32 rare_seeds[] = {9454, 11722, 19687, 23098, 35598, 36529};

static bool advises(const ClgFinding *finding, const char *words)
{
    return strstr(finding->advice, words) != NULL;
}

/* Later rounds use the memory of the last round that made its own. */
static void keep_memory(Program *program, int dropped)
{
    int kept = dropped - 1;
    for (bool found = false; !found; kept -= !found) {
        for (int i = 0; i < program->n_operations; i++)
            found |= program->operations[i].to.memory == kept;
    }
    for (Operation *op = program->operations; op < program->operations + program->n_operations;
         op++) {
        Place *places[] = {&op->from, &op->to, &op->hidden};
        for (size_t i = 0; i < G_N_ELEMENTS(places); i++)
            places[i]->memory = places[i]->memory == dropped ? kept : places[i]->memory;
        if (op->kind == OP_RELEASE && op->from.memory == kept)
            op->kind = OP_NOTHING;
    }
}

static void merge(Program *program, int index, const ClgActions *actions)
{
    int last = index + 1;
    while (program->operations[last].line != program->operations[index].line ||
           (actions[last] & CLG_DO_MERGE))
        last++;
    program->operations[index].merged_into = last + 1;
}

static void edit(Program *program, int index, const ClgActions *all_actions, bool splits_queue)
{
    Operation *op = &program->operations[index];
    ClgActions actions = all_actions[index];
    if ((actions & CLG_DO_SKIP) && (op->kind == OP_CREATE || op->kind == OP_BUILD))
        keep_memory(program, op->to.memory);
    if (actions & CLG_DO_RETURN) {
        op->blocking = false;
        op->kind = op->kind == OP_COMMAND ? OP_COMMAND : OP_NOTHING;
    }
    if (actions & CLG_DO_MERGE)
        merge(program, index, all_actions);
    op->is_dropped = actions & CLG_DO_REMOVE;
    op->leaves_queue = splits_queue && (actions & CLG_DO_CUT_QUEUE);
    bool repeats_queue = op->leaves_queue && op->event != 0 && !program->out_of_order[op->queue] &&
                         program->operations[op->event - 1].queue == op->queue;
    if ((actions & CLG_DO_CUT_EVENTS) || repeats_queue)
        op->event = 0;
}

typedef struct {
    const Program *program;
    const Order *order;
    const ClgModel *model;
    const GArray *operations; /* of the calls */
    uint64_t result;
} Subject;

static bool keeps_result(const Subject *subject, const ClgFinding *finding, bool explains)
{
    g_auto(ClgChanges) changes = {0};
    clg_changes_add(&changes, subject->model, finding);
    bool splits_queue = advises(finding, "commands that depend on each other");
    ClgActions actions[MOST_OPERATIONS] = {0};
    for (ClgIndex call = 0; call < subject->model->n_calls; call++) {
        int index = g_array_index(subject->operations, int, call);
        if (index >= 0)
            actions[index] = changes.actions[call];
    }
    g_autofree Program *fixed = clg_duplicate(subject->program, sizeof(Program));
    for (int i = 0; i < fixed->n_operations; i++)
        edit(fixed, i, actions, splits_queue);
    if (advises(finding, "Order the commands that share memory"))
        fixed->added_order = ORDER_ALL_MEMORY;
    else if (splits_queue)
        fixed->added_order = ORDER_LISTED_MEMORY;
    g_autofree Order *order = program_order(
        fixed, splits_queue && advises(finding, "wait for both") ? subject->order : NULL);
    if (program_always_gives(fixed, order, subject->result))
        return true;
    int command = -1;
    int later = -1;
    if (explains) {
        program_find_race(fixed, order, &command, &later);
        g_test_message("%s: %s %s", finding->rule, finding->message, finding->advice);
        g_test_message("The program, and then as fixed, where %d races with %d:", command + 1,
                       later + 1);
        program_print(subject->program);
        program_print(fixed);
    }
    return false;
}

typedef struct {
    const char *rule;
    bool is_seldom_safe;
    uint32_t n_safe;
    uint32_t n_conditional;
    uint32_t n_harmful; /* of the conditional */
} Tally;

static void try_seed(guint32 seed, Tally *tallies)
{
    g_autofree Program *program = program_generate(seed);
    g_autofree Order *order = program_order(program, NULL);
    g_autoptr(GArray) operations = g_array_new(FALSE, FALSE, sizeof(int));
    g_autoptr(ClgModel) model = program_trace(program, operations);
    g_autoptr(ClgAnalysis) analysis = clg_analysis_new(model, NULL);
    Subject subject = {program, order, model, operations, program_run(program, NULL)};
    g_assert_true(program_always_gives(program, order, subject.result));
    for (const ClgFinding *finding = analysis->findings; finding < clg_analysis_leads(analysis);
         finding++) {
        bool is_safe = finding->condition == NULL;
        bool harms = !keeps_result(&subject, finding, is_safe && !g_test_failed());
        if (is_safe && harms) {
            g_test_message("seed %u: %s changes the result", seed, finding->rule);
            g_test_fail();
        }
        for (Tally *tally = tallies; tally->rule != NULL; tally++) {
            if (strcmp(tally->rule, finding->rule) == 0) {
                tally->n_safe += is_safe;
                tally->n_conditional += !is_safe;
                tally->n_harmful += !is_safe && harms;
            }
        }
    }
}

/* The counts show that the test can fail: each rule gives safe fixes, and fixes that would do harm
 * but for their conditions. */
static void test_unconditional_fixes(const void *only_seed)
{
    Tally tallies[] = {
        {.rule = "wait-in-loop"},
        {.rule = "blocking-transfer-in-loop", .is_seldom_safe = true},
        {.rule = "no-host-overlap"},
        {.rule = "serialized-by-host"},
        {.rule = "serialized-by-queue"},
        {.rule = "serialized-by-dependency", .is_seldom_safe = true},
        {.rule = "repeated-transfer"},
        {.rule = "small-commands"},
        {.rule = "allocation-in-loop"},
        {.rule = "rebuild-in-loop"},
        {0},
    };
    if (only_seed != NULL) {
        try_seed((guint32)g_ascii_strtoull(only_seed, NULL, 10), tallies);
        return;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(rare_seeds); i++)
        try_seed(rare_seeds[i], tallies);
    for (guint32 seed = 1; seed <= (g_test_thorough() ? 25 * N_SEEDS : N_SEEDS); seed++)
        try_seed(seed, tallies);
    for (const Tally *tally = tallies; tally->rule != NULL; tally++) {
        g_test_message("%s: %u safe; %u conditional, of which %u would do harm", tally->rule,
                       tally->n_safe, tally->n_conditional, tally->n_harmful);
        if ((tally->n_safe == 0 && !tally->is_seldom_safe) || tally->n_harmful == 0)
            g_test_fail();
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_data_func("/safety/unconditional-fixes-keep-the-result", argv[1],
                         test_unconditional_fixes);
    return g_test_run();
}
