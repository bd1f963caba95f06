/* What commands do: each detail becomes a shape and a set of uses. A program that makes a buffer
 * for each command has as many details, which differ in nothing else. */
#include "libtrace/ingest/reader-private.h"

#include <inttypes.h>
#include <string.h>

enum { MAX_OPERANDS = 1024 };

typedef struct {
    ClgSource *source;
    ClgSharing *outlines; /* to an index of `outlined` */
    GArray *outlined;     /* the shape of each */
    ClgSharing *shapes;
    ClgSharing *use_sets;
    ClgSharing *variants;   /* a kernel's name and its program, to a number from 1 */
    GHashTable *n_variants; /* by name */
} Reading;

/* All of a detail that its shape depends on. */
typedef struct {
    ClgDetailRecord record;
    ClgOperand local_sizes[MAX_OPERANDS];
} Outline;

static int32_t size_or_unknown(int32_t bytes)
{
    return bytes >= 0 ? bytes : CLG_NO_VALUE;
}

static void describe_code(const ClgSource *source, ClgShape *shape, ClgSpoolId id)
{
    ClgIndex index = clg_source_find(source, id, CLG_RECORD_KERNEL_CODE);
    ClgKernelCodeRecord code = {{0}, CLG_NONE, CLG_NO_VALUE, CLG_NO_VALUE, CLG_NO_VALUE};
    if (index != CLG_NONE)
        code = g_array_index(source->reader->codes, ClgKernelCodeRecord, index);
    shape->build = code.build;
    shape->private_bytes = size_or_unknown(code.private_bytes);
    shape->own_local_bytes = size_or_unknown(code.own_local_bytes);
    shape->spill_bytes = size_or_unknown(code.spill_bytes);
}

/* An object that is passed twice is used once, in both ways. */
static ClgIndex use_set_of(const Reading *reading, const ClgOperand *operands, size_t count)
{
    const ClgSource *source = reading->source;
    ClgModel *model = source->reader->model;
    ClgIndex first = model->n_uses;
    for (size_t i = 0; i < count; i++) {
        ClgUse use = {clg_source_find(source, operands[i].memory, CLG_RECORD_MEMORY),
                      operands[i].value & (CLG_ACCESS_READ | CLG_ACCESS_WRITE)};
        if (use.memory == CLG_NONE || use.access == 0)
            continue;
        ClgIndex same = first;
        while (same < model->n_uses && model->uses[same].memory != use.memory)
            same++;
        if (same < model->n_uses)
            model->uses[same].access |= use.access;
        else
            CLG_MODEL_APPEND(model, uses, use);
    }
    ClgUseSet set = {first, model->n_uses - first};
    if (set.count == 0)
        return CLG_NONE;
    ClgIndex index = clg_share(reading->use_sets, &model->uses[first], set.count * sizeof(ClgUse),
                               model->n_use_sets);
    if (index == model->n_use_sets)
        CLG_MODEL_APPEND(model, use_sets, set);
    else
        model->n_uses = first;
    return index;
}

static void describe_local_memory(ClgModel *model, ClgShape *shape, const ClgOperand *operands,
                                  size_t count)
{
    g_autoptr(GString) sizes = g_string_new(NULL);
    for (size_t i = 0; i < count; i++) {
        g_string_append_printf(sizes, "%s%" PRIu32, i > 0 ? "," : "", operands[i].value);
        shape->local_bytes += operands[i].value;
    }
    shape->local_args = sizes->len > 0 ? clg_model_intern(model, sizes->str) : NULL;
}

static uint32_t count_variants(const Reading *reading, const char *name)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(reading->n_variants, name));
}

static uint32_t number_variant(const Reading *reading, const char *name, uint64_t program)
{
    const uint64_t key[] = {(uintptr_t)name, program};
    uint32_t next = count_variants(reading, name) + 1;
    uint32_t variant = clg_share(reading->variants, key, sizeof key, next);
    if (variant == next)
        g_hash_table_insert(reading->n_variants, (char *)name, GUINT_TO_POINTER(next));
    return variant;
}

static ClgIndex make_shape(const Reading *reading, const Outline *outline, size_t n_local_sizes)
{
    const ClgSource *source = reading->source;
    const ClgDetailRecord *record = &outline->record;
    ClgModel *model = source->reader->model;
    ClgShape shape;
    memset(&shape, 0, sizeof shape); /* its padding is compared too */
    shape.queue = clg_source_find(source, record->queue, CLG_RECORD_QUEUE);
    shape.kind = MIN(record->kind, CLG_COMMAND_OTHER);
    shape.type = clg_source_text(source, record->type, "unknown");
    shape.name = clg_source_text(source, record->name, NULL);
    shape.variant = shape.name != NULL ? number_variant(reading, shape.name, record->program) : 0;
    shape.bytes = record->bytes >= 0 && record->bytes <= CLG_MAX_TIME ? record->bytes : -1;
    shape.dimensions = MIN(record->dimensions, 3);
    memcpy(shape.global, record->global, shape.dimensions * sizeof *shape.global);
    memcpy(shape.local, record->local, shape.dimensions * sizeof *shape.local);
    shape.reach = MIN(record->reach, CLG_REACH_ANY);
    shape.preferred_multiple = record->preferred_multiple;
    shape.largest_group = record->largest_group;
    shape.has_required_size = record->has_required_size != 0;
    shape.runs_singly = record->runs_singly != 0;
    describe_code(source, &shape, record->code);
    describe_local_memory(model, &shape, outline->local_sizes, n_local_sizes);
    ClgIndex index = clg_share(reading->shapes, &shape, sizeof shape, model->n_shapes);
    if (index == model->n_shapes)
        CLG_MODEL_APPEND(model, shapes, shape);
    return index;
}

static ClgIndex shape_of(const Reading *reading, const ClgDetailRecord *record,
                         const ClgOperand *operands, size_t n_operands)
{
    Outline outline;
    outline.record = *record;
    outline.record.head = (ClgRecordHead){0};
    size_t count = 0;
    for (const ClgOperand *operand = operands; operand < operands + n_operands; operand++) {
        if (operand->memory == 0)
            outline.local_sizes[count++] = *operand;
        else if (clg_source_find(reading->source, operand->memory, CLG_RECORD_MEMORY) == CLG_NONE)
            outline.record.reach = CLG_REACH_ANY;
    }
    size_t size = offsetof(Outline, local_sizes) + count * sizeof(ClgOperand);
    ClgIndex known = clg_share(reading->outlines, &outline, size, reading->outlined->len);
    if (known == reading->outlined->len)
        g_array_append_vals(reading->outlined, &(ClgIndex){make_shape(reading, &outline, count)},
                            1);
    return g_array_index(reading->outlined, ClgIndex, known);
}

static void read_detail(const ClgRecordHead *head, void *data)
{
    const Reading *reading = data;
    const ClgDetailRecord *record = (const ClgDetailRecord *)head;
    if (clg_source_find(reading->source, record->queue, CLG_RECORD_QUEUE) == CLG_NONE)
        return;
    const ClgOperand *operands = (const ClgOperand *)(record + 1);
    size_t n_operands = MIN(CLG_RECORD_TAIL(record, ClgOperand), MAX_OPERANDS);
    ClgDetail detail = {shape_of(reading, record, operands, n_operands),
                        use_set_of(reading, operands, n_operands)};
    GArray *details = reading->source->reader->details;
    clg_source_define(reading->source, head, details->len);
    g_array_append_val(details, detail);
}

void clg_read_details(ClgSource *source)
{
    ClgModel *model = source->reader->model;
    ClgIndex first_shape = model->n_shapes;
    g_autoptr(ClgSharing) outlines = clg_sharing_new();
    g_autoptr(GArray) outlined = g_array_new(FALSE, FALSE, sizeof(ClgIndex));
    g_autoptr(ClgSharing) shapes = clg_sharing_new();
    g_autoptr(ClgSharing) use_sets = clg_sharing_new();
    g_autoptr(ClgSharing) variants = clg_sharing_new();
    g_autoptr(GHashTable) n_variants = g_hash_table_new(NULL, NULL);
    Reading reading = {source, outlines, outlined, shapes, use_sets, variants, n_variants};
    clg_spool_scan_visit(source->scan, CLG_KIND(DETAIL), read_detail, &reading);
    for (ClgIndex i = first_shape; i < model->n_shapes; i++) {
        if (count_variants(&reading, model->shapes[i].name) == 1)
            model->shapes[i].variant = 0;
    }
}
