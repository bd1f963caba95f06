/* Words for what front ends show. A function returns NULL only where its comment says so.
 *
 * Nobody frees a phrase, so it can be used inside a format call. It belongs to the pool that its
 * thread had entered when it was made, and lasts as long as that pool; equal phrases of one pool
 * are the same pointer. A summary has a pool for its own sentences. A thread that has entered none
 * uses a scratch pool. So copy a phrase that must outlast the work at hand. */
#pragma once

#include "libtrace/model/model.h"

typedef struct ClgPhrasePool ClgPhrasePool;

ClgPhrasePool *clg_phrase_pool_new(void);
void clg_phrase_pool_free(ClgPhrasePool *pool);

/* Enters a pool until the end of the block; several threads may be in one:
 *     G_GNUC_UNUSED g_auto(ClgPhraseScope) scope = clg_phrase_pool_enter(pool); */
typedef struct {
    ClgPhrasePool *outer;
} ClgPhraseScope;

ClgPhraseScope clg_phrase_pool_enter(ClgPhrasePool *pool);
void clg_phrase_pool_leave(ClgPhraseScope *scope);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClgPhraseScope, clg_phrase_pool_leave)

/* Empties this thread's scratch pool, which otherwise lasts until the thread ends. */
void clg_phrase_clear_scratch(void);

const char *clg_phrase(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Takes over an allocated string, such as one from describe.h. NULL gives NULL. */
const char *clg_phrase_take(char *text);

const char *clg_phrase_time(ClgTime ns);
const char *clg_phrase_bytes(uint64_t bytes);
const char *clg_phrase_count(uint64_t count);
const char *clg_phrase_counted(uint64_t count, const char *noun); /* "1 queue", "2,000 queues" */
const char *clg_phrase_share(ClgTime part, ClgTime whole);        /* "42%", "0.3%" */
const char *clg_phrase_process(const ClgModel *model, ClgIndex process);
const char *clg_phrase_thread(const ClgThread *thread); /* "solver (4711)" */

/* "Kernels", or "Kernels, 3 of 12" if not all are shown. */
const char *clg_phrase_some_of(const char *title, uint32_t shown, uint32_t count);

/* `text`, cut with an ellipsis to so many characters; and a name cut to fit into a sentence. */
const char *clg_phrase_at_most(const char *text, long characters);
const char *clg_phrase_name(const char *name);

const char *clg_phrase_place(const ClgFrame *frame);

/* "1024/64", the global and local size; NULL if the shape has none. */
const char *clg_phrase_work_size(const ClgShape *shape);

/* "1.00 KiB + 256 B", the local-memory arguments; NULL if the shape has none. */
const char *clg_phrase_local_memory(const ClgShape *shape);

/* "14:03:27", in local time: when a trace ends. It must have a process. */
const char *clg_phrase_end_by_clock(const ClgModel *model);
