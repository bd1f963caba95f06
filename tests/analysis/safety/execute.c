/* What a program means: the order that OpenCL promises, and the result. It shares no code with the
 * analysis. */
#include "tests/analysis/safety/program.h"

#include <string.h>

static bool has(const Commands *set, int command)
{
    return set->words[command / 64] >> (command % 64) & 1;
}

static void add_all(Commands *set, const Commands *others)
{
    for (size_t i = 0; i < G_N_ELEMENTS(set->words); i++)
        set->words[i] |= others->words[i];
}

static void add_one(Commands *set, int command)
{
    set->words[command / 64] |= (uint64_t)1 << (command % 64);
}

static void follow(Commands *set, const Order *order, int command)
{
    add_one(set, command);
    add_all(set, &order->before_start[command]);
}

static bool overlap(Place a, Place b)
{
    return a.memory != NO_MEMORY && a.memory == b.memory && a.first < b.first + b.count &&
           b.first < a.first + a.count;
}

static bool writes(const Operation *op, Place place, bool sees_hidden)
{
    return overlap(op->to, place) || (sees_hidden && overlap(op->hidden, place));
}

static bool disturbs(const Operation *a, const Operation *b, bool sees_hidden)
{
    return writes(a, b->from, sees_hidden) || writes(a, b->to, sees_hidden) ||
           (sees_hidden && writes(a, b->hidden, true));
}

static bool conflict(const Operation *a, const Operation *b, bool sees_hidden)
{
    return disturbs(a, b, sees_hidden) || disturbs(b, a, sees_hidden);
}

static void follow_sharers(const Program *program, Order *order, int index)
{
    for (int i = 0; program->added_order != ORDER_AS_WRITTEN && i < index; i++) {
        const Operation *earlier = &program->operations[i];
        bool can_name = program->added_order == ORDER_LISTED_MEMORY ||
                        earlier->thread == program->operations[index].thread;
        if (earlier->kind == OP_COMMAND && can_name &&
            conflict(earlier, &program->operations[index],
                     program->added_order == ORDER_ALL_MEMORY))
            follow(&order->before_start[index], order, i);
    }
}

typedef struct {
    Commands all;
    Commands behind_barrier;
} Queue;

static void enqueue(const Program *program, Order *order, Queue *queue, int index)
{
    const Operation *op = &program->operations[index];
    bool is_barrier = op->command == CLG_COMMAND_BARRIER;
    bool in_order = !program->out_of_order[op->queue];
    Commands *before = &order->before_start[index];
    *before = order->before_call[index];
    if (op->is_dropped)
        return;
    if (!op->leaves_queue)
        add_all(before, in_order || is_barrier ? &queue->all : &queue->behind_barrier);
    if (op->event != 0)
        follow(before, order, op->event - 1);
    follow_sharers(program, order, index);
    follow(&queue->all, order, index);
    if (is_barrier)
        follow(&queue->behind_barrier, order, index);
}

Order *program_order(const Program *program, const Order *awaited)
{
    Order *order = g_new0(Order, 1);
    Queue queues[MOST_QUEUES] = {0};
    Commands ended = {0};
    for (int i = 0; i < program->n_operations; i++) {
        const Operation *op = &program->operations[i];
        if (awaited != NULL)
            add_all(&ended, &awaited->before_call[i]);
        order->before_call[i] = ended;
        if (op->kind == OP_COMMAND)
            enqueue(program, order, &queues[op->queue], i);
        if (op->kind == OP_COMMAND && op->blocking)
            follow(&ended, order, i);
        else if (op->kind == OP_WAIT || op->kind == OP_POLL)
            follow(&ended, order, op->event - 1);
        else if (op->kind == OP_FINISH)
            add_all(&ended, &queues[op->queue].all);
    }
    return order;
}

static bool races(const Operation *command, const Operation *later, bool has_ended_at_call,
                  bool has_ended_at_start)
{
    if (command->is_dropped || later->is_dropped || later->kind == OP_NOTHING)
        return false;
    if (later->kind != OP_COMMAND)
        return !has_ended_at_call && conflict(command, later, true) &&
               (later->kind != OP_RELEASE || later->to.memory != NO_MEMORY);
    bool both_singly = command->hidden.memory == PENDING && later->hidden.memory == PENDING;
    return both_singly ? !has_ended_at_call : !has_ended_at_start && conflict(command, later, true);
}

bool program_find_race(const Program *program, const Order *order, int *command, int *later)
{
    for (int b = 0; b < program->n_operations; b++) {
        for (int a = b; a-- > 0;) {
            if (program->operations[a].kind == OP_COMMAND &&
                races(&program->operations[a], &program->operations[b],
                      has(&order->before_call[b], a), has(&order->before_start[b], a))) {
                *command = a;
                *later = b;
                return true;
            }
        }
    }
    return false;
}

typedef struct {
    const Program *program;
    uint64_t values[N_MEMORIES][N_PIECES];
    Input inputs[MOST_OPERATIONS];
    Commands finished;
} Machine;

static uint64_t mix(uint64_t a, uint64_t b)
{
    uint64_t mixed = (a ^ (b + 1) * 0x9e3779b97f4a7c15U) * 0xd6e8feb86659fd93U;
    return mixed ^ mixed >> 29;
}

static uint64_t digest(const Machine *machine, Place place)
{
    uint64_t value = 0;
    for (int i = 0; i < place.count; i++)
        value = mix(value, machine->values[place.memory][place.first + i]);
    return value;
}

static void store(Machine *machine, Place place, uint64_t value, bool updates)
{
    for (int i = 0; i < place.count; i++) {
        uint64_t *piece = &machine->values[place.memory][place.first + i];
        *piece = mix(value, updates ? *piece : (uint64_t)i);
    }
}

static void compute(Machine *machine, int index)
{
    const Operation *op = &machine->program->operations[index];
    Input *input = &machine->inputs[index];
    input->all = digest(machine, op->from);
    input->first_piece = machine->values[op->from.memory][op->from.first];
    if (op->kind == OP_COMMAND && op->command != CLG_COMMAND_KERNEL) {
        memmove(&machine->values[op->to.memory][op->to.first],
                &machine->values[op->from.memory][op->from.first],
                (size_t)op->to.count * sizeof(uint64_t));
        return;
    }
    uint64_t value =
        mix(mix(op->line, input->argument), mix(input->all, digest(machine, op->hidden)));
    store(machine, op->hidden, value, true);
    store(machine, op->to, value, op->updates);
}

static void run_command(Machine *machine, int index)
{
    const Operation *operations = machine->program->operations;
    add_one(&machine->finished, index);
    if (operations[index].is_dropped)
        return;
    for (int i = 0; i < index; i++) {
        if (operations[i].merged_into == index + 1)
            compute(machine, i);
    }
    compute(machine, index);
}

static void run_commands(Machine *machine, const Commands *commands)
{
    for (int word = 0; word < MOST_OPERATIONS / 64; word++) {
        uint64_t left = commands->words[word] & ~machine->finished.words[word];
        for (; left != 0; left &= left - 1)
            run_command(machine, 64 * word + __builtin_ctzll(left));
    }
}

static void make_call(Machine *machine, int index)
{
    const Operation *op = &machine->program->operations[index];
    uint64_t *state = machine->values[STATE];
    if (op->kind == OP_HOST)
        compute(machine, index);
    else if (op->kind == OP_BUILD || op->kind == OP_RELEASE)
        store(machine, op->to, 0, false);
    if (op->hidden.memory == PENDING)
        *state = mix(*state, digest(machine, op->hidden));
    if (op->takes_state)
        machine->inputs[index].argument = *state;
}

/* With no order, every command is hasty. Else that one is, and the others are as late as may be. */
static uint64_t run(const Program *program, const Order *order, int hasty, Input *inputs)
{
    Machine machine = {.program = program};
    for (int memory = FIRST_BUFFER; memory < FIRST_SCRATCH; memory++)
        store(&machine, (Place){memory, 0, N_PIECES}, (uint64_t)memory, false);
    Commands enqueued = {0};
    for (int i = 0; i < program->n_operations; i++) {
        if (order != NULL)
            run_commands(&machine, &order->before_call[i]);
        make_call(&machine, i);
        if (program->operations[i].kind != OP_COMMAND)
            continue;
        add_one(&enqueued, i);
        if (i == hasty)
            run_commands(&machine, &order->before_start[i]);
        if (i == hasty || order == NULL)
            run_command(&machine, i);
    }
    run_commands(&machine, &enqueued);
    if (inputs != NULL)
        memcpy(inputs, machine.inputs, (size_t)program->n_operations * sizeof(Input));
    uint64_t result = 0;
    for (int memory = FIRST_BUFFER; memory < FIRST_SCRATCH; memory++)
        result = mix(result, digest(&machine, (Place){memory, 0, N_PIECES}));
    return result;
}

uint64_t program_run(const Program *program, Input *inputs)
{
    return run(program, NULL, -1, inputs);
}

bool program_always_gives(const Program *program, const Order *order, uint64_t result)
{
    for (int hasty = -1; hasty < program->n_operations; hasty++) {
        if ((hasty < 0 || program->operations[hasty].kind == OP_COMMAND) &&
            run(program, order, hasty, NULL) != result)
            return false;
    }
    return program_run(program, NULL) == result;
}
