/* The functions that programs and loaders call: one for each row of api.def and each route. */
#pragma once

#include "libtrace/record/routes/route.h"

/* The function to hand out for a route; NULL for one that is not wrapped. */
void *clg_route_entry(ClgRoute route, ClgFunction function);

extern const cl_icd_dispatch clg_layer_dispatch;
