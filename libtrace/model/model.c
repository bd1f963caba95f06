#include "libtrace/model/model.h"

#include "libtrace/model/paging.h"

#include <stdlib.h>

enum { STRING_BLOCK_SIZE = 4096 };

const char *const clg_outcome_names[] = {"faster",         "no-gain", "slower",       "unclear",
                                         "changes-result", "failed",  "not-possible", NULL};
const char *const clg_count_names[CLG_N_COUNTS] = {
    [CLG_COUNT_INSTRUCTIONS] = "instructions",
    [CLG_COUNT_DOUBLES] = "doubles",
    [CLG_COUNT_LOADS] = "loads",
    [CLG_COUNT_STORES] = "stores",
    [CLG_COUNT_ATOMICS] = "atomics",
    [CLG_COUNT_LOCAL_ACCESSES] = "local_accesses",
    [CLG_COUNT_PRIVATE_ACCESSES] = "private_accesses",
    [CLG_COUNT_USED_BYTES] = "used_bytes",
    [CLG_COUNT_MOVED_BYTES] = "moved_bytes",
};

const char *const clg_results_names[] = {"equal", "close", "different", "unchecked", NULL};

ClgModel *clg_model_new(void)
{
    ClgModel *model = g_atomic_rc_box_new0(ClgModel);
    model->strings = g_string_chunk_new(STRING_BLOCK_SIZE);
    return model;
}

ClgModel *clg_model_ref(const ClgModel *model)
{
    return g_atomic_rc_box_acquire((ClgModel *)model);
}

static void clear_model(void *data)
{
    ClgModel *model = data;
#define FREE_ARRAY(Type, name)                                                                     \
    if (model->base == NULL || model->name != model->base->name)                                   \
        clg_array_free(model->name);
    CLG_MODEL_ARRAYS(FREE_ARRAY)
    FREE_ARRAY(ClgSpan, cuts)
    FREE_ARRAY(ClgIndex, whole_calls)
#undef FREE_ARRAY
    g_string_chunk_free(model->strings);
    clg_model_unref(model->base);
}

void clg_model_unref(ClgModel *model)
{
    if (model != NULL)
        g_atomic_rc_box_release_full(model, clear_model);
}

const char *clg_model_intern(ClgModel *model, const char *text)
{
    if (text == NULL)
        return NULL;
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return g_string_chunk_insert_const(model->strings, valid);
}

bool clg_model_may_have(const ClgModel *model, ClgCommandKind kind)
{
    for (ClgIndex i = 0; i < model->n_shapes; i++) {
        if (model->shapes[i].kind == kind)
            return true;
    }
    return false;
}

const ClgLink *clg_call_links(const ClgModel *model, ClgIndex call, uint32_t *count)
{
    uint32_t first = CLG_MODEL_COUNT_BELOW(model, links, call, call);
    uint32_t last = first;
    while (last < model->n_links && model->links[last].call == call)
        last++;
    *count = last - first;
    return *count > 0 ? &model->links[first] : NULL;
}

const ClgTransfer *clg_command_transfer(const ClgModel *model, ClgIndex command)
{
    uint32_t index = CLG_MODEL_COUNT_BELOW(model, transfers, command, command);
    return index < model->n_transfers && model->transfers[index].command == command
               ? &model->transfers[index]
               : NULL;
}

bool clg_offered_device_is_unused(const ClgModel *model, const ClgOfferedDevice *offered)
{
    for (ClgIndex i = 0; i < model->n_devices; i++) {
        if (model->devices[i].process == offered->process &&
            model->devices[i].name == offered->name)
            return false;
    }
    return true;
}
