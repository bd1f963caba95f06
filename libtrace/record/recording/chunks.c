#include "libtrace/record/recording/chunks.h"

#include "libtrace/record/recording/session.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

typedef struct Spent {
    struct Spent *next;
    int64_t offset;
    int64_t needed_until_ns; /* 0 if it never was */
} Spent;

/* Those that can go first come first. */
typedef struct {
    Spent *first;
    Spent *last;
} Line;

CLG_PER_PROCESS static pthread_mutex_t lock;
CLG_PER_PROCESS static Line lines[2]; /* of small chunks, and of large ones */

/* Returns its offset, or 0. */
static int64_t take_spent(Line *line, int64_t now_ns)
{
    pthread_mutex_lock(&lock);
    Spent *spent = line->first;
    if (spent != NULL && spent->needed_until_ns != 0 &&
        spent->needed_until_ns >= clg_control_horizon(clg_session.control, now_ns))
        spent = NULL;
    if (spent != NULL) {
        line->first = spent->next;
        if (clg_session.header->dropped_until_ns < spent->needed_until_ns)
            clg_session.header->dropped_until_ns = spent->needed_until_ns;
    }
    pthread_mutex_unlock(&lock);
    int64_t offset = spent != NULL ? spent->offset : 0;
    free(spent);
    return offset;
}

ClgChunk *clg_chunk_begin(ClgChunkSize size)
{
    if (clg_state != CLG_RUNNING)
        return NULL;
    int64_t now_ns = clg_now_ns();
    int64_t offset = take_spent(&lines[size == CLG_LARGE_CHUNK], now_ns);
    bool is_used = offset != 0;
    ClgChunk *chunk = clg_session_map_chunk(&offset, size);
    if (chunk == NULL)
        return NULL;
    /* In this order, a kill leaves the old records or none, and a reader sees the stamp change. */
    ((ClgRecordHead *)(chunk + 1))->size_and_kind = 0;
    atomic_thread_fence(memory_order_seq_cst);
    *chunk =
        (ClgChunk){{CLG_CHUNK_MAGIC, size},
                   {{sizeof chunk->stamp << 8 | CLG_RECORD_STAMP, 0}, now_ns, CLG_NEVER, offset}};
    atomic_thread_fence(memory_order_seq_cst);
    if (is_used)
        memset(chunk + 1, 0, size - sizeof *chunk);
    return chunk;
}

static void add_spent(Line *line, Spent value)
{
    Spent *spent = clg_allocate(NULL, sizeof *spent);
    if (spent == NULL)
        return;
    *spent = value;
    pthread_mutex_lock(&lock);
    if (line->first == NULL) {
        line->first = line->last = spent;
    } else if (spent->needed_until_ns == 0) {
        spent->next = line->first;
        line->first = spent;
    } else {
        line->last = line->last->next = spent;
    }
    pthread_mutex_unlock(&lock);
}

/* Only the first stretch can lie ahead. A chunk of calls is needed even if it began in a pause, as
 * it has the times of earlier commands. */
static bool holds_only_paused_objects(const ClgChunk *chunk, int64_t now_ns)
{
    const ClgControl *control = clg_session.control;
    return clg_record_kind((const ClgRecordHead *)(chunk + 1)) == CLG_RECORD_LIFE &&
           (now_ns < control->from_ns || chunk->stamp.begin_ns >= control->until_ns);
}

void clg_chunk_end(ClgChunk *chunk)
{
    int64_t now_ns = clg_now_ns();
    bool was_needed = !holds_only_paused_objects(chunk, now_ns);
    chunk->stamp.needed_until_ns = was_needed ? now_ns : 0;
    if (!was_needed || clg_session.control->last_ns != 0)
        add_spent(&lines[chunk->header.size == CLG_LARGE_CHUNK],
                  (Spent){NULL, chunk->stamp.offset, chunk->stamp.needed_until_ns});
    munmap(chunk, chunk->header.size);
}
