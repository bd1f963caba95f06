/* The methods that turn remedies into patches, and into the words for the edit. */
#pragma once

#include "cli/try/experiment.h"

#define CLG_DOUBT_OF_RACES "commands may race in a way that equal results would not show"

/* How far a change goes. Each is tried if those before it are refuted. */
typedef enum {
    CLG_EXTENT_PLAIN, /* also the calls of its loops that the rule has passed over */
    CLG_EXTENT_FOUND,
    CLG_EXTENT_LESS,
} ClgExtent;

/* The calls of an option's remedies of one kind. */
typedef struct {
    ClgExperiment *experiment;
    const ClgAnalysis *analysis;
    const ClgModel *model;
    const ClgRemedy *remedy; /* the first of them */
    uint8_t *choices;        /* for each call; 1 for theirs */
    ClgExtent extent;
} ClgRemedyGroup;

/* Patches the group's calls. `sentence` is for clg_experiment_describe, or NULL. */
void clg_group_patch(const ClgRemedyGroup *group, ClgPatch pattern, const char *sentence);
void clg_group_refuse(const ClgRemedyGroup *group, const char *reason);

bool clg_call_is_read(const ClgModel *model, ClgIndex call);

typedef void ClgMethod(const ClgRemedyGroup *group);

/* methods-waits.c */
ClgMethod clg_drop_waits, clg_watch_for_feedback, clg_watch_for_gathering, clg_defer_waits,
    clg_sleep_in_polls;

/* methods-commands.c */
ClgMethod clg_add_flushes, clg_drop_event, clg_use_own_queues, clg_use_thread_queues,
    clg_change_local_size, clg_skip_transfers, clg_copy_on_device, clg_pin_memory;

/* methods-objects.c */
ClgMethod clg_warm_up_buffers, clg_change_buffer_flags, clg_reuse_objects, clg_keep_binaries,
    clg_optimize_builds;
