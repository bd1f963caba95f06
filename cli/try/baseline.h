/* The unchanged runs that come first. They warm the driver's cache, show what a right result looks
 * like, and find out whether the program can be tried at all. */
#pragma once

#include "cli/try/session.h"

/* Returns false with no error if it was interrupted. */
bool clg_learn_baseline(ClgTrySession *session, GError **error);

/* Learns from one more unchanged run, and tells whether something varies that did not before. */
bool clg_learn_again(ClgTrySession *session, bool *more_varies, GError **error);
