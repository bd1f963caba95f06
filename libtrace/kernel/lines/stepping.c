#include "libtrace/kernel/lines/stepping.h"

#include "libtrace/kernel/lines/requests.h"

#include <string.h>

/* Oclgrind takes about a second for so many. One team may use them all. */
enum { MOST_INSTRUCTIONS = 1500000, MOST_FOR_ITEM = MOST_INSTRUCTIONS / CLG_TEAM_SIZE };

/* Groups are taken at these shares of each dimension, since the first and the last are often edge
 * cases. */
static const double group_places[] = {0.5, 0.27, 0.77, 0.11};

static struct {
    const ClgSimulator *simulator;
    const uint64_t *global;
    const uint64_t *local;
    ClgKernelTally *tally;
    void (*end)(const char *failure);
    ClgRequests *requests;
    GHashTable *instructions; /* by the simulator's address of each */
    GHashTable *lines;        /* by text and line */
    GPtrArray *of_team;       /* the instructions that the running team has met */
    const ClgInstruction *running;
    uint32_t item;
    int64_t n_executed;
} run;

/* The table has one place for all lines that it has no room for. */
static ClgLineTally *find_line(uint32_t text, uint32_t number)
{
    void *key = (void *)((uintptr_t)text << 24 ^ number);
    ClgKernelTally *tally = run.tally;
    ClgLineTally *line = g_hash_table_lookup(run.lines, key);
    if (line == NULL && tally->n_lines == CLG_MOST_TALLIED_LINES)
        return &tally->lines[tally->n_lines - 1];
    if (line == NULL) {
        line = &tally->lines[tally->n_lines++];
        *line = (ClgLineTally){.text = text, .line = number};
        g_hash_table_insert(run.lines, key, line);
    }
    return line;
}

/* An instruction that the compiler gave no line counts for the one before it. */
static ClgInstruction *find_instruction(const void *address)
{
    ClgInstruction *instruction = g_hash_table_lookup(run.instructions, address);
    if (instruction != NULL)
        return instruction;
    instruction = g_new0(ClgInstruction, 1);
    instruction->number = g_hash_table_size(run.instructions);
    g_hash_table_insert(run.instructions, (void *)(uintptr_t)address, instruction);
    ClgInstructionFacts *facts = &instruction->facts;
    run.simulator->describe(address, facts);
    g_autofree char *file = g_strndup(facts->line != 0 ? facts->file : "", facts->file_length);
    const char *name = g_strrstr(file, CLG_SIMULATED_NAME);
    instruction->line =
        name != NULL
            ? find_line((uint32_t)g_ascii_strtoull(name + strlen(CLG_SIMULATED_NAME), NULL, 10),
                        facts->line)
        : run.running != NULL ? run.running->line
                              : find_line(0, 0);
    return instruction;
}

static void count(ClgInstruction *instruction)
{
    const ClgInstructionFacts *facts = &instruction->facts;
    if (instruction->in_team == 0)
        g_ptr_array_add(run.of_team, instruction);
    instruction->in_item++;
    instruction->in_team = MAX(instruction->in_team, instruction->in_item);
    instruction->line->counts[CLG_COUNT_INSTRUCTIONS] += facts->work != CLG_WORK_NONE;
    instruction->line->counts[CLG_COUNT_DOUBLES] += facts->is_double;
    *(facts->is_double ? &run.tally->double_flops : &run.tally->flops) +=
        (int64_t)facts->flops * facts->width;
    run.tally->widens_floats |= facts->widens;
}

static void note_touch(const ClgTouch *touch)
{
    run.tally->moves_doubles |= run.running->facts.moves_doubles &&
                                touch->space == CLG_SPACE_GLOBAL &&
                                !run.running->facts.reads_constants;
    clg_requests_add(run.requests, run.running, run.item, touch);
}

/* Until its next barrier, its end or its limit. */
static ClgItemState run_item(void)
{
    ClgItemState state = run.simulator->state();
    for (int i = 0; state == CLG_ITEM_READY && i < MOST_FOR_ITEM; i++) {
        ClgInstruction *instruction = find_instruction(run.simulator->next_instruction());
        count(instruction);
        instruction->line->runs_late |= i >= MOST_FOR_ITEM / 2;
        run.running = instruction;
        run.simulator->step();
        run.n_executed++;
        state = run.simulator->state();
    }
    run.tally->is_cut_in_loop |= state == CLG_ITEM_READY;
    for (guint i = 0; i < run.of_team->len; i++)
        ((ClgInstruction *)run.of_team->pdata[i])->in_item = 0;
    return state;
}

static void end_team(void)
{
    for (guint i = 0; i < run.of_team->len; i++) {
        ClgInstruction *instruction = run.of_team->pdata[i];
        const ClgInstructionFacts *facts = &instruction->facts;
        int64_t *priced = instruction->line->priced;
        int64_t amount = (int64_t)instruction->in_team * facts->width;
        if (facts->work == CLG_WORK_PLAIN)
            priced[facts->is_double ? CLG_ITEM_PLAIN_DOUBLE : CLG_ITEM_PLAIN] += amount;
        else if (facts->work == CLG_WORK_COSTLY)
            priced[facts->is_double ? CLG_ITEM_COSTLY_DOUBLE : CLG_ITEM_COSTLY] += amount;
        instruction->in_team = 0;
    }
    g_ptr_array_set_size(run.of_team, 0);
    clg_requests_end_team(run.requests);
}

static void select_item(const uint64_t group[3], uint32_t item)
{
    uint64_t id[3];
    for (int i = 0; i < 3; i++) {
        id[i] = group[i] * run.local[i] + item % run.local[i];
        item /= (uint32_t)run.local[i];
    }
    if (!run.simulator->select(id))
        run.end("it cannot reach a work-group");
}

/* Each pass takes the teams in turn up to their next barrier. */
static void run_group(const uint64_t group[3])
{
    uint32_t size = (uint32_t)(run.local[0] * run.local[1] * run.local[2]);
    run.tally->groups++;
    for (bool is_first = true;; is_first = false) {
        bool states[CLG_ITEM_FINISHED + 1] = {0};
        for (run.item = 0; run.item < size;) {
            select_item(group, run.item);
            states[run_item()] = true;
            run.tally->work_items += is_first;
            if (++run.item % CLG_TEAM_SIZE != 0 && run.item < size)
                continue;
            end_team();
            if (run.n_executed >= MOST_INSTRUCTIONS)
                break;
        }
        if (states[CLG_ITEM_READY] || !states[CLG_ITEM_AT_BARRIER] ||
            run.n_executed >= MOST_INSTRUCTIONS) {
            run.tally->is_whole &= !states[CLG_ITEM_READY] && !states[CLG_ITEM_AT_BARRIER] &&
                                   (is_first || run.item == size);
            return;
        }
        run.simulator->pass_barrier();
    }
}

static void steer(const ClgSimulator *simulator)
{
    run.simulator = simulator;
    run.tally->is_whole = true;
    uint64_t groups[G_N_ELEMENTS(group_places)][3];
    for (size_t i = 0; i < G_N_ELEMENTS(groups); i++) {
        for (int j = 0; j < 3; j++) {
            uint64_t n_groups = run.global[j] / run.local[j];
            groups[i][j] = (uint64_t)(group_places[i] * (double)n_groups);
        }
        bool is_new = true;
        for (size_t j = 0; j < i; j++)
            is_new &= memcmp(groups[i], groups[j], sizeof *groups) != 0;
        /* A group that would be cut short is not begun. */
        if (!is_new ||
            run.n_executed + run.n_executed / MAX(1, run.tally->groups) > MOST_INSTRUCTIONS)
            continue;
        run_group(groups[i]);
        clg_requests_end_group(run.requests);
    }
    double n_items = (double)run.global[0] * (double)run.global[1] * (double)run.global[2];
    run.tally->least_bytes =
        clg_requests_least_bytes(run.requests, n_items / run.tally->work_items);
    run.end(NULL);
}

const ClgSimulatorListener *clg_stepping_prepare(const uint64_t global[3], const uint64_t local[3],
                                                 ClgKernelTally *tally,
                                                 void (*end)(const char *failure))
{
    static ClgSimulatorListener listener;
    listener = (ClgSimulatorListener){steer, note_touch, end};
    run.global = global;
    run.local = local;
    run.tally = tally;
    run.end = end;
    run.requests = clg_requests_new();
    run.instructions = g_hash_table_new(NULL, NULL);
    run.lines = g_hash_table_new(NULL, NULL);
    run.of_team = g_ptr_array_new();
    return &listener;
}
