#include "libtrace/model/derive.h"

ClgModel *clg_model_derive(const ClgModel *base)
{
    ClgModel *model = clg_model_new();
    GStringChunk *strings = model->strings;
    *model = *base;
    model->strings = strings;
    model->base = clg_model_ref(base);
    return model;
}

void clg_model_map_host_times(ClgModel *model, ClgTimeMap map, const void *data)
{
#define MAP(array, field, process)                                                                 \
    CLG_MODEL_UNSHARE(model, array);                                                               \
    for (ClgIndex i = 0; i < model->n_##array; i++) {                                              \
        if (model->array[i].field != CLG_NO_TIME)                                                  \
            model->array[i].field = map(data, process, model->array[i].field);                     \
    }
    const ClgThread *threads = model->threads;
    MAP(processes, begin_ns, i)
    MAP(processes, end_ns, i)
    MAP(stops, begin_ns, model->stops[i].process)
    MAP(stops, end_ns, model->stops[i].process)
    MAP(cpu_samples, at_ns, threads[model->cpu_samples[i].thread].process)
    MAP(host_samples, at_ns, threads[model->host_samples[i].thread].process)
    MAP(host_samples, end_ns, threads[model->host_samples[i].thread].process)
    MAP(ranges, begin_ns, threads[model->ranges[i].thread].process)
    MAP(ranges, end_ns, threads[model->ranges[i].thread].process)
    MAP(memories, held_from_ns, model->contexts[model->memories[i].context].process)
    MAP(memories, held_until_ns, model->contexts[model->memories[i].context].process)
#undef MAP
}
