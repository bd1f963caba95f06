#include "libtrace/record/base/per-thread.h"

#include "libtrace/record/base/process.h"
#include "libtrace/record/base/unwind.h"

#include <string.h>

typedef struct ClgThreadBlock {
    struct ClgThreadBlock *next; /* of the same thread, or in the pool */
    ClgBlockPool *pool;
    void *holder;
    max_align_t contents[];
} Block;

static CLG_THREAD_LOCAL Block *own_blocks;
static pthread_key_t thread_exit_key;
static bool has_thread_exit_key;

static Block *let_go_of_one(void)
{
    Block *block = own_blocks;
    if (block != NULL) {
        own_blocks = block->next;
        memset(block->holder, 0, sizeof(void *));
    }
    return block;
}

static void return_blocks(void *unused)
{
    (void)unused;
    for (Block *block; (block = let_go_of_one()) != NULL;) {
        ClgBlockPool *pool = block->pool;
        pthread_mutex_lock(&pool->lock);
        block->next = pool->idle;
        pool->idle = block;
        pthread_mutex_unlock(&pool->lock);
    }
}

static void forget_blocks(void)
{
    while (let_go_of_one() != NULL) {
    }
}

static void watch_threads(void)
{
    has_thread_exit_key = pthread_key_create(&thread_exit_key, return_blocks) == 0;
    pthread_atfork(NULL, NULL, forget_blocks);
}

void *clg_thread_block_take(ClgBlockPool *pool, void *holder, size_t size)
{
    if (clg_unwind_finds_signal())
        return NULL;
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_threads);
    pthread_mutex_lock(&pool->lock);
    Block *block = pool->idle;
    if (block != NULL)
        pool->idle = block->next;
    pthread_mutex_unlock(&pool->lock);
    if (block == NULL && (block = clg_allocate(NULL, sizeof *block + size)) == NULL)
        return NULL;
    *block = (Block){own_blocks, pool, holder};
    own_blocks = block;
    if (has_thread_exit_key)
        pthread_setspecific(thread_exit_key, block);
    void *contents = block->contents;
    memcpy(holder, &contents, sizeof contents);
    return contents;
}
