#include "libtrace/summary/call-hash.h"

static uint64_t mix(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * 0x9e3779b97f4a7c15;
    return hash ^ hash >> 29;
}

static uint64_t mix_text(uint64_t hash, const char *text)
{
    return mix(hash, text != NULL ? g_str_hash(text) : 0);
}

static uint64_t hash_shape(const ClgModel *model, const ClgShape *shape)
{
    uint64_t hash =
        mix(mix(shape->queue, model->queues[shape->queue].out_of_order), (uint64_t)shape->bytes);
    for (int i = 0; i < 3; i++)
        hash = mix(mix(hash, shape->global[i]), shape->local[i]);
    hash = mix(hash, (uint64_t)shape->private_bytes);
    return mix_text(mix_text(hash, shape->name), clg_shape_options(model, shape));
}

uint64_t clg_hash_calls(const ClgModel *model)
{
    g_autofree uint64_t *sites = g_new(uint64_t, model->n_sites + 1);
    g_autofree uint64_t *shapes = g_new(uint64_t, model->n_shapes + 1);
    g_autofree uint64_t *threads = g_new0(uint64_t, model->n_threads + 1);
    for (ClgIndex i = 0; i < model->n_sites; i++)
        sites[i] = mix_text(model->sites[i].blocking + 2U * model->sites[i].unreleased,
                            model->sites[i].function);
    for (ClgIndex i = 0; i < model->n_shapes; i++)
        shapes[i] = hash_shape(model, &model->shapes[i]);
    for (ClgIndex call = 0; call < model->n_calls; call++) {
        const ClgSite *site = clg_call_site(model, call);
        ClgIndex command = clg_call_command(model, call);
        if (site->kind != CLG_CALL_POLL)
            threads[site->thread] =
                mix(mix(threads[site->thread], sites[model->calls[call].site]),
                    command != CLG_NONE ? shapes[model->commands[command].shape] : 0);
    }
    uint64_t sum = 0;
    for (ClgIndex i = 0; i < model->n_threads; i++)
        sum += threads[i];
    for (ClgIndex i = 0; i < model->n_memories; i++)
        sum += mix(mix(1, model->memories[i].flags), model->memories[i].size);
    for (ClgIndex i = 0; i < model->n_links; i++)
        sum += clg_call_site(model, model->links[i].call)->kind != CLG_CALL_POLL;
    return sum;
}
