/* A process in a container runs files that the spool's reader cannot see, and the container's
 * mounts end with it. So those that its stacks pass through are copied into the spool. */
#pragma once

#include <limits.h>
#include <stddef.h>
#include <stdint.h>

#define CLG_KEPT_MODULE_SUFFIX ".module"

/* Processes for which this is the same mean the same by a path. */
typedef struct {
    uint64_t mount_namespace;
    uint64_t root_device;
    uint64_t root_inode;
} ClgFileView;

ClgFileView clg_file_view(void);

/* A module as its process knows it. */
typedef struct {
    const char *path;
    const uint8_t *build_id;
    size_t build_id_size;
} ClgModuleName;

/* Where its copy is, if there is one. */
void clg_kept_module_path(char path[PATH_MAX], const char *folder, ClgModuleName name);

/* Copies the file `source`, unless that has been done. A copy that fails leaves nothing. */
void clg_keep_module(const char *folder, ClgModuleName name, const char *source);
