/* Carries out the operations of a generated program on the fake driver. */
#pragma once

#include "tests/analysis/safety/program.h"

/* The buffer, or else the storage, that each memory was given. */
extern void *handles[N_MEMORIES];

/* Makes the queues and the memory. The program must stay valid. */
void calls_begin(const Program *generated);
void calls_make(const Operation *op);

/* A digest of all that the host has computed. */
uint64_t calls_result(void);
