/* Which figures of a sampled trace are estimates, and the mark that front ends give them. */
#pragma once

#include "libtrace/model/model.h"

/* How many commands have estimated times. */
typedef struct {
    uint32_t count;
    uint32_t *by_queue;
    uint32_t *by_device;
    uint32_t *by_process;
} ClgEstimates;

ClgEstimates clg_count_estimates(const ClgModel *model);
void clg_estimates_clear(ClgEstimates *estimates);

static inline bool clg_command_is_estimated(const ClgCommand *command)
{
    return command->state == CLG_STATE_NOT_SAMPLED && clg_command_has_times(command);
}

/* `figure`, with "~" before it if it rests on any estimated command. NULL gives NULL. */
const char *clg_phrase_marked(uint32_t n_estimated, const char *figure);

/* The same for a time; 0 has no mark. */
const char *clg_phrase_marked_time(uint32_t n_estimated, ClgTime ns);

/* "3,900 of 4,000 commands" */
const char *clg_phrase_estimated_commands(uint32_t n_estimated, uint32_t n_commands);
