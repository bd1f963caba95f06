#include "libtrace/analysis/graph/storage.h"

#include "libtrace/analysis/base/support.h"

/* A range of bytes in a process's host memory, or in an object that has storage of its own. */
typedef struct {
    uint64_t space;
    uint64_t begin;
    uint64_t end;
} Extent;

typedef struct {
    uint64_t space;
    uint64_t address;
    uint32_t *cell; /* where to note which cell begins here */
} Boundary;

static uint64_t add_saturating(uint64_t a, uint64_t b)
{
    return a + MIN(b, UINT64_MAX - a);
}

static Extent find_extent(const ClgModel *model, const Extent *earlier, ClgIndex index)
{
    const ClgMemory *memory = &model->memories[index];
    Extent extent = {index, 0, 0};
    if (memory->parent < index) {
        extent = earlier[memory->parent];
        if (memory->kind != CLG_MEMORY_SUB_BUFFER)
            return extent;
        extent.begin = add_saturating(extent.begin, memory->origin);
    } else if (memory->host_address != 0) {
        extent.space = (uint64_t)model->n_memories + model->contexts[memory->context].process;
        extent.begin = memory->host_address;
    }
    extent.end = add_saturating(extent.begin, MAX(1, memory->size));
    return extent;
}

static int compare_boundaries(const void *first, const void *second)
{
    const Boundary *a = first;
    const Boundary *b = second;
    if (a->space != b->space)
        return a->space < b->space ? -1 : 1;
    return (a->address > b->address) - (a->address < b->address);
}

static void cut_into_cells(ClgStorage *storage)
{
    const ClgModel *model = storage->model;
    g_autofree uint8_t *parents = clg_bits_new(model->n_memories);
    for (ClgIndex i = 0; i < model->n_memories; i++) {
        if (model->memories[i].parent < i)
            clg_bit_set(parents, model->memories[i].parent);
    }
    g_autofree Extent *extents = g_new0(Extent, model->n_memories + 1);
    g_autoptr(GArray) boundaries = g_array_new(FALSE, FALSE, sizeof(Boundary));
    for (ClgIndex i = 0; i < model->n_memories; i++) {
        Extent extent = find_extent(model, extents, i);
        ClgCells *cells = &storage->cells[i];
        if (extent.space == i && !clg_bit_is_set(parents, i)) {
            cells->first = storage->n_cells++;
            cells->past = storage->n_cells;
            continue;
        }
        extents[i] = extent;
        Boundary ends[] = {{extent.space, extent.begin, &cells->first},
                           {extent.space, extent.end, &cells->past}};
        g_array_append_vals(boundaries, ends, G_N_ELEMENTS(ends));
    }
    g_array_sort(boundaries, compare_boundaries);
    for (guint i = 0; i < boundaries->len; i++) {
        const Boundary *boundary = &g_array_index(boundaries, Boundary, i);
        storage->n_cells += i > 0 && compare_boundaries(boundary - 1, boundary) != 0;
        *boundary->cell = storage->n_cells;
    }
}

static void examine_use_sets(ClgStorage *storage)
{
    const ClgModel *model = storage->model;
    g_autofree ClgIndex *first = clg_indexes_new(model->n_use_sets);
    g_autofree ClgIndex *last = clg_indexes_new(model->n_use_sets);
    for (ClgIndex command = 0; command < model->n_commands; command++) {
        ClgIndex set = model->commands[command].use_set;
        if (set != CLG_NONE) {
            first[set] = MIN(first[set], command);
            last[set] = command;
        }
    }
    for (ClgIndex set = 0; set < model->n_use_sets; set++) {
        uint32_t n_uses = 0;
        const ClgUse *uses =
            first[set] != CLG_NONE ? clg_uses_of_command(model, first[set], &n_uses) : NULL;
        uint64_t n_cells = 0;
        for (uint32_t i = 0; i < n_uses; i++) {
            ClgIndex memory = uses[i].memory;
            n_cells += MAX(1, storage->cells[memory].past - storage->cells[memory].first);
            if (storage->last_user[memory] == CLG_NONE || storage->last_user[memory] < last[set])
                storage->last_user[memory] = last[set];
            storage->first_user[memory] = MIN(storage->first_user[memory], first[set]);
        }
        if (n_cells > CLG_MOST_CELLS_FOLLOWED)
            clg_bit_set(storage->opaque_sets, set);
    }
}

ClgStorage *clg_storage_new(const ClgModel *model)
{
    ClgStorage *storage = g_new0(ClgStorage, 1);
    storage->model = model;
    storage->cells = g_new0(ClgCells, model->n_memories + 1);
    storage->opaque_sets = clg_bits_new(model->n_use_sets);
    storage->first_user = clg_indexes_new(model->n_memories);
    storage->last_user = clg_indexes_new(model->n_memories);
    cut_into_cells(storage);
    examine_use_sets(storage);

    return storage;
}

void clg_storage_free(ClgStorage *storage)
{
    if (storage == NULL)
        return;
    g_free(storage->cells);
    g_free(storage->opaque_sets);
    g_free(storage->first_user);
    g_free(storage->last_user);
    g_free(storage);
}

bool clg_storage_is_opaque(const ClgStorage *storage, ClgIndex command)
{
    const ClgModel *model = storage->model;
    ClgIndex set = model->commands[command].use_set;
    if (clg_command_shape(model, command)->reach == CLG_REACH_ANY)
        return true;
    if (set == CLG_NONE || model->use_sets[set].count == 0)
        return !clg_is_marker(model, command);
    return clg_bit_is_set(storage->opaque_sets, set);
}

bool clg_host_ranges_conflict(const ClgModel *model, ClgIndex a, ClgIndex b)
{
    ClgCommandKind first_kind = clg_command_shape(model, a)->kind;
    ClgCommandKind second_kind = clg_command_shape(model, b)->kind;
    if ((first_kind != CLG_COMMAND_READ && second_kind != CLG_COMMAND_READ) ||
        first_kind == CLG_COMMAND_KERNEL || second_kind == CLG_COMMAND_KERNEL)
        return false;
    const ClgTransfer *first = clg_command_transfer(model, a);
    const ClgTransfer *second = clg_command_transfer(model, b);
    return first != NULL && second != NULL && clg_host_ranges_overlap(first, second);
}

bool clg_storage_conflict(const ClgStorage *storage, ClgIndex a, ClgIndex b)
{
    if (clg_storage_is_opaque(storage, a) || clg_storage_is_opaque(storage, b) ||
        clg_host_ranges_conflict(storage->model, a, b))
        return true;
    uint32_t n_first = 0;
    uint32_t n_second = 0;
    const ClgUse *first = clg_uses_of_command(storage->model, a, &n_first);
    const ClgUse *second = clg_uses_of_command(storage->model, b, &n_second);
    for (uint32_t i = 0; i < n_first; i++) {
        ClgCells these = storage->cells[first[i].memory];
        for (uint32_t j = 0; j < n_second; j++) {
            ClgCells those = storage->cells[second[j].memory];
            if (((first[i].access | second[j].access) & CLG_ACCESS_WRITE) &&
                these.first < those.past && those.first < these.past)
                return true;
        }
    }
    return false;
}
