#include "libtrace/record/recording/chunks.h"

#include "libtrace/record/recording/session.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

typedef struct Spent {
    struct Spent *next;
    int64_t offset;
    int64_t begin_ns;
    int64_t needed_until_ns; /* 0 if it never was */
} Spent;

/* Those that can go first come first. */
typedef struct {
    Spent *first;
    Spent *last;
} Line;

/* Under --last, what is kept is counted back from the last call, so that a hang does not push out
 * its cause. NVTX ranges may go on after that call. So that those fill no disk, they wait in a line
 * of their own, and go by the clock unless a call has followed their beginning. */
CLG_PER_PROCESS static pthread_mutex_t lock;
CLG_PER_PROCESS static Line lines[2]; /* of small chunks, and of large ones */
CLG_PER_PROCESS static Line line_of_ranges;

static void append(Line *line, Spent *spent)
{
    spent->next = NULL;
    *(line->first != NULL ? &line->last->next : &line->first) = spent;
    line->last = spent;
}

static Spent *take_first_before(Line *line, int64_t horizon_ns)
{
    Spent *spent = line->first;
    if (spent == NULL || (spent->needed_until_ns != 0 && spent->needed_until_ns >= horizon_ns))
        return NULL;
    line->first = spent->next;
    return spent;
}

static void raise_to(_Atomic int64_t *time_ns, int64_t least_ns)
{
    if (*time_ns < least_ns)
        *time_ns = least_ns;
}

void clg_note_dropped_ranges(int64_t until_ns)
{
    raise_to(&clg_session.header->ranges_dropped_until_ns, until_ns);
}

static Spent *take_idle_ranges(int64_t now_ns, int64_t last_call_ns)
{
    int64_t horizon_ns = clg_control_horizon(clg_session.control, now_ns);
    for (Spent *spent; (spent = take_first_before(&line_of_ranges, horizon_ns)) != NULL;) {
        if (spent->begin_ns > last_call_ns) {
            clg_note_dropped_ranges(spent->needed_until_ns);
            return spent;
        }
        append(&lines[0], spent);
    }
    return NULL;
}

/* Returns its offset, or 0. */
static int64_t take_spent(ClgChunkSize size, int64_t now_ns)
{
    int64_t last_call_ns = atomic_load_explicit(&clg_session.last_call_ns, memory_order_relaxed);
    pthread_mutex_lock(&lock);
    Spent *spent = size == CLG_SMALL_CHUNK ? take_idle_ranges(now_ns, last_call_ns) : NULL;
    if (spent == NULL) {
        spent = take_first_before(&lines[size == CLG_LARGE_CHUNK],
                                  clg_control_horizon(clg_session.control, last_call_ns));
        if (spent != NULL)
            raise_to(&clg_session.header->dropped_until_ns, spent->needed_until_ns);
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
    int64_t offset = take_spent(size, now_ns);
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
    if (spent->needed_until_ns == 0 && line->first != NULL) {
        spent->next = line->first;
        line->first = spent;
    } else {
        append(line, spent);
    }
    pthread_mutex_unlock(&lock);
}

static bool holds_lives(const ClgChunk *chunk)
{
    return clg_record_kind((const ClgRecordHead *)(chunk + 1)) == CLG_RECORD_LIFE;
}

static bool holds_ranges(const ClgChunk *chunk)
{
    const ClgLifeRecord *first = (const ClgLifeRecord *)(chunk + 1);
    return holds_lives(chunk) &&
           clg_record_kind((const ClgRecordHead *)(first + 1)) == CLG_RECORD_RANGE;
}

/* A chunk of lives is of no use if it lay wholly before the first stretch, or after the latest. A
 * chunk of calls is needed even if it began in a pause, as it has the times of earlier commands. */
static bool was_needed(const ClgChunk *chunk, int64_t now_ns)
{
    const ClgControl *control = clg_session.control;
    return !holds_lives(chunk) ||
           (now_ns >= control->from_ns && chunk->stamp.begin_ns < control->until_ns);
}

void clg_chunk_end(ClgChunk *chunk)
{
    int64_t now_ns = clg_now_ns();
    int64_t until_ns = chunk->stamp.needed_until_ns = was_needed(chunk, now_ns) ? now_ns : 0;
    Line *line = until_ns != 0 && holds_ranges(chunk)
                     ? &line_of_ranges
                     : &lines[chunk->header.size == CLG_LARGE_CHUNK];
    if (until_ns == 0 || clg_session.control->last_ns != 0)
        add_spent(line, (Spent){NULL, chunk->stamp.offset, chunk->stamp.begin_ns, until_ns});
    munmap(chunk, chunk->header.size);
}
