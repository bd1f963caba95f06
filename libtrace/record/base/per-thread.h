/* Large blocks of state that a thread uses without a lock. When the thread ends, its blocks pass to
 * the next new thread as they are, so that short threads cost little. */
#pragma once

#include <pthread.h>
#include <stddef.h>

/* The blocks of one kind that no thread has. All zeros is an empty pool. */
typedef struct {
    pthread_mutex_t lock;
    struct ClgThreadBlock *idle;
} ClgBlockPool;

/* Gives this thread a block, which is zeros if it is new, and stores its address in the
 * thread-local pointer `holder`. That becomes NULL again when the thread ends, and in the child of
 * a fork. Returns NULL if memory has run out, and in a signal handler. */
void *clg_thread_block_take(ClgBlockPool *pool, void *holder, size_t size);
