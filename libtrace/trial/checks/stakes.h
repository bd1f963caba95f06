/* The host memory of commands that, with the patches, the host would not know to have ended. Once
 * the unchanged program has waited for such a command, its memory becomes one of clg_guards. The
 * guards must be down for all of these functions. */
#pragma once

#include "libtrace/record/base/table.h"
#include "libtrace/trial/checks/guard.h"

enum { CLG_MOST_WATCHED_QUEUES = CLG_TABLE_VALUE_SIZE / sizeof(uint32_t) };

/* For each queue, how many of its commands something is known to follow. */
typedef struct {
    uint32_t counts[CLG_MOST_WATCHED_QUEUES];
} ClgQueueClock;

typedef struct {
    uint32_t queue;
    uint32_t count; /* of that queue's commands, with this one */
} ClgCommandNumber;

/* `range` begins at 0 if the memory is not known. */
void clg_stakes_add(ClgHostRange range, ClgGuardKind kind, ClgCommandNumber command);

/* A read fills the range, so the memory in it is no longer stale. */
void clg_stakes_refresh(ClgHostRange range);

/* Follows a wait, with the commands that the host now knows to have ended. */
void clg_stakes_review(const ClgQueueClock *known, const ClgQueueClock *known_if_patched);

/* Whether any memory is at stake, guarded or not yet. */
bool clg_stakes_exist(void);
