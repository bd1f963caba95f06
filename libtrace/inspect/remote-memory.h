/* Reads the memory of another process, which runs on meanwhile. */
#pragma once

#include "libtrace/spool/task-id.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

enum { CLG_REMOTE_BLOCK_SIZE = 4096, CLG_REMOTE_BLOCKS = 16 };

/* Keeps the blocks that it has read, as a stack's frames lie close together. */
typedef struct {
    ClgTaskId process;
    bool is_forbidden; /* by ptrace's rules, which also govern this */
    uintptr_t addresses[CLG_REMOTE_BLOCKS];
    char blocks[CLG_REMOTE_BLOCKS][CLG_REMOTE_BLOCK_SIZE];
} ClgRemoteMemory;

/* Makes the next reads see the memory as it is then. */
void clg_remote_refresh(ClgRemoteMemory *memory);

bool clg_remote_read(ClgRemoteMemory *memory, uintptr_t address, void *bytes, size_t size);

/* 0 if it cannot be read. */
uintptr_t clg_remote_word(ClgRemoteMemory *memory, uintptr_t address);
