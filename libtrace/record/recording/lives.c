#include "libtrace/record/recording/lives.h"

#include "libtrace/record/base/unwind.h"
#include "libtrace/record/recording/session.h"

#include <stdlib.h>
#include <string.h>

/* A process may never call OpenCL, so it holds at most 16 MiB: some 250,000 ranges. */
enum { MOST_EARLY_PAGES = 256 };

struct ClgLifePage {
    ClgChunk *chunk;
    uint32_t n_alive;
    bool is_early;
    ClgLifePage *newer; /* of an early one */
    int64_t needed_until_ns;
};

static void end_if_spent(ClgShelf *shelf, ClgLifePage *page)
{
    if (page == NULL || page == shelf->page || page->n_alive > 0)
        return;
    if (page->is_early) {
        page->needed_until_ns = clg_now_ns();
    } else {
        clg_chunk_end(page->chunk);
        free(page);
    }
}

static void save_early_pages(ClgShelf *shelf)
{
    if (shelf->dropped_until_ns != 0)
        clg_note_dropped_ranges(shelf->dropped_until_ns);
    for (ClgLifePage *page; (page = shelf->oldest_early) != NULL;) {
        ClgChunk *chunk = clg_chunk_begin(CLG_SMALL_CHUNK);
        if (chunk == NULL)
            return;
        /* The first head comes last, so that a reader finds all of the records or none. */
        ClgRecordHead *to = (ClgRecordHead *)(chunk + 1);
        const ClgRecordHead *from = (const ClgRecordHead *)(page->chunk + 1);
        memcpy(to + 1, from + 1, CLG_SMALL_CHUNK - sizeof *chunk - sizeof *to);
        atomic_thread_fence(memory_order_release);
        *to = *from;
        shelf->oldest_early = page->newer;
        free(page->chunk);
        *page = (ClgLifePage){chunk, .n_alive = page->n_alive};
        end_if_spent(shelf, page);
    }
}

void clg_shelf_save(ClgShelf *shelf)
{
    pthread_mutex_lock(&shelf->lock);
    if (clg_state == CLG_RUNNING)
        save_early_pages(shelf);
    pthread_mutex_unlock(&shelf->lock);
}

/* Returns whether there was one. */
static bool drop_oldest_spent_page(ClgShelf *shelf)
{
    ClgLifePage **link = &shelf->oldest_early;
    while (*link != shelf->page && (*link)->n_alive > 0)
        link = &(*link)->newer;
    ClgLifePage *page = *link;
    if (page == shelf->page) {
        shelf->dropped_until_ns = clg_now_ns();
        return false;
    }
    if (shelf->dropped_until_ns < page->needed_until_ns)
        shelf->dropped_until_ns = page->needed_until_ns;
    *link = page->newer;
    shelf->n_early--;
    free(page->chunk);
    free(page);
    return true;
}

static bool start_page(ClgShelf *shelf)
{
    ClgModeStage state = clg_state;
    bool is_early = state == CLG_UNSTARTED;
    if (state == CLG_STOPPED ||
        (is_early && shelf->n_early == MOST_EARLY_PAGES && !drop_oldest_spent_page(shelf)))
        return false;
    if (!is_early)
        save_early_pages(shelf);
    ClgLifePage *page = clg_allocate(NULL, sizeof *page);
    if (page == NULL)
        return false;
    page->is_early = is_early;
    page->chunk = is_early ? clg_allocate(NULL, CLG_SMALL_CHUNK) : clg_chunk_begin(CLG_SMALL_CHUNK);
    if (page->chunk == NULL) {
        free(page);
        return false;
    }
    ClgLifePage *full = shelf->page;
    if (is_early) {
        *(full != NULL ? &full->newer : &shelf->oldest_early) = page;
        shelf->n_early++;
    }
    shelf->page = page;
    shelf->used = sizeof *page->chunk;
    end_if_spent(shelf, full);
    return true;
}

/* A new page takes malloc, which a signal handler may have interrupted. */
static bool make_room(ClgShelf *shelf, size_t size)
{
    return (shelf->page != NULL && shelf->used + size <= CLG_SMALL_CHUNK) ||
           (!clg_unwind_finds_signal() && start_page(shelf));
}

ClgLife clg_life_begin(ClgShelf *shelf, ClgRecordKind kind, ClgSpoolId id, const void *record,
                       size_t size)
{
    ClgLife life = {0};
    size_t room = sizeof(ClgLifeRecord) + clg_record_padded(size);
    pthread_mutex_lock(&shelf->lock);
    if (make_room(shelf, room)) {
        life = (ClgLife){shelf->page, shelf->used};
        life.page->n_alive++;
        shelf->used += room;
        char *cursor = (char *)life.page->chunk + life.offset;
        ClgLifeRecord *times = clg_record_place(&cursor, sizeof *times);
        times->born_ns = clg_now_ns();
        times->died_ns = CLG_NEVER;
        clg_record_commit(times, CLG_RECORD_LIFE, id);
        clg_record_commit(clg_record_place_copy(&cursor, record, size, 0), kind, id);
    }
    pthread_mutex_unlock(&shelf->lock);
    return life;
}

void clg_life_end(ClgShelf *shelf, ClgLife life)
{
    if (life.page == NULL)
        return;
    int64_t now_ns = clg_now_ns();
    pthread_mutex_lock(&shelf->lock);
    ((ClgLifeRecord *)((char *)life.page->chunk + life.offset))->died_ns = now_ns;
    life.page->n_alive--;
    end_if_spent(shelf, life.page);
    pthread_mutex_unlock(&shelf->lock);
}
