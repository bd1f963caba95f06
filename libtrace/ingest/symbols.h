/* Resolves return addresses to functions and lines, from files on this machine only. */
#pragma once

#include "libtrace/model/model.h"

typedef struct ClgSymbols ClgSymbols;
typedef struct ClgModule ClgModule;

/* A return address in a module, or a line of a script, or a function of a module that is known only
 * by its name, which is then in `script_function`. The strings are the model's. */
typedef struct {
    ClgModule *module;
    uint64_t offset; /* or the line */
    const char *script_file;
    const char *script_function;
} ClgRawFrame;

/* `folder` is the spool's, which may hold copies of modules; or NULL. */
ClgSymbols *clg_symbols_new(ClgModel *model, const char *folder);
void clg_symbols_free(ClgSymbols *symbols);

/* A file that has been rebuilt since, as its build id shows, gives no names or lines. */
ClgModule *clg_symbols_module(ClgSymbols *symbols, const char *path, const uint8_t *build_id,
                              size_t build_id_size);

/* The name in the module's symbol table of the function that a return address lies in, or NULL. */
const char *clg_symbols_function(ClgModule *module, uint64_t offset);

/* The function that was called there, or NULL if the debug information does not say. */
const char *clg_symbols_callee(ClgModule *module, uint64_t offset);

/* Whether the module is an OpenCL driver. The model must have its sites. */
bool clg_symbols_is_driver(ClgSymbols *symbols, ClgModule *module);

/* Adds the stack to the model, unless it is there. */
ClgIndex clg_symbols_stack(ClgSymbols *symbols, const ClgRawFrame *frames, uint32_t count);
