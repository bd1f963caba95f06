/* Turns addresses into modules and offsets, which ingest can resolve after the process is gone. */
#pragma once

#include "libtrace/spool/spool.h"

#include <stdbool.h>

/* Tells a module from another that takes its place after dlclose. */
typedef struct {
    uintptr_t address; /* in the module; 0 for one that cannot be closed */
    uint64_t fingerprint;
    uint32_t sample_at; /* where the bytes lie that set this build apart */
} ClgModuleMark;

/* The address must be in code that is in use. The module is 0 for an address outside any. */
ClgSpoolFrame clg_module_frame(uintptr_t address, ClgModuleMark *mark);

/* Whether the marked address, which must be in use again, is still that module's. Takes no lock. */
bool clg_module_is_unchanged(const ClgModuleMark *mark);

/* Whether the dynamic linker loaded the module at the program's start. */
bool clg_module_came_with_program(const void *address);
