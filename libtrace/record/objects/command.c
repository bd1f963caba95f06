#include "libtrace/record/objects/command.h"

#include "libtrace/record/objects/reach.h"

_Static_assert(offsetof(ClgEnqueue, operands) == sizeof(ClgDetailRecord), "they form one record");

void clg_enqueue_init(ClgEnqueue *enqueue, ClgInvocation *call, cl_command_queue queue,
                      const char *type, ClgCommandKind kind)
{
    enqueue->call = call;
    enqueue->type = type;
    enqueue->queue_handle = queue;
    enqueue->queue = clg_queue_find(call, queue);
    /* Copying it is quicker than the string instruction with which GCC would clear it. */
    static ClgDetailRecord blank = {.bytes = -1, .reach = CLG_REACH_LISTED};
    enqueue->detail = blank;
    enqueue->detail.queue = enqueue->queue != NULL ? enqueue->queue->id : 0;
    enqueue->detail.kind = (uint16_t)kind;
    enqueue->kernel = NULL;
    enqueue->n_operands = enqueue->n_freed = enqueue->n_in_place = 0;
    enqueue->takes_no_event = enqueue->writes_in_place = false;
    enqueue->blocking = enqueue->has_transfer = false;
}

void clg_enqueue_reach(ClgEnqueue *enqueue, ClgReach reach)
{
    if (enqueue->detail.reach < reach)
        enqueue->detail.reach = reach;
}

void clg_enqueue_add_operand(ClgEnqueue *enqueue, ClgOperand operand)
{
    if (enqueue->n_operands < CLG_MAX_OPERANDS)
        enqueue->operands[enqueue->n_operands++] = operand;
    else
        clg_enqueue_reach(enqueue, CLG_REACH_ANY);
}

void clg_enqueue_use(ClgEnqueue *enqueue, ClgMemoryView memory, uint32_t access)
{
    enqueue->writes_in_place |= memory.in_place && access & CLG_ACCESS_WRITE;
    if (memory.in_place && enqueue->n_in_place++ < CLG_MOST_IN_PLACE)
        enqueue->in_place[enqueue->n_in_place - 1] = (ClgUseInPlace){
            {memory.address, memory.address + memory.size}, memory.id, access & CLG_ACCESS_WRITE};
    if (memory.id != 0) {
        clg_enqueue_add_operand(enqueue, (ClgOperand){memory.id, access});
    } else {
        clg_enqueue_reach(enqueue, CLG_REACH_ANY);
        clg_reach_note_host_memory();
    }
}

void clg_enqueue_set_sizes(ClgEnqueue *enqueue, cl_uint dimensions, const size_t *global,
                           const size_t *local)
{
    if (dimensions > 3 || global == NULL)
        return;
    enqueue->detail.dimensions = (uint16_t)dimensions;
    for (cl_uint i = 0; i < dimensions; i++) {
        enqueue->detail.global[i] = global[i];
        enqueue->detail.local[i] = local != NULL ? local[i] : 0;
    }
}

void clg_enqueue_set_region(ClgEnqueue *enqueue, cl_mem memory, const size_t *region)
{
    uint64_t element_size = clg_memory_find(memory).element_size;
    if (region != NULL && element_size != 0)
        enqueue->detail.bytes = (int64_t)(element_size * region[0] * region[1] * region[2]);
}

void clg_enqueue_use_all(ClgEnqueue *enqueue, cl_uint count, const cl_mem *objects, bool moves)
{
    uint64_t bytes = 0;
    for (cl_uint i = 0; objects != NULL && i < count; i++) {
        ClgMemoryView memory = clg_memory_find(objects[i]);
        clg_enqueue_use(enqueue, memory, CLG_ACCESS_READ | CLG_ACCESS_WRITE);
        bytes += memory.size;
    }
    if (moves)
        enqueue->detail.bytes = (int64_t)bytes;
}

void clg_enqueue_use_all_svm(ClgEnqueue *enqueue, cl_uint count, const void *const *pointers,
                             const size_t *sizes, bool moves)
{
    uint64_t bytes = 0;
    for (cl_uint i = 0; pointers != NULL && i < count; i++) {
        ClgMemoryView memory = clg_svm_find(pointers[i]);
        clg_enqueue_use(enqueue, memory, CLG_ACCESS_READ | CLG_ACCESS_WRITE);
        bytes += sizes != NULL && sizes[i] != 0 ? sizes[i] : memory.size;
    }
    if (moves)
        enqueue->detail.bytes = (int64_t)bytes;
}

void clg_enqueue_free_svm(ClgEnqueue *enqueue, cl_uint count, void *const *pointers,
                          bool by_callback)
{
    clg_enqueue_use_all_svm(enqueue, count, (const void *const *)pointers, NULL, false);
    if (by_callback)
        clg_enqueue_reach(enqueue, CLG_REACH_ANY);
    enqueue->freed = pointers;
    enqueue->n_freed = pointers != NULL && !by_callback ? count : 0;
    for (cl_uint i = 0; i < enqueue->n_freed; i++)
        clg_svm_release(pointers[i], CLG_THEN_KEEP);
}

void clg_enqueue_set_host(ClgEnqueue *enqueue, ClgHostRegion host, int64_t offset)
{
    if (host.first == NULL || clg_host_region_bytes(&host) == 0 || enqueue->n_operands == 0)
        return;
    enqueue->has_transfer = true;
    enqueue->host = host;
    enqueue->offset = offset;
    enqueue->host_allocation = clg_svm_find(host.first);
    bool is_read = enqueue->detail.kind == CLG_COMMAND_READ;
    if (enqueue->host_allocation.id != 0)
        clg_enqueue_add_operand(enqueue,
                                (ClgOperand){enqueue->host_allocation.id,
                                             is_read ? CLG_ACCESS_WRITE : CLG_ACCESS_READ});
}

void clg_enqueue_set_host_rows(ClgEnqueue *enqueue, cl_mem memory, const void *host,
                               const size_t *origin, const size_t *region, size_t row_pitch,
                               size_t slice_pitch)
{
    if (host == NULL || region == NULL)
        return;
    ClgMemoryView view = clg_memory_find(memory);
    ClgHostRegion rows = {.first = host,
                          .row_bytes = view.element_size * region[0],
                          .n_rows = region[1],
                          .n_slices = region[2]};
    /* The images of a one-dimensional array are counted as rows, but lie a slice apart. */
    if (view.is_array_of_rows && slice_pitch != 0)
        row_pitch = slice_pitch;
    rows.row_pitch = row_pitch != 0 ? row_pitch : rows.row_bytes;
    rows.slice_pitch = slice_pitch != 0 ? slice_pitch : rows.row_pitch * rows.n_rows;
    if (origin != NULL)
        rows.first += origin[2] * rows.slice_pitch + origin[1] * rows.row_pitch + origin[0];
    if (rows.row_pitch == rows.row_bytes &&
        (rows.n_slices == 1 || rows.slice_pitch == rows.row_bytes * rows.n_rows))
        rows = clg_host_region_of(rows.first, clg_host_region_bytes(&rows));
    clg_enqueue_set_host(enqueue, rows, -1);
}

void clg_enqueue_copy_svm(ClgEnqueue *enqueue, const void *from, const void *to, size_t size)
{
    ClgMemoryView source = clg_svm_find(from);
    ClgMemoryView target = clg_svm_find(to);
    if (clg_allocation_is_on_host(&source) == clg_allocation_is_on_host(&target)) {
        clg_enqueue_use(enqueue, source, CLG_ACCESS_READ);
        clg_enqueue_use(enqueue, target, CLG_ACCESS_WRITE);
        return;
    }
    bool is_read = clg_allocation_is_on_host(&target);
    ClgMemoryView device = is_read ? source : target;
    enqueue->detail.kind = is_read ? CLG_COMMAND_READ : CLG_COMMAND_WRITE;
    clg_enqueue_use(enqueue, device, is_read ? CLG_ACCESS_READ : CLG_ACCESS_WRITE);
    ClgHostRegion host = clg_host_region_of(is_read ? to : from, size);
    /* It may be a device's memory that was allocated unseen. */
    host.may_be_invalid = clg_reach_has_blind_spot();
    clg_enqueue_set_host(enqueue, host,
                         (int64_t)((uintptr_t)(is_read ? from : to) - device.address));
}
