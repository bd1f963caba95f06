/* A file is written as PATH.clgantt-tmp, and takes the place of PATH only when it is whole. The
 * name is fixed, so what an interrupted write left is found without listing the folder; its writer
 * holds an flock on it. */
#pragma once

#include <stdbool.h>

char *clg_staging_path(const char *path);

/* Returns the descriptor of a new, empty file, or -1 with errno set: EEXIST if another process is
 * writing it. */
int clg_staging_begin(const char *path);

/* Both close the descriptor. A commit also removes the journals that SQLite kept for the old file.
 * If `durable`, it returns only once the file and its name are on the disk. It gives 0 or an errno.
 */
int clg_staging_commit(const char *path, int descriptor, bool durable);
void clg_staging_abandon(const char *path, int descriptor);

/* Removes what a writer that no longer lives has left. */
void clg_staging_remove_leftover(const char *path);
