/* Chooses the line to blame, for every stack at once. Nothing else does: findings, tables, SQL and
 * the window all show ClgStack.own_frame. */
#pragma once

#include "libtrace/model/model.h"

/* Sets each frame's owner and each stack's own frame. The choice rests on the calls, so the model
 * must hold all of them. */
void clg_choose_blame(ClgModel *model);
