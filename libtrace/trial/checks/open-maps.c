#include "libtrace/trial/checks/open-maps.h"

typedef struct {
    ClgHostRange last; /* where it was last mapped */
    uint32_t count;
} Maps;

CLG_PER_PROCESS static ClgTable maps_by_memory;

void clg_open_maps_add(cl_mem memory, ClgHostRange range)
{
    ClgMemoryView view = clg_memory_find(memory);
    if (view.id == 0 || view.in_place)
        return;
    ClgSlot slot = clg_table_add(&maps_by_memory, clg_number_key(view.id));
    Maps *maps = slot.value;
    if (maps != NULL)
        *maps = (Maps){range, maps->count + 1};
    clg_slot_unlock(slot);
}

void clg_open_maps_remove(cl_mem memory)
{
    ClgObjectId id = clg_memory_find(memory).id;
    ClgSlot slot = id != 0 ? clg_table_find(&maps_by_memory, clg_number_key(id)) : (ClgSlot){0};
    Maps *maps = slot.value;
    if (maps != NULL && --maps->count == 0)
        clg_slot_remove(slot);
    else
        clg_slot_unlock(slot);
}

/* With several maps open, the memory is given as not known. */
void clg_open_maps_note_uses(ClgEnqueue *enqueue)
{
    if (enqueue->detail.kind == CLG_COMMAND_MAP || enqueue->detail.kind == CLG_COMMAND_UNMAP)
        return;
    for (const ClgOperand *use = enqueue->operands; use < enqueue->operands + enqueue->n_operands;
         use++) {
        Maps maps;
        if (use->memory != 0 &&
            clg_table_get(&maps_by_memory, clg_number_key(use->memory), &maps, sizeof maps) &&
            enqueue->n_in_place++ < CLG_MOST_IN_PLACE)
            enqueue->in_place[enqueue->n_in_place - 1] =
                (ClgUseInPlace){maps.count == 1 ? maps.last : (ClgHostRange){0}, use->memory,
                                use->value & CLG_ACCESS_WRITE};
    }
}
