#include "libtrace/inspect/remote-memory.h"

#include <errno.h>
#include <glib.h>
#include <string.h>
#include <sys/uio.h>

void clg_remote_refresh(ClgRemoteMemory *memory)
{
    memset(memory->addresses, 0, sizeof memory->addresses);
}

static const char *block_at(ClgRemoteMemory *memory, uintptr_t address)
{
    size_t slot = address / CLG_REMOTE_BLOCK_SIZE % CLG_REMOTE_BLOCKS;
    if (address == 0 || memory->is_forbidden)
        return NULL;
    if (memory->addresses[slot] != address) {
        struct iovec here = {memory->blocks[slot], CLG_REMOTE_BLOCK_SIZE};
        struct iovec there = {(void *)address, CLG_REMOTE_BLOCK_SIZE};
        if (process_vm_readv(memory->process.ours, &here, 1, &there, 1, 0) < 0) {
            memory->is_forbidden = errno == EPERM || errno == ENOSYS;
            return NULL;
        }
        memory->addresses[slot] = address;
    }
    return memory->blocks[slot];
}

bool clg_remote_read(ClgRemoteMemory *memory, uintptr_t address, void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        size_t skipped = (address + done) % CLG_REMOTE_BLOCK_SIZE;
        size_t count = MIN(size - done, CLG_REMOTE_BLOCK_SIZE - skipped);
        const char *block = block_at(memory, address + done - skipped);
        if (block == NULL)
            return false;
        memcpy((char *)bytes + done, block + skipped, count);
        done += count;
    }
    return true;
}

uintptr_t clg_remote_word(ClgRemoteMemory *memory, uintptr_t address)
{
    uintptr_t word = 0;
    return clg_remote_read(memory, address, &word, sizeof word) ? word : 0;
}
