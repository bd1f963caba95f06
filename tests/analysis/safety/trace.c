/* Runs a program on the simulator, which is told only what a recorder could see. */
#include "tests/analysis/safety/program.h"

#include <CL/cl.h>

enum { PIECE_BYTES = 4096, MEMORY_BYTES = N_PIECES * PIECE_BYTES };

typedef struct {
    const Program *program;
    Sim *sim;
    SimThread threads[2];
    SimQueue queues[MOST_QUEUES];
    SimBuffer buffers[N_MEMORIES];
    SimEvent events[MOST_OPERATIONS + 1];
    Input inputs[MOST_OPERATIONS];
    GHashTable *labels;
} Tracer;

static uint64_t address_of(Place place)
{
    return ((uint64_t)place.memory << 20) + (uint64_t)place.first * PIECE_BYTES;
}

static uint32_t label(Tracer *tracer, const uint64_t *digest)
{
    if (!g_hash_table_contains(tracer->labels, digest))
        g_hash_table_insert(tracer->labels, (gpointer)digest,
                            GUINT_TO_POINTER(g_hash_table_size(tracer->labels) + 1));
    return GPOINTER_TO_UINT(g_hash_table_lookup(tracer->labels, digest));
}

static void describe_kernel(Tracer *tracer, const Operation *op, SimCommand *command)
{
    command->reads = op->from_is_writable ? 0 : tracer->buffers[op->from.memory];
    command->may_write = op->from_is_writable ? tracer->buffers[op->from.memory] : 0;
    command->writes = tracer->buffers[op->to.memory];
    command->runs_singly = op->hidden.memory == PENDING;
    if (op->hidden.memory >= IN_PLACE && op->hidden.memory < FIRST_MAPPING)
        command->reach = CLG_REACH_ANY;
    else if (op->hidden.memory != NO_MEMORY && !command->runs_singly)
        command->reach = CLG_REACH_DEVICE;
}

static void describe_transfer(Tracer *tracer, int index, SimCommand *command)
{
    const Operation *op = &tracer->program->operations[index];
    bool reads = op->command == CLG_COMMAND_READ || op->command == CLG_COMMAND_MAP;
    Place buffer = reads ? op->from : op->to;
    *(op->command == CLG_COMMAND_READ ? &command->reads : &command->writes) =
        tracer->buffers[buffer.memory];
    command->bytes = (int64_t)buffer.count * PIECE_BYTES;
    command->data =
        (SimData){address_of(reads ? op->to : op->from), (int64_t)buffer.first * PIECE_BYTES,
                  .glimpse = label(tracer, &tracer->inputs[index].first_piece)};
    if (tracer->program->compares_all || index < tracer->program->n_operations / 3)
        command->data.content = label(tracer, &tracer->inputs[index].all);
}

static void enqueue(Tracer *tracer, int index)
{
    const Operation *op = &tracer->program->operations[index];
    SimCommand command = {tracer->queues[op->queue], op->ns, .kind = op->command,
                          .after = tracer->events[op->event], .blocking = op->blocking};
    if (op->command == CLG_COMMAND_KERNEL)
        describe_kernel(tracer, op, &command);
    else if (op->command != CLG_COMMAND_BARRIER)
        describe_transfer(tracer, index, &command);
    tracer->events[index + 1] = sim_enqueue(tracer->sim, op->line, command);
}

static void make_call(Tracer *tracer, int index)
{
    const Operation *op = &tracer->program->operations[index];
    Sim *sim = tracer->sim;
    ClgMemory scratch = {.kind = tracer->program->scratch_is_usm ? CLG_MEMORY_USM_DEVICE
                                                                 : CLG_MEMORY_BUFFER,
                         .size = MEMORY_BYTES};
    switch (op->kind) {
    case OP_COMMAND:
        enqueue(tracer, index);
        break;
    case OP_FINISH:
        sim_finish(sim, op->line, tracer->queues[op->queue]);
        break;
    case OP_WAIT:
        sim_wait(sim, op->line, tracer->events[op->event]);
        break;
    case OP_POLL:
        sim_poll(sim, op->line, tracer->events[op->event], 100 * US);
        break;
    case OP_CREATE:
        tracer->buffers[op->to.memory] = sim_create(sim, op->line, scratch, op->ns);
        break;
    case OP_RELEASE:
        sim_release(sim, op->line, tracer->buffers[op->from.memory], op->ns);
        break;
    case OP_BUILD:
        sim_build(sim, op->line, 1, op->ns);
        break;
    default:
        sim_work(sim, op->ns);
    }
}

static void set_up(Tracer *tracer)
{
    const Program *program = tracer->program;
    Sim *sim = tracer->sim = sim_new(program->driver);
    SimDevice device = sim_device(sim, program->device_type, 4);
    for (int i = 0; i < program->n_queues; i++)
        tracer->queues[i] = sim_queue(sim, device, program->out_of_order[i]);
    for (int i = FIRST_BUFFER; i <= IN_PLACE; i++) {
        ClgMemory memory = {.size = MEMORY_BYTES};
        if (i == IN_PLACE && program->in_place != IN_PLACE_MAPPED) {
            memory.host_address = address_of((Place){i, 0, 0});
            memory.kind = program->in_place == IN_PLACE_SVM ? CLG_MEMORY_SVM : CLG_MEMORY_BUFFER;
            memory.flags = program->in_place == IN_PLACE_SVM ? 0 : CL_MEM_USE_HOST_PTR;
        }
        tracer->buffers[i] = sim_create(sim, 1, memory, US);
    }
    if (program->in_place == IN_PLACE_MAPPED)
        sim_enqueue(sim, 2,
                    (SimCommand){tracer->queues[0], US, tracer->buffers[IN_PLACE],
                                 .kind = CLG_COMMAND_MAP, .blocking = true});
    tracer->threads[0] = 1;
}

static void hand_over(Tracer *tracer, int thread)
{
    if (tracer->threads[thread] == 0)
        tracer->threads[thread] = sim_thread(tracer->sim);
    SimThread previous = sim_switch(tracer->sim, tracer->threads[thread]);
    if (previous != tracer->threads[thread])
        sim_join(tracer->sim, previous);
}

ClgModel *program_trace(const Program *program, GArray *operations)
{
    g_autoptr(GHashTable) labels = g_hash_table_new(g_int64_hash, g_int64_equal);
    Tracer tracer = {.program = program, .labels = labels};
    program_run(program, tracer.inputs);
    set_up(&tracer);
    for (int i = -1; i < program->n_operations; i++) {
        if (i >= 0) {
            hand_over(&tracer, program->operations[i].thread);
            make_call(&tracer, i);
        }
        while (operations->len < sim_next_call(tracer.sim))
            g_array_append_val(operations, i);
    }
    return sim_end(tracer.sim);
}

void program_print(const Program *program)
{
    static const char *const kinds[] = {"nothing", "host",   "",        "finish", "wait",
                                        "poll",    "create", "release", "build"};
    static const char *const commands[CLG_COMMAND_OTHER] = {
        "kernel", "read", "write", "copy", "fill", "map", "unmap", "migrate", "marker", "barrier"};
    for (int i = 0; i < program->n_operations; i++) {
        const Operation *op = &program->operations[i];
        g_test_message("%3d: line %3u, thread %d, queue %d%s: %s%s%s, memory %d to %d%s, hidden "
                       "%d, event %d, %" G_GINT64_FORMAT " us",
                       i + 1, op->line, op->thread, op->queue,
                       program->out_of_order[op->queue] ? " (out of order)" : "",
                       op->is_dropped ? "dropped " : "", op->blocking ? "blocking " : "",
                       op->kind == OP_COMMAND ? commands[op->command] : kinds[op->kind],
                       op->from.memory, op->to.memory, op->to.count == 1 ? " (a piece)" : "",
                       op->hidden.memory, op->event, op->ns / US);
    }
}
