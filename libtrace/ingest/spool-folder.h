/* The spool beside a trace, from the side of the process that turns it into the trace. */
#pragma once

#include <glib.h>
#include <stdbool.h>

char *clg_spool_folder_of(const char *trace);

/* The paths of the processes' files, NULL-terminated. */
char **clg_spool_list(const char *folder);

/* Takes the lock that makes this process the spool's ingest. Returns its descriptor, or -1 with
 * errno set: EWOULDBLOCK if another has it. */
int clg_spool_lock(const char *folder);

/* Whether a living process can still write to the file, or to any in the folder. */
bool clg_spool_file_in_use(const char *path);
bool clg_spool_in_use(const char *folder);

void clg_spool_remove(const char *folder);
