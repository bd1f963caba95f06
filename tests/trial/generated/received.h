/* The program that the fake driver received, which differs from the generated one by whatever
 * `clgantt try` has changed. It is read from the driver's log alone. */
#pragma once

#include "tests/analysis/safety/program.h"

/* The client writes this into the log before each operation, with the operation's index. */
#define OPERATION_MARK "operation index=%d\n"

/* Whether it has the generated program's result in every schedule. `handles` has the buffer or the
 * storage that each memory was given. */
bool received_keeps_result(const Program *program, const char *log, void *const *handles);
