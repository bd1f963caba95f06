/* What a step of a loop is made of, and what slow ones do that typical ones do not. */
#pragma once

#include "libtrace/summary/loops.h"

void clg_step_profile_clear(ClgStepProfile *profile);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClgStepProfile, clg_step_profile_clear)

/* Fills in the loop's examples and profiles, once its steps are measured. */
void clg_profile_loop(const ClgHost *host, ClgLoop *loop);

/* By how much one step exceeds a typical one. Only items that grew notably are listed. */
ClgStepProfile clg_profile_excess(const ClgHost *host, const ClgLoop *loop, ClgIndex step);
