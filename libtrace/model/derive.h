/* Models that are made from another: a window, the run without its stops, one with estimated times.
 * Such a model shares each array of its base until it needs to change that array. */
#pragma once

#include "libtrace/model/model.h"

/* Holds a reference to `base`, which must not change from now on. */
ClgModel *clg_model_derive(const ClgModel *base);

/* Gives a derived model its own copy of an array, whose elements may then be changed. The copy
 * cannot grow. */
#define CLG_MODEL_UNSHARE(model, array)                                                            \
    ((model)->array =                                                                              \
         (model)->array != (model)->base->array                                                    \
             ? (model)->array                                                                      \
             : clg_duplicate((model)->array, (model)->n_##array * sizeof *(model)->array))

/* Gives it an empty array in place of a shared one, to be filled with CLG_MODEL_APPEND. */
#define CLG_MODEL_START_AFRESH(model, array) ((model)->array = NULL, (model)->n_##array = 0)

/* Must keep the order of the times of a process, and is never given CLG_NO_TIME. */
typedef ClgTime (*ClgTimeMap)(const void *data, ClgIndex process, ClgTime time);

/* Maps all times of a derived model, except its end and those of its calls and commands. */
void clg_model_map_host_times(ClgModel *model, ClgTimeMap map, const void *data);
