/* The Python lines behind a call, so that a PyOpenCL program is told its own line. */
#pragma once

#include "libtrace/spool/python-layout.h"
#include "libtrace/spool/spool.h"

/* An address in the interpreter's code, or NULL if there is none of a known version. */
const void *clg_python_interpreter(void);

/* Fills in what another process needs to read the interpreter's frames. */
void clg_python_publish(ClgSpoolPython *published);

/* The others are for a thread that has that interpreter on its stack. */

/* Tells this thread's Python stacks apart; 0 if it has none. */
uint64_t clg_python_stack_hash(void);

/* The texts are valid for ever, and NULL where they cannot be read. */
typedef struct {
    const char *file;
    const char *function;
    uint32_t line;
} ClgScriptLine;

/* Fills in at most CLG_MAX_SCRIPT_FRAMES, innermost first, and returns how many. */
uint32_t clg_python_lines(ClgScriptLine *script);
