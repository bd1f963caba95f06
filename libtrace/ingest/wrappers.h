/* A program may make nearly all its calls of one function through a wrapper of its own, whose line
 * then says nothing. */
#pragma once

#include "libtrace/model/model.h"

/* Moves the blame for such calls to the wrapper's callers. */
void clg_pass_over_wrappers(ClgModel *model);
