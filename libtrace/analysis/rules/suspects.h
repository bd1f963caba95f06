/* Why a runtime may have kept commands apart. */
#pragma once

#include "libtrace/analysis/findings/rule.h"

/* Adds the suspects to the evidence of a serialized-by-runtime finding, likeliest first, and
 * their cures to its remedies, each as an option. Returns advice that names the first. */
const char *clg_suspects_explain(ClgDraft *draft);

/* A memory object with data from the host that no command used before this one, or CLG_NONE. */
ClgIndex clg_suspects_fresh_host_memory(const ClgScene *scene, ClgIndex command);
