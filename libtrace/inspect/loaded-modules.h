/* The files of code that another process has loaded, as a libdw session. The process may load and
 * unload them, or exec, at any time. */
#pragma once

#include "libtrace/inspect/remote-memory.h"

#include <elfutils/libdwfl.h>
#include <glib.h>

/* Lasts as long as the list, even if the process unloads the file. */
typedef struct {
    char *path;
    char *path_from_outside; /* if `path` does not lead to that file here; else NULL */
    GBytes *build_id;
    uintptr_t bias;
    uintptr_t start;
    GBytes *headers; /* what the file has near its start, or NULL if it is never unloaded */
    bool is_elf; /* if not, it holds generated code, or was data and has made room for a library */
} ClgRemoteModule;

typedef struct {
    ClgRemoteMemory *memory;
    Dwfl *session;
    GPtrArray *described;
    bool crowds_descriptors; /* its open files leave too little room for others */
} ClgLoadedModules;

/* The list is empty until it is refreshed. */
void clg_loaded_modules_init(ClgLoadedModules *modules, ClgRemoteMemory *memory);
void clg_loaded_modules_clear(ClgLoadedModules *modules);

/* Reads the list again, which takes about a millisecond. */
void clg_loaded_modules_refresh(ClgLoadedModules *modules);

/* NULL if the address lies in no file of the list. */
Dwfl_Module *clg_loaded_module_at(const ClgLoadedModules *modules, uintptr_t address);

const ClgRemoteModule *clg_loaded_module_describe(ClgLoadedModules *modules, Dwfl_Module *elf);

/* Whether the process no longer has that file where the list says. */
bool clg_loaded_module_is_stale(const ClgLoadedModules *modules, const ClgRemoteModule *module);

/* Takes a stale module off the list. A refresh alone would keep it if another build of the file
 * had come to the same addresses. */
void clg_loaded_modules_forget(ClgLoadedModules *modules, const ClgRemoteModule *stale);

/* Empties the list, and so closes its files. */
void clg_loaded_modules_close_files(ClgLoadedModules *modules);

/* For Dwfl_Callbacks: keeps libdw to the file itself. */
int clg_find_no_debug_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                           const char *file, const char *link, GElf_Word checksum, char **found);
