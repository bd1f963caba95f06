/* What the rules about the sizes of a launch have in common. */
#pragma once

#include "libtrace/analysis/findings/rule.h"

/* The share of a launch's time that its sizes waste, from 0 to 1. */
typedef double ClgWasteMeasure(const ClgScene *scene, const ClgShape *shape, ClgTime mean_ns);

/* Adds the launches that waste any, each shortened by its share. Leaves alone single work-items,
 * which are meant as tasks. It cannot judge devices whose compute units say nothing, such as FPGAs.
 * More work-items are no remedy for a kernel that runs beside another. */
void clg_launches_collect(const ClgScene *scene, ClgCollector *collector, ClgWasteMeasure *measure,
                          ClgRemedyKind remedy);

static inline const ClgDevice *clg_device_of_shape(const ClgModel *model, const ClgShape *shape)
{
    return &model->devices[model->queues[shape->queue].device];
}

static inline const ClgDriverTraits *clg_traits_of_shape(const ClgScene *scene,
                                                         const ClgShape *shape)
{
    return scene->graph->capacity->traits[scene->model->queues[shape->queue].device];
}
