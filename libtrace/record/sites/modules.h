/* Turns addresses into modules and offsets, which mean the same after the process is gone. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* A loaded file. Valid for ever. */
typedef struct {
    uint64_t key; /* the same in every run: of its build id, or else of its file's name */
    uint8_t build_id[32];
    uint32_t build_id_size;
    bool is_ours;
    bool may_be_unloaded;
    char path[];
} ClgCodeModule;

/* Machine code, or a line of a script. */
typedef struct {
    const ClgCodeModule *module; /* NULL for a script, and for code outside any module */
    uint64_t offset;             /* of the return address in the module, or the script's line */
} ClgCodeOffset;

/* The address must be in code that is in use. */
ClgCodeOffset clg_module_locate(uintptr_t address);
