/* What a step of a loop is made of, and what slow ones do that typical ones do not. */
#pragma once

#include "libtrace/summary/loops.h"

/* One item of the mean step: a line of the program with all that it calls, or the commands of one
 * name. */
typedef struct {
    ClgIndex frame; /* CLG_NONE for commands */
    ClgIndex shape; /* CLG_NONE for a line */
    ClgDoing doing; /* most of a line's time */
    bool is_before; /* no sample shows the line; this is the next that makes a call */
    ClgTime ns;
    double count; /* of calls or commands */
} ClgStepItem;

/* The mean of some steps. */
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

/* Profiles the steps whose length is near the median. */
ClgStepProfile clg_profile_typical_steps(const ClgHost *host, const ClgLoop *loop);

/* Profiles by how much one step exceeds a typical one. For CLG_NONE it does so for the slow steps
 * after the warm-up, and `n_steps` is 0 if there are none. Only items that grew notably are
 * listed. */
ClgStepProfile clg_profile_excess(const ClgHost *host, const ClgLoop *loop, ClgIndex step);
