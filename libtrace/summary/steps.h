/* What a step of a loop is made of, and what slow ones do that typical ones do not. */
#pragma once

#include "libtrace/summary/loops.h"

/* A line of the program with all that it calls, or the commands of one name. For the mean step. */
typedef struct {
    ClgIndex frame; /* CLG_NONE for commands */
    ClgIndex shape; /* CLG_NONE for a line */
    ClgDoing doing; /* most of a line's time */
    bool is_before; /* no sample shows the line; this is the next that makes a call */
    ClgTime ns;
    double count; /* of calls or commands */
} ClgStepItem;

/* Of the mean of some steps. */
typedef struct {
    uint32_t n_steps;
    ClgTime length_ns;
    ClgTime doing_ns[CLG_N_DOINGS]; /* of its thread; they add up to the length */
    ClgTime kernels_ns;             /* these three are of the commands that it enqueues */
    ClgTime transfers_ns;
    double n_commands;
    ClgStepItem *items; /* largest first */
    uint32_t n_items;
} ClgStepProfile;

void clg_step_profile_clear(ClgStepProfile *profile);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClgStepProfile, clg_step_profile_clear)

/* Steps near the median. */
ClgStepProfile clg_profile_typical_steps(const ClgHost *host, const ClgLoop *loop);

/* What one step has beyond a typical one; for CLG_NONE, what the slow steps after the warm-up have.
 * Only items that grew notably are listed. Of no steps if none is slow. */
ClgStepProfile clg_profile_excess(const ClgHost *host, const ClgLoop *loop, ClgIndex step);
