#include "cli/try/lanes.h"

#include "libtrace/analysis/base/support.h"
#include "libtrace/analysis/graph/storage.h"
#include "libtrace/trial/plan/plan.h"

/* Past so many transfers the lanes are joined, which keeps the search linear. */
enum { MOST_TRANSFERS = 1024 };

/* Which lanes use a cell since they were last joined. */
typedef struct {
    uint32_t joins;
    uint8_t readers;
    uint8_t writers;
} Cell;

typedef struct {
    const ClgModel *model;
    const ClgStorage *storage;
    const uint8_t *lanes;
    Cell *cells;
    uint32_t joins;
    ClgIndex transfers[MOST_TRANSFERS];
    uint32_t n_transfers;
} Sharing;

/* Returns the bits of the lanes that the command conflicts with, and adds `lane_bit` as a user. */
static unsigned visit(Sharing *sharing, ClgIndex command, uint8_t lane_bit)
{
    const ClgModel *model = sharing->model;
    unsigned conflicts = 0;
    uint32_t n_uses = 0;
    const ClgUse *uses = clg_uses_of_command(model, command, &n_uses);
    for (uint32_t i = 0; i < n_uses; i++) {
        ClgCells cells = sharing->storage->cells[uses[i].memory];
        bool writes = uses[i].access & CLG_ACCESS_WRITE;
        for (Cell *cell = sharing->cells + cells.first; cell < sharing->cells + cells.past;
             cell++) {
            if (cell->joins != sharing->joins)
                *cell = (Cell){.joins = sharing->joins};
            conflicts |= cell->writers | (writes ? cell->readers : 0);
            *(writes ? &cell->writers : &cell->readers) |= lane_bit;
        }
    }
    if (clg_command_transfer(model, command) == NULL)
        return conflicts;
    if (lane_bit != 0)
        sharing->transfers[sharing->n_transfers++] = command;
    for (uint32_t i = 0; i < sharing->n_transfers && lane_bit == 0; i++) {
        ClgIndex other = sharing->transfers[i];
        if (clg_host_ranges_conflict(model, other, command))
            conflicts |= 1U << (sharing->lanes[model->commands[other].call] - 1);
    }
    return conflicts;
}

/* A link between queues also orders the commands before its source and behind its follower, so both
 * stay. So does a command that waits for a user event. */
static uint8_t *find_linked_elsewhere(const ClgModel *model)
{
    uint8_t *linked = clg_bits_new(model->n_commands);
    for (const ClgLink *link = model->links; link < model->links + model->n_links; link++) {
        ClgIndex source = clg_call_command(model, link->source);
        ClgIndex follower = clg_call_command(model, link->call);
        if (follower == CLG_NONE ||
            (source != CLG_NONE &&
             clg_command_shape(model, source)->queue == clg_command_shape(model, follower)->queue))
            continue;
        clg_bit_set(linked, follower);
        if (source != CLG_NONE)
            clg_bit_set(linked, source);
    }
    return linked;
}

static bool must_stay(const Sharing *sharing, ClgIndex command)
{
    const ClgModel *model = sharing->model;
    const ClgShape *shape = clg_command_shape(model, command);
    bool has_host_side = shape->kind == CLG_COMMAND_READ || shape->kind == CLG_COMMAND_WRITE;
    return clg_is_marker(model, command) || shape->reach != CLG_REACH_LISTED ||
           clg_storage_is_opaque(sharing->storage, command) ||
           (has_host_side && clg_command_transfer(model, command) == NULL) ||
           sharing->n_transfers == MOST_TRANSFERS;
}

static uint32_t assign_in_queue(Sharing *sharing, ClgIndex queue, ClgIndex first, ClgIndex last,
                                const uint8_t *may_part, const uint8_t *linked, uint8_t *lanes)
{
    const ClgModel *model = sharing->model;
    uint32_t most = 0;
    uint32_t n_opened = 0;
    uint8_t lane = 0;
    for (ClgIndex command = first; command <= last; command++) {
        if (clg_command_shape(model, command)->queue != queue)
            continue;
        ClgIndex call = model->commands[command].call;
        bool stays = must_stay(sharing, command) || clg_bit_is_set(linked, command);
        unsigned conflicts = stays ? 0 : visit(sharing, command, 0);
        if (stays || (conflicts & (conflicts - 1)) != 0) {
            sharing->joins++;
            sharing->n_transfers = n_opened = lane = 0;
            continue;
        }
        if (conflicts != 0)
            lane = (uint8_t)(g_bit_nth_lsf(conflicts, -1) + 1);
        else if (lane == 0 || may_part[call])
            lane = (uint8_t)(n_opened++ % CLG_MOST_LANES + 1);
        most = MAX(most, MIN(n_opened, CLG_MOST_LANES));
        lanes[call] = lane;
        visit(sharing, command, (uint8_t)(1U << (lane - 1)));
    }
    return most;
}

uint32_t clg_assign_lanes(const ClgModel *model, ClgIndex first, ClgIndex last,
                          const uint8_t *may_part, uint8_t *lanes)
{
    g_autoptr(ClgStorage) storage = clg_storage_new(model);
    g_autofree Cell *cells = g_new0(Cell, storage->n_cells + 1);
    g_autofree uint8_t *linked = find_linked_elsewhere(model);
    g_autofree bool *is_done = g_new0(bool, model->n_queues);
    Sharing sharing = {model, storage, lanes, .cells = cells};
    uint32_t most = 0;
    for (ClgIndex command = first; command <= last; command++) {
        ClgIndex queue = clg_command_shape(model, command)->queue;
        if (!may_part[model->commands[command].call] || is_done[queue])
            continue;
        is_done[queue] = true;
        sharing.joins++;
        sharing.n_transfers = 0;
        uint32_t count = assign_in_queue(&sharing, queue, first, last, may_part, linked, lanes);
        most = MAX(most, count);
    }
    return most;
}
