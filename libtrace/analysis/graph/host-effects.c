#include "libtrace/analysis/graph/host-effects.h"

#include "libtrace/analysis/base/support.h"

#include <CL/cl.h>

typedef struct {
    ClgIndex root;   /* the object whose storage it has */
    uint32_t n_maps; /* of a root: those not yet unmapped */
    ClgIndex last_user;
    bool is_in_place;
    bool is_device_usm;
} Object;

static Object *describe_objects(const ClgModel *model)
{
    Object *objects = g_new0(Object, model->n_memories + 1);
    for (ClgIndex i = 0; i < model->n_memories; i++) {
        const ClgMemory *memory = &model->memories[i];
        objects[i] =
            memory->parent < i ? objects[memory->parent] : (Object){i, 0, CLG_NONE, false, false};
        objects[i].is_device_usm = memory->kind == CLG_MEMORY_USM_DEVICE;
        objects[i].is_in_place |=
            (memory->flags & CL_MEM_USE_HOST_PTR) || memory->kind == CLG_MEMORY_SVM ||
            memory->kind == CLG_MEMORY_USM_HOST || memory->kind == CLG_MEMORY_USM_SHARED;
    }
    return objects;
}

static uint8_t effects_of_shape(const ClgShape *shape)
{
    uint8_t effects = shape->runs_singly ? CLG_EFFECT_RUNS_SINGLY : 0;
    if (shape->kind == CLG_COMMAND_READ || shape->kind == CLG_COMMAND_MAP)
        effects |= CLG_EFFECT_BRINGS_DATA;
    else if (shape->kind == CLG_COMMAND_WRITE)
        effects |= CLG_EFFECT_NEEDS_SOURCE;
    if (shape->reach == CLG_REACH_ANY || shape->kind == CLG_COMMAND_OTHER)
        effects |= CLG_EFFECT_UNSEEN;
    else if (shape->reach == CLG_REACH_UNRECORDED && shape->kind == CLG_COMMAND_KERNEL)
        effects |= CLG_EFFECT_UNRECORDED;
    return effects;
}

/* Unlike the release of a cl_mem, freeing USM need not wait for the commands that use it. So a
 * command that uses it must keep its wait, unless a kernel behind it on the same in-order queue
 * uses it too. */
static void note_last_user(const ClgModel *model, const Object *object, ClgIndex next,
                           uint8_t *effects)
{
    if (!object->is_device_usm || object->last_user == CLG_NONE)
        return;
    const ClgQueue *queue = clg_queue_of_command(model, object->last_user);
    if (next == CLG_NONE || queue->out_of_order || queue != clg_queue_of_command(model, next) ||
        !clg_is_kernel(model, next))
        effects[object->last_user] |= CLG_EFFECT_IS_FREED;
}

/* Programs often leave a buffer mapped while kernels use it, so that is host memory too. */
static uint8_t effects_of_uses(const ClgModel *model, ClgIndex command, Object *objects,
                               uint8_t *all_effects)
{
    ClgCommandKind kind = clg_command_shape(model, command)->kind;
    uint32_t n_uses = 0;
    const ClgUse *uses = clg_uses_of_command(model, command, &n_uses);
    uint8_t effects = n_uses > CLG_MOST_CELLS_FOLLOWED ? CLG_EFFECT_UNSEEN : 0;
    for (uint32_t i = 0; i < MIN(n_uses, CLG_MOST_CELLS_FOLLOWED); i++) {
        Object *object = &objects[uses[i].memory];
        Object *root = &objects[object->root];
        note_last_user(model, object, command, all_effects);
        object->last_user = command;
        if (kind == CLG_COMMAND_MAP)
            root->n_maps++;
        else if (kind == CLG_COMMAND_UNMAP)
            root->n_maps -= root->n_maps > 0;
        else if (object->is_in_place || root->n_maps > 0)
            effects |= CLG_EFFECT_USES_IN_PLACE |
                       (uses[i].access & CLG_ACCESS_WRITE ? CLG_EFFECT_WRITES_IN_PLACE
                                                          : CLG_EFFECT_NEEDS_SOURCE);
    }
    return effects;
}

/* Most programs have only buffers that the host cannot touch. */
static bool do_uses_matter(const ClgModel *model, const Object *objects)
{
    bool any = false;
    for (ClgIndex i = 0; i < model->n_memories; i++)
        any |= objects[i].is_in_place || objects[i].is_device_usm;
    for (ClgIndex i = 0; i < model->n_shapes; i++)
        any |= model->shapes[i].kind == CLG_COMMAND_MAP;
    for (ClgIndex i = 0; i < model->n_use_sets; i++)
        any |= model->use_sets[i].count > CLG_MOST_CELLS_FOLLOWED;
    return any;
}

uint8_t *clg_find_host_effects(const ClgModel *model)
{
    uint8_t *effects = g_new0(uint8_t, model->n_commands + 1);
    g_autofree Object *objects = describe_objects(model);
    g_autofree uint8_t *of_shape = g_new(uint8_t, model->n_shapes + 1);
    for (ClgIndex i = 0; i < model->n_shapes; i++)
        of_shape[i] = effects_of_shape(&model->shapes[i]);
    bool follows_uses = do_uses_matter(model, objects);
    for (ClgIndex i = 0; i < model->n_commands; i++)
        effects[i] = of_shape[model->commands[i].shape] |
                     (follows_uses ? effects_of_uses(model, i, objects, effects) : 0);
    for (ClgIndex i = 0; i < model->n_memories; i++)
        note_last_user(model, &objects[i], CLG_NONE, effects);
    return effects;
}
