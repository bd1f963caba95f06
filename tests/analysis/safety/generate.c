/* Rolls the steps of a program, and then adds waits and events until it has no race. So some of its
 * waits are needed, and some are not. */
#include "tests/analysis/safety/program.h"

enum { MOST_STEPS = 16, ALL_ROUNDS = (1 << N_ROUNDS) - 1 };
enum { BEFORE_LOOP = 1, AFTER_LOOP = 1 << (N_ROUNDS - 1) };
enum { IN_LOOP = ALL_ROUNDS - BEFORE_LOOP - AFTER_LOOP, NOW_AND_THEN = 1 << 4 | 1 << 7 | 1 << 10 };

/* A program has each with some chance, so that many have few. */
typedef enum {
    HAS_READS = 1 << 0,
    HAS_WRITES = 1 << 1,
    HAS_HOST_STEPS = 1 << 2,
    HAS_PIECES = 1 << 3,
    HAS_EVENTS = 1 << 4,
    HAS_IN_PLACE = 1 << 5,
    HAS_HIDDEN = 1 << 6,
    HAS_THREADS = 1 << 7,
    HAS_SCRATCH = 1 << 8,
    HAS_BUILDS = 1 << 9,
    HAS_MAPS = 1 << 10,
    HAS_COMMAND_BUFFERS = 1 << 11,
} Feature;

/* A line of the program, with the waits around it. A place of one piece moves on each round. */
typedef struct {
    Operation op;
    unsigned rounds;
    unsigned finishes_before; /* a bit for each queue */
    bool has_barrier_before;
    int follows; /* a step whose last event it names, plus one */
    OperationKind wait_after;
} Step;

typedef struct {
    GRand *dice;
    Program *program;
    unsigned features;
    Step steps[MOST_STEPS];
    int n_steps;
    int step_of[MOST_OPERATIONS];
} Author;

static int roll(const Author *author, int sides)
{
    return g_rand_int_range(author->dice, 0, sides);
}

static bool rolls(const Author *author, Feature feature, int sides)
{
    return (author->features & feature) && roll(author, sides) == 0;
}

static Place whole(int memory)
{
    return (Place){memory, 0, N_PIECES};
}

static Place roll_buffer(const Author *author, bool in_loop)
{
    if (in_loop && rolls(author, HAS_SCRATCH, 3))
        return whole(FIRST_SCRATCH);
    return whole(rolls(author, HAS_IN_PLACE, 4)
                     ? IN_PLACE
                     : FIRST_BUFFER + roll(author, IN_PLACE - FIRST_BUFFER));
}

static Place roll_array(const Author *author)
{
    return whole(rolls(author, HAS_IN_PLACE, 3)
                     ? IN_PLACE
                     : FIRST_ARRAY + roll(author, FIRST_MAPPING - FIRST_ARRAY));
}

static ClgTime roll_length(const Author *author)
{
    static const ClgTime lengths[] = {5 * US, 5 * US, 40 * US, 800 * US, 3 * MS};
    return lengths[roll(author, G_N_ELEMENTS(lengths))];
}

static Step *add_step(Author *author, OperationKind kind, unsigned rounds)
{
    Step *step = &author->steps[author->n_steps++];
    *step = (Step){.op = {kind, 10 * (uint32_t)author->n_steps}, .rounds = rounds};
    step->op.thread = rolls(author, HAS_THREADS, 2);
    step->op.queue = roll(author, author->program->n_queues);
    step->op.ns = roll_length(author);
    return step;
}

static void roll_wait(const Author *author, Step *step)
{
    static const OperationKind waits[] = {OP_FINISH, OP_FINISH, OP_WAIT, OP_WAIT, OP_POLL};
    if (step->op.command != CLG_COMMAND_KERNEL && step->op.command != CLG_COMMAND_COPY &&
        step->op.command != CLG_COMMAND_UNMAP && roll(author, 2))
        step->op.blocking = true;
    else
        step->wait_after = waits[roll(author, G_N_ELEMENTS(waits))];
}

static Operation *add_command(Author *author, ClgCommandKind kind, unsigned rounds, Place from,
                              Place to)
{
    Step *step = add_step(author, OP_COMMAND, rounds);
    step->op.command = kind;
    step->op.from = from;
    step->op.to = to;
    if (roll(author, 3) == 0)
        roll_wait(author, step);
    if (rolls(author, HAS_EVENTS, 2))
        step->follows = 1 + roll(author, author->n_steps);
    return &step->op;
}

static void add_kernel(Author *author, unsigned rounds, bool in_loop)
{
    Place from = roll(author, 2) ? roll_buffer(author, in_loop) : (Place){0};
    Operation *op =
        add_command(author, CLG_COMMAND_KERNEL, rounds, from, roll_buffer(author, in_loop));
    op->updates = roll(author, 4) != 0;
    op->from_is_writable = roll(author, 4) == 0;
    op->takes_state = rolls(author, HAS_HOST_STEPS, 3);
    if (rolls(author, HAS_HIDDEN, 2))
        op->hidden = roll(author, 3) ? roll_buffer(author, false) : roll_array(author);
    else if (rolls(author, HAS_COMMAND_BUFFERS, 2))
        op->hidden = whole(PENDING);
    else if (in_loop && rolls(author, HAS_BUILDS, 3))
        op->hidden = whole(FIRST_GLOBALS);
}

static void add_transfer(Author *author, ClgCommandKind kind, unsigned rounds, bool in_loop)
{
    Place buffer = roll_buffer(author, in_loop);
    Place array = roll_array(author);
    if (array.memory == buffer.memory)
        array = whole(FIRST_ARRAY);
    if (rolls(author, HAS_PIECES, 2))
        buffer.count = array.count = 1;
    bool reads = kind == CLG_COMMAND_READ;
    add_command(author, kind, rounds, reads ? buffer : array, reads ? array : buffer);
}

/* The host uses an array, refills or changes one, or does unrelated work. */
static void add_host_step(Author *author, unsigned rounds)
{
    Operation *op = &add_step(author, OP_HOST, rounds)->op;
    if (!(author->features & HAS_HOST_STEPS) || roll(author, 4) == 0)
        return;
    Place array = roll_array(author);
    if (rolls(author, HAS_PIECES, 2))
        array.count = 1;
    bool uses = roll(author, 2);
    op->from = uses ? array : whole(STATE);
    op->to = uses ? whole(STATE) : array;
    op->updates = uses || roll(author, 2);
}

static void add_mapped_step(Author *author, unsigned rounds)
{
    Place buffer = whole(FIRST_BUFFER + roll(author, IN_PLACE - FIRST_BUFFER));
    Place mapping = whole(FIRST_MAPPING + buffer.memory - FIRST_BUFFER);
    add_command(author, CLG_COMMAND_MAP, rounds, buffer, mapping);
    Operation *op = &add_step(author, OP_HOST, rounds)->op;
    op->to = mapping;
    op->updates = true;
    add_command(author, CLG_COMMAND_UNMAP, rounds, mapping, buffer);
}

static void add_any_step(Author *author, unsigned rounds)
{
    bool in_loop = rounds & IN_LOOP;
    if (rolls(author, HAS_WRITES, 4))
        add_transfer(author, CLG_COMMAND_WRITE, rounds, in_loop);
    else if (rolls(author, HAS_READS, 4))
        add_transfer(author, CLG_COMMAND_READ, rounds, in_loop);
    else if (roll(author, author->features & HAS_HOST_STEPS ? 3 : 8) == 0)
        add_host_step(author, rounds);
    else if (author->n_steps < MOST_STEPS / 2 && rolls(author, HAS_MAPS, 4))
        add_mapped_step(author, rounds);
    else
        add_kernel(author, rounds, in_loop);
}

static void roll_steps(Author *author)
{
    if (roll(author, 2))
        add_any_step(author, BEFORE_LOOP);
    if (author->features & HAS_BUILDS)
        add_step(author, OP_BUILD, IN_LOOP)->op.to = whole(FIRST_GLOBALS);
    if (author->features & HAS_SCRATCH) {
        add_step(author, OP_CREATE, IN_LOOP)->op.to = whole(FIRST_SCRATCH);
        add_command(author, CLG_COMMAND_KERNEL, IN_LOOP, roll_buffer(author, false),
                    whole(FIRST_SCRATCH));
    }
    for (int count = 1 + roll(author, 5); count > 0; count--)
        add_any_step(author, roll(author, 8) ? IN_LOOP : NOW_AND_THEN);
    if (author->features & HAS_SCRATCH) {
        Operation *release = &add_step(author, OP_RELEASE, IN_LOOP)->op;
        release->from = whole(FIRST_SCRATCH);
        release->to = author->program->scratch_is_usm ? release->from : (Place){0};
    }
    for (int count = roll(author, 3); count > 0; count--)
        add_any_step(author, AFTER_LOOP);
}

static void place_in_round(Place *place, int round)
{
    if (place->memory >= FIRST_SCRATCH)
        place->memory += round;
    if (place->count == 1)
        place->first = round;
}

/* Returns its event. */
static int append(Author *author, int step, Operation op)
{
    Program *program = author->program;
    g_assert_cmpint(program->n_operations, <, MOST_OPERATIONS);
    author->step_of[program->n_operations] = step;
    program->operations[program->n_operations] = op;
    return ++program->n_operations;
}

static void take_step(Author *author, int index, int round, int *last_events)
{
    const Step *step = &author->steps[index];
    Operation op = step->op;
    for (int queue = 0; queue < MOST_QUEUES; queue++) {
        if (step->finishes_before & 1U << queue)
            append(author, index,
                   (Operation){OP_FINISH, op.line - 4 + (uint32_t)queue, op.thread, queue,
                               .event = 0});
    }
    if (step->has_barrier_before)
        append(author, index,
               (Operation){OP_COMMAND, op.line - 1, op.thread, op.queue,
                           .command = CLG_COMMAND_BARRIER});
    place_in_round(&op.from, round);
    place_in_round(&op.to, round);
    place_in_round(&op.hidden, round);
    op.event = step->follows != 0 ? last_events[step->follows - 1] : 0;
    int event = append(author, index, op);
    last_events[index] = op.kind == OP_COMMAND ? event : 0;
    if (step->wait_after != OP_NOTHING)
        append(author, index,
               (Operation){step->wait_after, op.line + 1, op.thread, op.queue, .event = event});
}

static void unroll(Author *author)
{
    Program *program = author->program;
    int last_events[MOST_STEPS] = {0};
    program->n_operations = 0;
    for (int round = 0; round < N_ROUNDS; round++) {
        for (int i = 0; i < author->n_steps; i++) {
            if (author->steps[i].rounds & 1U << round)
                take_step(author, i, round, last_events);
        }
    }
    for (int queue = 0; queue < program->n_queues; queue++)
        append(author, 0, (Operation){OP_FINISH, 900, .queue = queue});
}

/* Only the last way always helps, and each of the others can be tried once. */
static void repair(Author *author, int command, int later)
{
    const Program *program = author->program;
    Step *first = &author->steps[author->step_of[command]];
    Step *second = &author->steps[author->step_of[later]];
    bool is_command = second->op.kind == OP_COMMAND;
    if (is_command && second->follows == 0 && (author->features & HAS_EVENTS))
        second->follows = author->step_of[command] + 1;
    else if (is_command && first->op.queue == second->op.queue && !second->has_barrier_before &&
             program->out_of_order[first->op.queue] && roll(author, 2))
        second->has_barrier_before = true;
    else if (first->wait_after == OP_NOTHING && !first->op.blocking && roll(author, 3))
        roll_wait(author, first);
    else
        second->finishes_before |= 1U << first->op.queue;
}

static void roll_surroundings(Author *author)
{
    Program *program = author->program;
    for (unsigned feature = 1; feature <= HAS_COMMAND_BUFFERS; feature <<= 1)
        author->features |= roll(author, feature <= HAS_EVENTS ? 2 : 5) == 0 ? feature : 0;
    program->n_queues = 1 + roll(author, MOST_QUEUES);
    for (int i = 0; i < program->n_queues; i++)
        program->out_of_order[i] = roll(author, 5) == 0;
    program->in_place = (InPlace)roll(author, IN_PLACE_MAPPED + 1);
    program->scratch_is_usm = roll(author, 3) == 0;
    program->compares_all = roll(author, 4) != 0;
    program->device_type = roll(author, 3) ? CLG_DEVICE_GPU : CLG_DEVICE_CPU;
    program->driver.noise_seed = roll(author, 2) ? g_rand_int(author->dice) : 0;
    program->driver.lazy = roll(author, 8) == 0;
    program->driver.reads_block = roll(author, 8) == 0;
    program->driver.no_times = roll(author, 12) == 0;
    /* So that a few waits cost enough for a finding. */
    program->driver.slowness = 30;
}

Program *program_generate(guint32 seed)
{
    g_autoptr(GRand) dice = g_rand_new_with_seed(seed);
    Author author = {.dice = dice, .program = g_new0(Program, 1)};
    roll_surroundings(&author);
    roll_steps(&author);
    for (;;) {
        unroll(&author);
        g_autofree Order *order = program_order(author.program, NULL);
        int command = 0;
        int later = 0;
        if (!program_find_race(author.program, order, &command, &later))
            return author.program;
        repair(&author, command, later);
    }
}
