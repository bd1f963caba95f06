/* Why a queue or a device was idle before a command. */
#include "libtrace/analysis/accounts/accounts.h"

/* A launch needs an explanation only if it also takes this many times the device's usual one. */
#define MOST_USUAL_LAUNCHES 10

/* How far back the enqueueing thread's calls are read. */
enum { MOST_CALLS = 24, MOST_WAITS = 4 };

/* Pieces are found from the last to the first. */
typedef struct {
    ClgGap pieces[CLG_MOST_GAP_PIECES];
    uint32_t count;
    ClgTime begin_ns;
    ClgTime explained_from_ns;
} Stretch;

static ClgTime length_of(const ClgGap *gap)
{
    return gap->end_ns - gap->begin_ns;
}

static void explain_back_to(Stretch *stretch, ClgTime at_ns, ClgCause cause, ClgIndex call)
{
    at_ns = MAX(at_ns, stretch->begin_ns);
    if (at_ns >= stretch->explained_from_ns)
        return;
    stretch->pieces[stretch->count++] =
        (ClgGap){at_ns, stretch->explained_from_ns, call, (uint8_t)cause, CLG_DOING_UNKNOWN};
    stretch->explained_from_ns = at_ns;
}

static ClgCause cause_of_launch(const ClgGraph *graph, ClgIndex index)
{
    const ClgModel *model = graph->model;
    const ClgCommand *command = &model->commands[index];
    ClgEdge gate = graph->gates[index];
    ClgTime ready = clg_edge_time(model, gate);
    ClgTime length = command->start_ns - ready;
    if (graph->command_flags[index] & CLG_WAS_COMPILED)
        return CLG_CAUSE_HELD_BY_RUNTIME;
    if (clg_call_site(model, command->call)->follows_unrecorded)
        return CLG_CAUSE_UNKNOWN;
    if (length <= CLG_LONGEST_LAUNCH ||
        length <= MOST_USUAL_LAUNCHES * clg_graph_latency(graph, index)->launch_ns)
        return gate.kind == CLG_EDGE_QUEUE ? CLG_CAUSE_QUEUE_ORDER : CLG_CAUSE_LAUNCH_LATENCY;
    bool inside_enqueue = !(graph->call_flags[command->call] & CLG_IS_WAIT) &&
                          clg_call_end(model, command->call) - ready > length / 2;
    return inside_enqueue ? CLG_CAUSE_HELD_BY_RUNTIME : CLG_CAUSE_UNKNOWN;
}

/* Explains the stretch from the enqueue to the start. */
static void explain_device_side(Stretch *stretch, const ClgGraph *graph, ClgIndex command)
{
    const ClgModel *model = graph->model;
    ClgIndex call = model->commands[command].call;
    ClgEdge gate = graph->gates[command];
    explain_back_to(stretch, clg_edge_time(model, gate), cause_of_launch(graph, command), call);
    if (stretch->count > 0 && (graph->command_flags[command] & CLG_WAS_COMPILED))
        stretch->pieces[0].detail = CLG_DOING_BUILDING;
    if (gate.kind == CLG_EDGE_FLUSH || gate.kind == CLG_EDGE_HELD) {
        ClgCause cause =
            gate.kind == CLG_EDGE_FLUSH ? CLG_CAUSE_NOT_FLUSHED : CLG_CAUSE_HELD_BY_RUNTIME;
        gate = clg_graph_program_gate(graph, command);
        explain_back_to(stretch, clg_edge_time(model, gate), cause, call);
    }
    explain_back_to(stretch, model->calls[call].begin_ns,
                    gate.kind == CLG_EDGE_QUEUE ? CLG_CAUSE_QUEUE_ORDER : CLG_CAUSE_DEPENDENCY,
                    call);
}

static ClgGap *longest_piece(Stretch *stretch)
{
    ClgGap *longest = &stretch->pieces[0];
    for (uint32_t i = 1; i < stretch->count; i++) {
        if (length_of(&stretch->pieces[i]) > length_of(longest))
            longest = &stretch->pieces[i];
    }
    return longest;
}

/* Too many calls lie in the stretch to read them all. What is left of it, up to the call `last`,
 * gets the cause that held at its midpoint. */
static void explain_by_middle(Stretch *stretch, const ClgGraph *graph, ClgIndex last,
                              ClgIndex worker)
{
    const ClgModel *model = graph->model;
    ClgTime middle = (stretch->begin_ns + clg_call_end(model, last)) / 2;
    ClgIndex call = clg_last_call_by(model, 0, middle);
    for (int i = 0; i < MOST_CALLS && call > 0 &&
                    clg_thread_of_call(model, call) != clg_thread_of_call(model, last);
         i++)
        call--;
    bool waited = clg_thread_of_call(model, call) == clg_thread_of_call(model, last) &&
                  (graph->call_flags[call] & (CLG_IS_WAIT | CLG_IS_STALLED)) &&
                  clg_call_end(model, call) >= middle;
    explain_back_to(stretch, stretch->begin_ns,
                    waited ? CLG_CAUSE_HOST_WAITING : CLG_CAUSE_HOST_COMPUTING,
                    waited ? call : worker);
}

/* If the recorder took the pause before a call, explains the stretch back to where that began. */
static bool explain_recorder(Stretch *stretch, const ClgGraph *graph, ClgIndex call,
                             ClgIndex worker)
{
    if (!(graph->call_flags[call] & CLG_FOLLOWS_RECORDER))
        return false;
    ClgIndex previous = graph->previous[call];
    explain_back_to(stretch, graph->model->calls[call].begin_ns, CLG_CAUSE_HOST_COMPUTING, worker);
    explain_back_to(stretch, clg_call_end(graph->model, previous), CLG_CAUSE_TIMING, previous);
    return true;
}

/* Explains the stretch up to the enqueue. Host work is put on the call that came after it, or on
 * the call that took most of the time. */
static void explain_host_side(Stretch *stretch, const ClgGraph *graph, ClgIndex enqueue)
{
    const ClgModel *model = graph->model;
    uint32_t n_waits = 0;
    ClgIndex worker = enqueue;
    ClgIndex call = graph->previous[enqueue];
    bool met_recorder = explain_recorder(stretch, graph, enqueue, worker);
    for (uint32_t n_calls = 0; call != CLG_NONE && clg_call_end(model, call) > stretch->begin_ns;
         call = graph->previous[call]) {
        if (++n_calls > MOST_CALLS || n_waits == MOST_WAITS) {
            explain_by_middle(stretch, graph, call, worker);
            return;
        }
        ClgTime begin = model->calls[call].begin_ns;
        if (graph->call_flags[call] & (CLG_IS_WAIT | CLG_IS_STALLED)) {
            explain_back_to(stretch, clg_call_end(model, call), CLG_CAUSE_HOST_COMPUTING, worker);
            explain_back_to(stretch, begin, CLG_CAUSE_HOST_WAITING, call);
            worker = call;
            n_waits++;
        } else if (clg_length_of_call(model, call) > (stretch->explained_from_ns - begin) / 2 &&
                   clg_length_of_call(model, call) > clg_length_of_call(model, worker)) {
            worker = call;
        }
        /* Once is enough, and leaves room for the other pieces. */
        met_recorder = met_recorder || explain_recorder(stretch, graph, call, worker);
    }
    explain_back_to(stretch, stretch->begin_ns, CLG_CAUSE_HOST_COMPUTING, worker);
}

/* Gives a short stretch a single cause. A launch that follows a wait is put down to the wait, since
 * it would otherwise have been hidden behind the previous command. */
static ClgGap sum_up(Stretch *stretch, ClgTime end_ns)
{
    const ClgGap *best = longest_piece(stretch);
    for (uint32_t i = 0; i < stretch->count; i++) {
        const ClgGap *piece = &stretch->pieces[i];
        if (piece->cause == CLG_CAUSE_HOST_WAITING && best->cause == CLG_CAUSE_LAUNCH_LATENCY)
            best = piece;
    }
    return (ClgGap){stretch->begin_ns, end_ns, best->call, best->cause, best->detail};
}

uint32_t clg_gap_explain(const ClgGraph *graph, ClgIndex command, ClgTime idle_since,
                         ClgGap pieces[CLG_MOST_GAP_PIECES])
{
    ClgTime start = graph->model->commands[command].start_ns;
    Stretch stretch;
    stretch.count = 0;
    stretch.begin_ns = idle_since;
    stretch.explained_from_ns = start;
    explain_device_side(&stretch, graph, command);
    if (stretch.explained_from_ns > idle_since)
        explain_host_side(&stretch, graph, graph->model->commands[command].call);

    uint32_t count = 0;
    for (uint32_t i = stretch.count; i-- > 0;) {
        ClgGap piece = stretch.pieces[i];
        if (length_of(&piece) < CLG_SMALLEST_PIECE ||
            (count > 0 && clg_gaps_are_alike(&piece, &pieces[count - 1])))
            continue;
        if (count > 0)
            pieces[count - 1].end_ns = piece.begin_ns;
        pieces[count++] = piece;
    }
    if (count <= 1 && (count == 0 || pieces[0].cause == CLG_CAUSE_LAUNCH_LATENCY)) {
        pieces[0] = sum_up(&stretch, start);
        return 1;
    }
    pieces[0].begin_ns = idle_since;
    pieces[count - 1].end_ns = start;
    return count;
}
