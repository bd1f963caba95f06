#include "tests/trial/generated/received.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_DRIVER_QUEUES = 512 };

typedef struct {
    Commands all;
    Commands behind_barrier;
} Queue;

typedef struct {
    Program *program;
    Order *order;
    int operation;  /* the one being made, or -1 */
    Commands ended; /* as far as the host has waited */
    Queue queues[MOST_DRIVER_QUEUES];
    GArray *implied; /* Commands: for each of the driver's commands, those that its end implies */
} Reader;

static void add_all(Commands *set, const Commands *others)
{
    for (size_t i = 0; i < G_N_ELEMENTS(set->words); i++)
        set->words[i] |= others->words[i];
}

static int field(const char *line, const char *name)
{
    return (int)strtol(strstr(line, name) + strlen(name), NULL, 10);
}

static void add_implied(const Reader *reader, Commands *set, const char *line)
{
    add_all(set, &g_array_index(reader->implied, Commands, field(line, "event=") - 1));
}

/* Adds what the lines behind a call say that it waits for, and returns whether there are any. */
static bool add_awaited(const Reader *reader, Commands *set, char **lines)
{
    char **line = lines + 1;
    for (; *line != NULL && g_str_has_prefix(*line, "awaits "); line++)
        add_implied(reader, set, *line);
    return line > lines + 1;
}

/* A copy in place of a write takes what the last read into the write's array would have brought. */
static void take_from_device(Program *program, int write)
{
    Operation *op = &program->operations[write];
    const Operation *read = op - 1;
    while (read->command != CLG_COMMAND_READ || read->to.memory != op->from.memory ||
           read->to.first != op->from.first)
        read--;
    op->from.memory = read->from.memory;
}

static void read_enqueue(Reader *reader, char **lines)
{
    int id = field(*lines, "queue=");
    g_assert_cmpint(id, <, MOST_DRIVER_QUEUES);
    Queue *queue = &reader->queues[id];
    bool is_barrier = strstr(*lines, "Barrier") != NULL;
    bool only_orders = is_barrier || strstr(*lines, "Marker") != NULL;
    bool is_in_order = id > reader->program->n_queues || !reader->program->out_of_order[id - 1];
    Commands before = reader->ended;
    bool has_list = add_awaited(reader, &before, lines);
    add_all(&before,
            is_in_order || (only_orders && !has_list) ? &queue->all : &queue->behind_barrier);
    int index = reader->operation;
    if (index >= 0 && !only_orders) {
        reader->order->before_start[index] = before;
        before.words[index / 64] |= (uint64_t)1 << (index % 64);
        reader->program->operations[index].is_dropped = false;
        if (g_str_has_prefix(*lines, "clEnqueueCopyBuffer"))
            take_from_device(reader->program, index);
    }
    g_array_append_val(reader->implied, before);
    add_all(&queue->all, &before);
    if (is_barrier)
        add_all(&queue->behind_barrier, &before);
    if (field(*lines, "blocking="))
        add_all(&reader->ended, &before);
}

static void read_line(Reader *reader, char **lines)
{
    Operation *operations = reader->program->operations;
    if (g_str_has_prefix(*lines, "operation ")) {
        reader->operation = field(*lines, "index=");
        reader->order->before_call[reader->operation] = reader->ended;
        operations[reader->operation].is_dropped = true;
    } else if (g_str_has_prefix(*lines, "clEnqueue")) {
        read_enqueue(reader, lines);
    } else if (g_str_has_prefix(*lines, "clFinish ")) {
        add_all(&reader->ended, &reader->queues[field(*lines, "queue=")].all);
    } else if (g_str_has_prefix(*lines, "clWaitForEvents ")) {
        add_awaited(reader, &reader->ended, lines);
    } else if (g_str_has_prefix(*lines, "clGetEventInfo ") && field(*lines, "status=") &&
               reader->operation >= 0 && operations[reader->operation].kind == OP_POLL) {
        add_implied(reader, &reader->ended, *lines); /* The client polls until it has ended. */
    } else if (reader->operation >= 0 && (g_str_has_prefix(*lines, "clCreateBuffer ") ||
                                          g_str_has_prefix(*lines, "clMemAlloc") ||
                                          g_str_has_prefix(*lines, "clBuildProgram "))) {
        operations[reader->operation].is_dropped = false;
    }
}

/* Memory that the driver was not asked to make is that of an earlier round. */
static void share_reused_memory(Program *program, void *const *handles)
{
    int same_as[N_MEMORIES];
    for (int memory = 0; memory < N_MEMORIES; memory++)
        same_as[memory] = memory;
    for (Operation *op = program->operations; op < program->operations + program->n_operations;
         op++) {
        if ((op->kind == OP_CREATE || op->kind == OP_BUILD) && op->is_dropped) {
            int earlier = op->to.memory - 1;
            while (handles[earlier] != handles[op->to.memory])
                earlier--;
            same_as[op->to.memory] = same_as[earlier];
            op->kind = OP_NOTHING;
        }
        op->from.memory = same_as[op->from.memory];
        op->to.memory = same_as[op->to.memory];
        op->hidden.memory = same_as[op->hidden.memory];
    }
}

bool received_keeps_result(const Program *program, const char *log, void *const *handles)
{
    g_autofree Program *received = g_new(Program, 1);
    *received = *program;
    g_autofree Order *order = g_new0(Order, 1);
    g_autoptr(GArray) implied = g_array_new(FALSE, FALSE, sizeof(Commands));
    Reader reader = {received, order, -1, .implied = implied};
    g_auto(GStrv) lines = g_strsplit(log, "\n", -1);
    for (char **line = lines; *line != NULL; line++)
        read_line(&reader, line);
    share_reused_memory(received, handles);
    return program_always_gives(received, order, program_run(program, NULL));
}
