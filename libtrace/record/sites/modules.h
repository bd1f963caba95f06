/* Turns addresses into modules and offsets, which mean the same after the process is gone. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* A loaded file. Valid for ever. */
typedef struct {
    uint64_t key; /* the same in every run: of its build id, or else of its file's name */
    uint8_t build_id[32];
    uint32_t build_id_size;
    uint32_t sample_at;   /* as in ClgModuleMark */
    uint64_t fingerprint; /* 0 for one that cannot be closed */
    bool is_ours;
    char path[];
} ClgCodeModule;

/* Machine code, or a line of a script. */
typedef struct {
    const ClgCodeModule *module; /* NULL for a script, and for code outside any module */
    uint64_t offset;             /* of the return address in the module, or the script's line */
} ClgCodeOffset;

/* Tells a module from another that takes its place after dlclose. */
typedef struct {
    uintptr_t address; /* in the module; 0 for one that cannot be closed */
    uint64_t fingerprint;
    uint32_t sample_at; /* where the bytes lie that set this build apart */
} ClgModuleMark;

/* The address must be in code that is in use. */
ClgCodeOffset clg_module_locate(uintptr_t address, ClgModuleMark *mark);

/* Whether the marked address, which must be in use again, is still that module's. Takes no lock. */
bool clg_module_is_unchanged(const ClgModuleMark *mark);
