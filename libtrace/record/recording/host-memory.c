#include "libtrace/record/recording/host-memory.h"

#include "libtrace/record/base/process.h"
#include "libtrace/record/base/readable.h"
#include "libtrace/record/base/table.h"
#include "libtrace/spool/spool.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/uio.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum {
    N_SAMPLES = 16,
    SAMPLE_BYTES = 32,
    COPY_BYTES = 64 * 1024,
    N_PAGE_SAMPLES = 3,
    /* No machine has smaller pages, so what lies between two valid bytes this close is valid too.
     */
    SMALLEST_PAGE = 4096,
    /* Measured, in bytes that could be hashed in the same time: the start of a row, a system call,
     * and each byte that the kernel copies. */
    EFFORT_OF_ROW = 96,
    EFFORT_OF_COPY = 16384,
    EFFORT_OF_COPIED_BYTE = 7,
};

CLG_PER_PROCESS static _Atomic uint64_t salt;

/* The kernel gives each program 16 random bytes. libc guards the stack with them, so they are
 * folded together with the clock. */
static uint64_t seed_for(size_t bytes)
{
    if (salt == 0) {
        const void *random = (const void *)getauxval(AT_RANDOM);
        uint64_t fresh = clg_hash_bytes((uint64_t)clg_now_ns(), random, random != NULL ? 16 : 0);
        atomic_compare_exchange_strong(&salt, &(uint64_t){0}, fresh | 1);
    }
    return salt + bytes;
}

/* Where the byte with this number lies, and how many from there on lie together. */
static struct iovec piece_at(const ClgHostRegion *region, size_t at, size_t most)
{
    size_t row = at / region->row_bytes;
    size_t column = at % region->row_bytes;
    size_t left = region->row_bytes - column;
    const char *start = region->first + row / region->n_rows * region->slice_pitch +
                        row % region->n_rows * region->row_pitch + column;
    return (struct iovec){(void *)start, left < most ? left : most};
}

bool clg_host_region_is_untouched(const ClgHostRegion *region)
{
    enum { PRESENT_OR_SWAPPED_SHIFT = 62 };
    CLG_WITHOUT_CANCELLATION;
    int pages = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
    if (pages < 0)
        return false;
    size_t stride = clg_host_region_bytes(region) / N_PAGE_SAMPLES;
    int n_missing = 0;
    for (size_t i = 0; i < N_PAGE_SAMPLES; i++) {
        uintptr_t address = (uintptr_t)piece_at(region, i * stride + stride / 2, 1).iov_base;
        uint64_t entry;
        off_t at = (off_t)(address / (size_t)getpagesize() * sizeof entry);
        n_missing += pread(pages, &entry, sizeof entry, at) == sizeof entry &&
                     entry >> PRESENT_OR_SWAPPED_SHIFT == 0;
    }
    close(pages);
    return n_missing > N_PAGE_SAMPLES / 2;
}

/* A few of a region's bytes, without padding. */
typedef struct {
    const ClgHostRegion *region;
    uintptr_t checked_page; /* the last that was found readable */
    size_t size;
    char bytes[CLG_GLIMPSE_BYTES];
} Glimpse;

static bool can_read(Glimpse *glimpse, const char *address)
{
    uintptr_t page = (uintptr_t)address | (SMALLEST_PAGE - 1);
    if (glimpse->region->may_be_invalid && page != glimpse->checked_page &&
        !clg_is_readable(address))
        return false;
    glimpse->checked_page = page;
    return true;
}

static bool gather(Glimpse *glimpse, size_t at, size_t size)
{
    for (size_t end = at + size; at < end;) {
        struct iovec piece = piece_at(glimpse->region, at, end - at);
        const char *first = piece.iov_base;
        if (!can_read(glimpse, first) || !can_read(glimpse, first + piece.iov_len - 1))
            return false;
        memcpy(glimpse->bytes + glimpse->size, first, piece.iov_len);
        glimpse->size += piece.iov_len;
        at += piece.iov_len;
    }
    return true;
}

static bool gather_samples(Glimpse *glimpse, size_t bytes)
{
    /* An odd stride does not keep to the border of an image or a matrix. */
    size_t stride = ((bytes - SAMPLE_BYTES) / (N_SAMPLES - 1) * 63 / 64 - 1) | 1;
    for (size_t i = 0; i < N_SAMPLES - 1; i++) {
        if (!gather(glimpse, i * stride, SAMPLE_BYTES))
            return false;
    }
    return gather(glimpse, bytes - SAMPLE_BYTES, SAMPLE_BYTES);
}

uint64_t clg_host_region_glimpse(const ClgHostRegion *region)
{
    size_t bytes = clg_host_region_bytes(region);
    Glimpse glimpse;
    glimpse.region = region;
    glimpse.checked_page = glimpse.size = 0;
    if (!(bytes <= CLG_GLIMPSE_BYTES ? gather(&glimpse, 0, bytes)
                                     : gather_samples(&glimpse, bytes)))
        return 0;
    return XXH3_64bits_withSeed(glimpse.bytes, glimpse.size, seed_for(bytes)) | 1;
}

/* A copy of some of the program's memory. The kernel makes it, so that another thread may unmap the
 * memory meanwhile. */
typedef struct {
    int memory; /* the file that holds all of the process's */
    uintptr_t begin;
    size_t size;
    char *bytes;
} Copy;

static bool has_close_rows(const ClgHostRegion *region)
{
    return region->row_pitch - region->row_bytes < SMALLEST_PAGE;
}

/* Copies on past the row as far as `end`, so that short rows share a system call. */
static bool hash_copied_row(XXH3_state_t *state, Copy *copy, ClgHostRange row, uintptr_t end)
{
    while (row.begin < row.end) {
        if (row.begin - copy->begin >= copy->size) {
            copy->begin = row.begin;
            copy->size = end - row.begin < COPY_BYTES ? end - row.begin : COPY_BYTES;
            if (pread(copy->memory, copy->bytes, copy->size, (off_t)row.begin) !=
                (ssize_t)copy->size)
                return false;
        }
        uintptr_t until = copy->begin + copy->size < row.end ? copy->begin + copy->size : row.end;
        XXH3_64bits_update(state, copy->bytes + (row.begin - copy->begin), until - row.begin);
        row.begin = until;
    }
    return true;
}

/* `copy` is NULL for memory that is sure to be valid. */
static bool hash_rows(XXH3_state_t *state, const ClgHostRegion *region, Copy *copy)
{
    for (size_t slice = 0; slice < region->n_slices; slice++) {
        const char *first = region->first + slice * region->slice_pitch;
        uintptr_t end =
            (uintptr_t)first + (region->n_rows - 1) * region->row_pitch + region->row_bytes;
        for (size_t i = 0; i < region->n_rows; i++, first += region->row_pitch) {
            ClgHostRange row = clg_range_at(first, region->row_bytes);
            if (copy == NULL)
                XXH3_64bits_update(state, first, region->row_bytes);
            else if (!hash_copied_row(state, copy, row, has_close_rows(region) ? end : row.end))
                return false;
        }
    }
    return true;
}

static bool hash_copies(XXH3_state_t *state, const ClgHostRegion *region)
{
    CLG_WITHOUT_CANCELLATION;
    Copy copy = {open("/proc/self/mem", O_RDONLY | O_CLOEXEC), .bytes = malloc(COPY_BYTES)};
    bool is_whole = copy.memory >= 0 && copy.bytes != NULL && hash_rows(state, region, &copy);
    if (copy.memory >= 0)
        close(copy.memory);
    free(copy.bytes);
    return is_whole;
}

uint64_t clg_host_region_hash(const ClgHostRegion *region)
{
    XXH3_state_t state;
    XXH3_INITSTATE(&state);
    XXH3_64bits_reset_withSeed(&state, seed_for(clg_host_region_bytes(region)));
    bool is_whole =
        region->may_be_invalid ? hash_copies(&state, region) : hash_rows(&state, region, NULL);
    return is_whole ? XXH3_64bits_digest(&state) | 1 : 0;
}

uint64_t clg_host_region_effort(const ClgHostRegion *region)
{
    uint64_t n_rows = region->n_rows * region->n_slices;
    if (!region->may_be_invalid)
        return n_rows * (region->row_bytes + EFFORT_OF_ROW);
    bool is_close = has_close_rows(region);
    uint64_t copied = is_close ? region->row_pitch : region->row_bytes;
    return n_rows * (copied * EFFORT_OF_COPIED_BYTE + EFFORT_OF_ROW) +
           (is_close ? region->n_slices : n_rows) * EFFORT_OF_COPY;
}
