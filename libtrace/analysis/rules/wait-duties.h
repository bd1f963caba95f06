/* A wait does more than wait: it flushes its queue, it can report a failed command, and it can keep
 * a thread behind the one that sets a user event. A fix that takes a wait away must allow for
 * these.
 */
#pragma once

#include "libtrace/analysis/findings/rule.h"

/* Adds the conditions. Returns the sentences to add to the advice, each after a space. */
const char *clg_cover_wait_duties(ClgDraft *draft);

/* Whether the fix leaves the command pending where the program had waited for it. */
bool clg_command_loses_its_wait(const ClgDraft *draft, ClgIndex command);
