/* The runner's side of the plan that it shares with the program. */
#pragma once

#include "cli/try/experiment.h"

typedef struct {
    char *path;
    int descriptor;
    ClgPlan *plan;
} ClgPlanFile;

/* Takes over `path`. */
bool clg_plan_file_create(ClgPlanFile *file, char *path, GError **error);
void clg_plan_file_clear(ClgPlanFile *file);

/* Whether any process that has called OpenCL is still alive. */
bool clg_plan_file_is_in_use(const ClgPlanFile *file);

/* Gives a bit to each experiment that has patches, and writes those. One that does not fit is left
 * without. */
void clg_plan_write(ClgPlan *plan, const ClgModel *model, GPtrArray *experiments);
