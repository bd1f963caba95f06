/* The spool beside a trace, from the side of the process that turns it into the trace. */
#pragma once

#include "libtrace/spool/spool.h"

#include <glib.h>
#include <stdbool.h>
#include <sys/types.h>

char *clg_spool_folder_of(const char *trace);

/* Opens a regular file to read, without blocking on anything else; -1 if it cannot. */
int clg_open_regular(const char *path);

/* The paths of the processes' files, NULL-terminated. */
char **clg_spool_list(const char *folder);

/* Fails, naming the release that can read it, if a file of the spool has another layout. */
bool clg_spool_check_version(const char *folder, GError **error);

/* The path of a file of samples that belongs to a process's spool file. */
char *clg_samples_path(const char *spool_path, uint32_t number);

/* The numbers of those that exist, rising. */
GArray *clg_samples_list(const char *spool_path);

/* The file in which the spool's holder notes how that process ended. */
char *clg_ending_path(const char *spool_path);

/* The file that a process with this pid makes, unless an earlier one had the pid. */
char *clg_spool_first_file_of(const char *folder, pid_t pid);

void clg_spool_remove_samples(const char *spool_path);

/* Removes a process's file, and those that belong to it. */
void clg_spool_remove_process(const char *path);

/* The header that a process shares. NULL if it cannot be opened, or is not there yet. */
ClgSpoolHeader *clg_spool_map_header(const char *path, bool to_write);
void clg_spool_unmap_header(const ClgSpoolHeader *header);

/* Removal takes two steps, so that a kill cannot leave a part of the spool to be taken for the
 * whole. The first renames the folder; if it cannot, it removes it and returns false. */
void clg_spool_remove(const char *folder);
bool clg_spool_set_aside(const char *folder);
void clg_spool_remove_set_aside(const char *folder);

/* Undoes clg_spool_set_aside, in place of a new spool of that name. */
void clg_spool_put_back(const char *folder);
