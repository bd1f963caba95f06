#include "libtrace/record/recording/host-memory.h"

#include "libtrace/record/base/attributes.h"
#include "libtrace/spool/spool.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/uio.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum {
    N_SAMPLES = 16,
    SAMPLE_BYTES = 32,
    COPY_BYTES = 64 * 1024,
    N_PAGE_SAMPLES = 3,
};

/* The region's bytes, without padding, as a list of pieces to be copied together. */
typedef struct {
    const ClgHostRegion *region;
    char *to;
    size_t size;
    unsigned n_pieces;
    struct iovec pieces[N_SAMPLES];
    bool failed;
} Gathering;

CLG_PER_PROCESS static _Atomic uint64_t salt;

static uint64_t seed_for(size_t bytes)
{
    if (salt == 0) {
        uint64_t fresh;
        if (getrandom(&fresh, sizeof fresh, GRND_NONBLOCK) != sizeof fresh)
            fresh = (uint64_t)clg_now_ns() ^ (uintptr_t)&fresh << 16;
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
    size_t page = (size_t)getpagesize();
    size_t stride = clg_host_region_bytes(region) / N_PAGE_SAMPLES;
    int n_missing = 0;
    for (size_t i = 0; i < N_PAGE_SAMPLES; i++) {
        uintptr_t address = (uintptr_t)piece_at(region, i * stride + stride / 2, 1).iov_base;
        unsigned char state;
        n_missing += mincore((void *)(address - address % page), 1, &state) == 0 && !(state & 1);
    }
    return n_missing > N_PAGE_SAMPLES / 2;
}

static void copy_pieces(Gathering *gathering)
{
    if (gathering->n_pieces > 0 && !gathering->failed) {
        struct iovec to = {gathering->to, gathering->size};
        gathering->failed = process_vm_readv(getpid(), &to, 1, gathering->pieces,
                                             gathering->n_pieces, 0) != (ssize_t)gathering->size;
    }
    gathering->to += gathering->size;
    gathering->size = gathering->n_pieces = 0;
}

/* The bytes have arrived after the next copy_pieces. */
static void gather(Gathering *gathering, size_t at, size_t size)
{
    for (size_t end = at + size; at < end;) {
        struct iovec piece = piece_at(gathering->region, at, end - at);
        at += piece.iov_len;
        if (!gathering->region->may_be_invalid) {
            gathering->to = mempcpy(gathering->to, piece.iov_base, piece.iov_len);
            continue;
        }
        gathering->pieces[gathering->n_pieces++] = piece;
        gathering->size += piece.iov_len;
        if (gathering->n_pieces == N_SAMPLES)
            copy_pieces(gathering);
    }
}

uint64_t clg_host_region_glimpse(const ClgHostRegion *region)
{
    char copy[CLG_GLIMPSE_BYTES];
    size_t bytes = clg_host_region_bytes(region);
    Gathering gathering = {.region = region, .to = copy};
    if (bytes <= sizeof copy) {
        gather(&gathering, 0, bytes);
    } else {
        /* An odd stride does not keep to the border of an image or a matrix. */
        size_t stride = ((bytes - SAMPLE_BYTES) / (N_SAMPLES - 1) * 63 / 64 - 1) | 1;
        for (size_t i = 0; i < N_SAMPLES - 1; i++)
            gather(&gathering, i * stride, SAMPLE_BYTES);
        gather(&gathering, bytes - SAMPLE_BYTES, SAMPLE_BYTES);
    }
    copy_pieces(&gathering);
    if (gathering.failed)
        return 0;
    return XXH3_64bits_withSeed(copy, (size_t)(gathering.to - copy), seed_for(bytes)) | 1;
}

static bool hash_copies(const ClgHostRegion *region, size_t bytes, XXH3_state_t *state)
{
    char *copy = malloc(COPY_BYTES);
    bool failed = copy == NULL;
    for (size_t at = 0; at < bytes && !failed; at += COPY_BYTES) {
        size_t size = bytes - at < COPY_BYTES ? bytes - at : COPY_BYTES;
        Gathering gathering = {.region = region, .to = copy};
        gather(&gathering, at, size);
        copy_pieces(&gathering);
        failed = gathering.failed || XXH3_64bits_update(state, copy, size) != XXH_OK;
    }
    free(copy);
    return !failed;
}

uint64_t clg_host_region_hash(const ClgHostRegion *region)
{
    size_t bytes = clg_host_region_bytes(region);
    XXH3_state_t state;
    XXH3_INITSTATE(&state);
    XXH3_64bits_reset_withSeed(&state, seed_for(bytes));
    if (region->may_be_invalid)
        return hash_copies(region, bytes, &state) ? XXH3_64bits_digest(&state) | 1 : 0;
    for (size_t at = 0; at < bytes; at += region->row_bytes)
        XXH3_64bits_update(&state, piece_at(region, at, 1).iov_base, region->row_bytes);
    return XXH3_64bits_digest(&state) | 1;
}
