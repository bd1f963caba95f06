/* A merge copies the inputs one after the other, then moves each process to its place in time
 * (merge-align.c), and at last restores the order of calls. */
#include "libtrace/model/sort-calls.h"
#include "libtrace/store/arrays.h"
#include "libtrace/store/merge-private.h"
#include "libtrace/store/store.h"

static ClgIndex moved(ClgIndex index, uint32_t distance)
{
    return index == CLG_NONE ? CLG_NONE : index + distance;
}

/* In these functions `before` holds the counts that `merged` had before this input. */

static void append_table(ClgModel *merged, const ClgModel *before, const ClgModel *input,
                         const ClgStoredArray *table)
{
    for (ClgIndex index = 0; index < clg_model_count(input, table->count_offset); index++) {
        char *element = memcpy(clg_stored_array_append(table, merged),
                               clg_stored_array_element(table, input, index), table->element_size);
        for (const ClgField *field = table->fields; field < table->fields + table->n_fields;
             field++) {
            if (field->type == CLG_FIELD_TEXT) {
                const char **text = &CLG_MEMBER(const char *, element, field->offset);
                *text = clg_model_intern(merged, *text);
            } else if (field->type == CLG_FIELD_INDEX) {
                ClgIndex *target = &CLG_MEMBER(ClgIndex, element, field->offset);
                *target = moved(*target, clg_model_count(before, field->target));
            }
        }
    }
}

static uint32_t object_distance(const ClgModel *before, ClgCallKind kind)
{
    switch (kind) {
    case CLG_CALL_ENQUEUE:
        return before->n_commands;
    case CLG_CALL_FINISH:
    case CLG_CALL_FLUSH:
    case CLG_CALL_CREATE_QUEUE:
    case CLG_CALL_RELEASE_QUEUE:
        return before->n_queues;
    case CLG_CALL_CREATE_MEMORY:
    case CLG_CALL_RELEASE_MEMORY:
        return before->n_memories;
    case CLG_CALL_CREATE_CONTEXT:
    case CLG_CALL_RELEASE_CONTEXT:
        return before->n_contexts;
    case CLG_CALL_CREATE_KERNEL:
    case CLG_CALL_RELEASE_KERNEL:
        return before->n_kernels;
    default:
        return 0;
    }
}

static void append_calls(ClgModel *merged, const ClgModel *before, const ClgModel *input)
{
    for (ClgIndex index = 0; index < input->n_calls; index++) {
        ClgCall call = input->calls[index];
        call.object = moved(call.object, object_distance(before, input->sites[call.site].kind));
        call.site += before->n_sites;
        CLG_MODEL_APPEND(merged, calls, call);
    }
    for (ClgIndex index = 0; index < input->n_commands; index++) {
        ClgCommand command = input->commands[index];
        command.call += before->n_calls;
        command.shape += before->n_shapes;
        command.use_set = moved(command.use_set, before->n_use_sets);
        CLG_MODEL_APPEND(merged, commands, command);
    }
    for (ClgIndex index = 0; index < input->n_transfers; index++) {
        ClgTransfer transfer = input->transfers[index];
        transfer.command += before->n_commands;
        CLG_MODEL_APPEND(merged, transfers, transfer);
    }
    for (ClgIndex index = 0; index < input->n_links; index++) {
        ClgLink link = input->links[index];
        CLG_MODEL_APPEND(merged, links,
                         (ClgLink){link.call + before->n_calls, link.source + before->n_calls});
    }
}

static void append_model(ClgModel *merged, const ClgModel *input)
{
    const ClgModel before = *merged;
    for (const ClgStoredArray *table = clg_stored_arrays; table->name != NULL; table++)
        append_table(merged, &before, input, table);
    for (ClgIndex set = before.n_use_sets; set < merged->n_use_sets; set++)
        merged->use_sets[set].first += before.n_uses;
    for (ClgIndex stack = before.n_stacks; stack < merged->n_stacks; stack++)
        merged->stacks[stack].first += before.n_frames;
    append_calls(merged, &before, input);
}

static void drop_merge_notes(ClgModel *model)
{
    uint32_t kept = 0;
    for (ClgIndex note = 0; note < model->n_notes; note++) {
        if (strcmp(model->notes[note].topic, CLG_MERGE_TOPIC) != 0)
            model->notes[kept++] = model->notes[note];
    }
    model->n_notes = kept;
}

static uint64_t total_count(const GPtrArray *inputs, size_t count_offset)
{
    uint64_t total = 0;
    for (guint i = 0; i < inputs->len; i++)
        total += clg_model_count(inputs->pdata[i], count_offset);
    return total;
}

static bool fit_together(const GPtrArray *inputs)
{
    bool fit = true;
#define CHECK_TOTAL(Type, array)                                                                   \
    fit &= total_count(inputs, CLG_COUNT_OFFSET(array)) <= CLG_MAX_CALLS;
    CLG_MODEL_ARRAYS(CHECK_TOTAL)
#undef CHECK_TOTAL
    return fit;
}

static int32_t first_rank(const ClgModel *model)
{
    for (ClgIndex process = 0; process < model->n_processes; process++) {
        if (model->processes[process].rank != CLG_NO_VALUE)
            return model->processes[process].rank;
    }
    return INT32_MAX;
}

static int compare_ranks(const void *first, const void *second, G_GNUC_UNUSED void *data)
{
    int32_t a = first_rank(*(ClgModel *const *)first);
    int32_t b = first_rank(*(ClgModel *const *)second);
    return (a > b) - (a < b);
}

ClgModel *clg_merge(GPtrArray *inputs, GError **error)
{
    if (!fit_together(inputs)) {
        g_set_error(error, CLG_ERROR, CLG_ERROR_TOO_LARGE,
                    "the traces are too large to merge: the limit is %u calls in all",
                    CLG_MAX_CALLS);
        return NULL;
    }
    g_ptr_array_sort_with_data(inputs, compare_ranks, NULL);
    g_autoptr(ClgModel) merged = clg_model_new();
    for (guint i = 0; i < inputs->len; i++) {
        g_autoptr(ClgModel) input = g_steal_pointer(&inputs->pdata[i]);
        append_model(merged, input);
    }
    drop_merge_notes(merged);
    if (!clg_merge_align(merged, error))
        return NULL;
    g_free(clg_model_sort_calls(merged));

    g_autofree char *flaw = clg_store_find_flaw(merged);
    if (flaw != NULL) {
        g_set_error(error, CLG_ERROR, CLG_ERROR_DAMAGED,
                    "the traces cannot be merged: in the result, %s", flaw);
        return NULL;
    }
    return g_steal_pointer(&merged);
}
