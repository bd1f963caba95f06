/* Objects that outlive the program's last release, to serve in place of new ones. */
#pragma once

#include "libtrace/trial/calls/call.h"

/* Objects of one identity, a hash of what they were made from, can stand in for each other. Returns
 * one, with a reference for the program; or NULL. With `may_share`, also one that is still in use.
 */
void *clg_kept_take(uint64_t identity, bool may_share);

/* Keeps a new object, which may be NULL, and returns it. */
void *clg_kept_add(uint64_t identity, void *handle);

/* These count the program's references. They return whether the object is kept, and then the
 * driver must not hear of the call. */
bool clg_kept_retain(const void *handle);
bool clg_kept_release(const void *handle);

/* Notes what a kept program is built with, and returns whether it already was. */
bool clg_kept_is_built(const void *handle, uint64_t options);
