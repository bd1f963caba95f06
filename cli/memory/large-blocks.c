#include "cli/memory/large-blocks.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <glib.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <unistd.h>

#ifndef __has_feature
#define __has_feature(feature) 0
#endif

/* A sanitizer has a malloc of its own. */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__) ||                               \
    __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
void clg_keep_large_blocks_beside(G_GNUC_UNUSED const char *path)
{
}
#else
enum {
    HUGE_PAGE = 2 << 20,
    SMALLEST_PAGE = 4096,
    MOST_BLOCKS = 8192,
    MOST_DESCRIPTORS = 128,
    MOST_BYTES_IN_SMALL_PAGES = 96 << 20,
    MOST_PLAIN_BYTES = 192 << 20,
    MOST_PLAIN_BYTES_BESIDE_FILES = 32 << 20,
    MOST_BYTES_OF_FILES_HELD = 192 << 20,
    WATCH_PERIOD_US = 2000,
};

typedef struct {
    char *start;
    size_t size;
    bool is_file;
    int descriptor; /* of a file that can grow, else -1 */
} Block;

static struct {
    pthread_mutex_t lock;
    char *pattern; /* of the files' names; NULL until large blocks are wanted */
    Block blocks[MOST_BLOCKS];
    size_t count;
    size_t bytes[2]; /* by is_file */
    int is_watched;
} large = {.lock = PTHREAD_MUTEX_INITIALIZER};

static size_t count_bytes_of_files_held(void)
{
    g_autofree char *figures = NULL;
    size_t pages = 0;
    if (g_file_get_contents("/proc/self/statm", &figures, NULL, NULL))
        sscanf(figures, "%*u %*u %zu", &pages); /* NOLINT(cert-err34-c) */
    return pages * (size_t)sysconf(_SC_PAGESIZE);
}

/* What was written stays in the files, and the kernel caches as much of them as it has room for. */
static G_GNUC_NORETURN void *let_go_of_files(G_GNUC_UNUSED void *data)
{
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    for (;;) {
        g_usleep(WATCH_PERIOD_US);
        if (count_bytes_of_files_held() <= MOST_BYTES_OF_FILES_HELD)
            continue;
        pthread_mutex_lock(&large.lock);
        for (const Block *block = large.blocks; block < large.blocks + large.count; block++) {
            if (block->is_file)
                madvise(block->start, block->size, MADV_DONTNEED);
        }
        pthread_mutex_unlock(&large.lock);
    }
}

/* The trace needs less of the disk than its analysis, and must still fit. */
static bool extend_file(int descriptor, size_t size)
{
    struct statvfs disk;
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) == 0 && size <= limit.rlim_cur &&
           fstatvfs(descriptor, &disk) == 0 &&
           disk.f_bavail * disk.f_frsize > 2 * size + large.bytes[0] + large.bytes[1] &&
           fallocate(descriptor, 0, 0, (off_t)size) == 0;
}

static void map_file(Block *block)
{
    char path[PATH_MAX];
    g_strlcpy(path, large.pattern, sizeof path);
    int descriptor = mkostemp(path, O_CLOEXEC);
    if (descriptor < 0)
        return;
    unlink(path);
    if (extend_file(descriptor, block->size))
        block->start = mmap(NULL, block->size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    block->is_file = block->start != MAP_FAILED;
    if (block->is_file && descriptor < MOST_DESCRIPTORS)
        block->descriptor = descriptor;
    else
        close(descriptor);
}

/* Quick passes take up pages of files faster than they are let go, so that large files need the
 * room that plain memory would take. */
static bool fits_in_plain_memory(size_t more)
{
    bool has_large_files = large.bytes[1] > MOST_BYTES_OF_FILES_HELD;
    return large.bytes[0] + more <=
           (has_large_files ? MOST_PLAIN_BYTES_BESIDE_FILES : MOST_PLAIN_BYTES);
}

static size_t whole_pages(size_t size)
{
    return (size + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE;
}

static bool is_large(size_t size)
{
    return size >= HUGE_PAGE && size <= PTRDIFF_MAX && g_atomic_pointer_get(&large.pattern) != NULL;
}

/* A virtual machine gives whole free huge pages back to its host, and is slow to get them again.
 * It has some small ones at hand. */
static void choose_page_size(const Block *block)
{
    if (large.bytes[0] + large.bytes[1] > MOST_BYTES_IN_SMALL_PAGES)
        madvise(block->start, block->size, MADV_HUGEPAGE);
}

/* It is zeroed. Returns NULL if there is none to be had. */
static void *new_block(size_t size)
{
    pthread_mutex_lock(&large.lock);
    Block block = {MAP_FAILED, whole_pages(size), false, -1};
    if (large.count < MOST_BLOCKS && !fits_in_plain_memory(block.size))
        map_file(&block);
    if (large.count < MOST_BLOCKS && !block.is_file)
        block.start =
            mmap(NULL, block.size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (block.start != MAP_FAILED) {
        large.blocks[large.count++] = block;
        large.bytes[block.is_file] += block.size;
        choose_page_size(&block);
    }
    pthread_mutex_unlock(&large.lock);
    if (block.is_file && g_atomic_int_compare_and_exchange(&large.is_watched, 0, 1))
        g_thread_unref(g_thread_new("files", let_go_of_files, NULL));
    return block.start != MAP_FAILED ? block.start : NULL;
}

/* If it returns a block, the caller must unlock. */
static Block *lock_block(const void *start)
{
    if (start == NULL || (uintptr_t)start % SMALLEST_PAGE != 0 ||
        g_atomic_pointer_get(&large.pattern) == NULL)
        return NULL;
    pthread_mutex_lock(&large.lock);
    for (Block *block = large.blocks; block < large.blocks + large.count; block++) {
        if (block->start == start)
            return block;
    }
    pthread_mutex_unlock(&large.lock);
    return NULL;
}

void clg_keep_large_blocks_beside(const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    if (large.pattern == NULL)
        g_atomic_pointer_set(&large.pattern, g_build_filename(folder, ".clgantt-XXXXXX", NULL));
}

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *start, size_t size);
void __libc_free(void *start);

void *malloc(size_t size)
{
    void *start = is_large(size) ? new_block(size) : NULL;
    return start != NULL ? start : __libc_malloc(size);
}

void *calloc(size_t nmemb, size_t size)
{
    size_t bytes;
    void *start =
        g_size_checked_mul(&bytes, nmemb, size) && is_large(bytes) ? new_block(bytes) : NULL;
    return start != NULL ? start : __libc_calloc(nmemb, size);
}

void free(void *ptr)
{
    Block *block = lock_block(ptr);
    if (block == NULL) {
        __libc_free(ptr);
        return;
    }
    Block freed = *block;
    *block = large.blocks[--large.count];
    large.bytes[freed.is_file] -= freed.size;
    pthread_mutex_unlock(&large.lock);
    munmap(freed.start, freed.size);
    if (freed.descriptor >= 0)
        close(freed.descriptor);
}

size_t malloc_usable_size(void *ptr)
{
    static size_t (*plain_size)(void *);
    const Block *block = lock_block(ptr);
    if (block == NULL) {
        if (g_atomic_pointer_get(&plain_size) == NULL)
            g_atomic_pointer_set(&plain_size, dlsym(RTLD_NEXT, "malloc_usable_size"));
        return plain_size(ptr);
    }
    size_t size = block->size;
    pthread_mutex_unlock(&large.lock);
    return size;
}

/* Returns NULL if the block must be copied. */
static void *resize_in_place(Block *block, size_t size)
{
    size = whole_pages(size);
    if (size > block->size && !(block->is_file ? extend_file(block->descriptor, size)
                                               : fits_in_plain_memory(size - block->size)))
        return NULL;
    char *ptr = mremap(block->start, block->size, size, MREMAP_MAYMOVE);
    if (ptr == MAP_FAILED)
        return NULL;
    large.bytes[block->is_file] += size - block->size;
    block->start = ptr;
    block->size = size;
    choose_page_size(block);
    return ptr;
}

void *realloc(void *ptr, size_t size)
{
    Block *block = lock_block(ptr);
    if (block == NULL && !is_large(size))
        return __libc_realloc(ptr, size);
    size_t kept = block != NULL ? block->size : malloc_usable_size(ptr);
    void *moved = block != NULL && is_large(size) ? resize_in_place(block, size) : NULL;
    if (block != NULL)
        pthread_mutex_unlock(&large.lock);
    if (moved == NULL && (moved = malloc(size)) != NULL && ptr != NULL) {
        memcpy(moved, ptr, MIN(kept, size));
        free(ptr);
    }
    return moved;
}
#endif
