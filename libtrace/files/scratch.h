/* A private folder for temporary files. */
#pragma once

#include <glib.h>

/* `purpose` becomes part of its name. Its path is absolute. */
char *clg_scratch_new(const char *purpose, GError **error);

/* Removes it with its files, and frees the path. */
void clg_scratch_remove(char *folder);

/* The value of LD_PRELOAD that adds one of our libraries. It is reached by a link in the folder,
 * since that variable cannot quote spaces or colons. */
char *clg_scratch_preload(const char *folder, const char *library, GError **error);
