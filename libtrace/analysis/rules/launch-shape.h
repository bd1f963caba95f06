/* What the rules about a kernel's launches have in common. */
#pragma once

#include "libtrace/analysis/findings/rule.h"

/* The share of a launch's time that its sizes waste, from 0 to 1. */
typedef double ClgWasteMeasure(const ClgScene *scene, const ClgShape *shape, ClgTime mean_ns);

/* Adds the launches that waste any, each shortened by its share. Leaves alone single work-items,
 * which are meant as tasks. It cannot judge devices whose compute units say nothing, such as FPGAs.
 * More work-items are no remedy for a kernel that runs beside another. */
void clg_launches_collect(const ClgScene *scene, ClgCollector *collector, ClgWasteMeasure *measure,
                          ClgRemedyKind remedy);

typedef bool ClgShapeTest(const ClgModel *model, const ClgShape *shape);

/* Adds the launches that pass the test, each with all of its time. */
void clg_launches_collect_whole(const ClgScene *scene, ClgCollector *collector, ClgShapeTest *test,
                                ClgRemedyKind remedy);

/* Notes that the rule cannot judge the launches that pass the test. */
void clg_launches_miss(const ClgScene *scene, ClgCollector *collector, ClgShapeTest *test,
                       const char *lack);

static inline const ClgDevice *clg_device_of_shape(const ClgModel *model, const ClgShape *shape)
{
    return &model->devices[model->queues[shape->queue].device];
}

static inline const ClgDriverTraits *clg_traits_of_shape(const ClgScene *scene,
                                                         const ClgShape *shape)
{
    return scene->graph->capacity->traits[scene->model->queues[shape->queue].device];
}
