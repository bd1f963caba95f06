/* Reads the Python frames of another process's threads. They may change under the reading, so all
 * is checked, and a stack that does not hold together is none. */
#pragma once

#include "libtrace/inspect/remote-memory.h"
#include "libtrace/spool/python-layout.h"
#include "libtrace/spool/spool.h"

/* The strings last as long as the reader, and equal ones are the same pointer. */
typedef struct {
    const char *file;
    const char *function;
    uint32_t line;
} ClgScriptFrame;

typedef struct ClgPythonReader ClgPythonReader;

/* `python` is read again at each use, as the recorder fills it in when it can. */
ClgPythonReader *clg_python_reader_new(ClgRemoteMemory *memory, const ClgSpoolPython *python);
void clg_python_reader_free(ClgPythonReader *reader);

/* Returns how many frames it filled in, innermost first. */
uint32_t clg_python_reader_read(ClgPythonReader *reader, pid_t tid,
                                ClgScriptFrame frames[CLG_MAX_SCRIPT_FRAMES]);
