#include "libtrace/model/paging.h"

#include "libtrace/model/describe.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    SMALLEST_PART = 16 << 10,
    MOST_HELD_BYTES = 96 << 20,
    MOST_HELD_PARTS = MOST_HELD_BYTES / SMALLEST_PART,
    MOST_PARTS_AT_ONCE = 6,
    EXIT_TROUBLE = 2,
};

typedef struct {
    char *start;
    size_t size; /* whole parts */
    size_t element_size;
    uint32_t count;
    ClgPageSource source;
    bool *is_held; /* for each part */
} Array;

typedef struct {
    Array *array; /* or NULL */
    size_t index;
} Part;

static struct {
    pthread_mutex_t lock; /* not GLib's, which ThreadSanitizer cannot see */
    GTree *arrays;        /* by their starts */
    size_t part_size;
    Part held[MOST_HELD_PARTS];
    size_t oldest;
    struct sigaction earlier_action;
} paging = {.lock = PTHREAD_MUTEX_INITIALIZER};

static G_GNUC_NORETURN void give_up(const char *message)
{
    fprintf(stderr, "clgantt: %s\n", clg_describe_printable(message));
    _exit(EXIT_TROUBLE);
}

static char *checked(void *mapping)
{
    if (mapping == MAP_FAILED)
        give_up(g_strconcat("no room to read the trace: ", g_strerror(errno), NULL));
    return mapping;
}

static char *reserve(char *at, size_t size)
{
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (at != NULL ? MAP_FIXED : 0);
    return checked(mmap(at, size, PROT_NONE, flags, -1, 0));
}

static void empty(Part *part)
{
    if (part->array == NULL)
        return;
    reserve(part->array->start + part->index * paging.part_size, paging.part_size);
    part->array->is_held[part->index] = false;
    part->array = NULL;
}

/* After parts that were read in order, more are likely to follow. */
static size_t count_wanted_parts(const Array *array, size_t index)
{
    size_t count = 1;
    while (count < MOST_PARTS_AT_ONCE && count <= index && array->is_held[index - count] &&
           (index + count) * paging.part_size < array->count * array->element_size &&
           !array->is_held[index + count])
        count++;
    return count;
}

/* Parts are made elsewhere and then moved into place, so no thread sees one half filled. */
static void fill(Array *array, size_t index)
{
    size_t n_parts = count_wanted_parts(array, index);
    size_t from = index * paging.part_size;
    size_t size = n_parts * paging.part_size;
    size_t bytes = MIN(size, array->count * array->element_size - from);
    size_t first = from / array->element_size;
    size_t count = (from + bytes - 1) / array->element_size + 1 - first;
    g_autofree char *elements = g_malloc0_n(count, array->element_size);
    GError *error = NULL;
    if (!array->source.read(array->source.data, (uint32_t)first, (uint32_t)count, elements, &error))
        give_up(error->message);
    char *made = checked(mmap(NULL, size, PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0));
    memcpy(made, elements + from % array->element_size, bytes);
    checked(mremap(made, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, array->start + from));
    for (size_t i = index; i < index + n_parts; i++) {
        array->is_held[i] = true;
        empty(&paging.held[paging.oldest]);
        paging.held[paging.oldest] = (Part){array, i};
        paging.oldest = (paging.oldest + 1) % (MOST_HELD_BYTES / paging.part_size);
    }
}

static int compare_addresses(const void *a, const void *b)
{
    return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

/* Tells on which side of an array an address lies, or 0 if it lies in it. */
static int find_side(const void *key, const void *address)
{
    const Array *array = key;
    bool is_inside =
        (uintptr_t)address - (uintptr_t)array->start < array->count * array->element_size;
    return is_inside ? 0 : compare_addresses(address, array->start);
}

static int compare_arrays(const void *a, const void *b)
{
    return compare_addresses(((const Array *)a)->start, ((const Array *)b)->start);
}

/* The fault comes from plain code that reads an array, so that holds no lock of the C library. */
static void handle_fault(int number, siginfo_t *fault, G_GNUC_UNUSED void *context)
{
    int saved_errno = errno;
    pthread_mutex_lock(&paging.lock);
    Array *array = g_tree_search(paging.arrays, find_side, fault->si_addr);
    size_t index = array != NULL ? (size_t)((char *)fault->si_addr - array->start) : 0;
    if (array != NULL && !array->is_held[index / paging.part_size])
        fill(array, index / paging.part_size);
    pthread_mutex_unlock(&paging.lock);
    if (array == NULL)
        sigaction(number, &paging.earlier_action, NULL);
    if (array == NULL && fault->si_code <= 0) /* it was sent, so it will not come again */
        raise(number);
    errno = saved_errno;
}

void *clg_paged_new(uint32_t count, size_t element_size, ClgPageSource source)
{
    pthread_mutex_lock(&paging.lock);
    if (paging.arrays == NULL) {
        paging.arrays = g_tree_new(compare_arrays);
        paging.part_size = MAX(SMALLEST_PART, (size_t)sysconf(_SC_PAGESIZE));
        sigaction(SIGSEGV,
                  &(struct sigaction){.sa_sigaction = handle_fault, .sa_flags = SA_SIGINFO},
                  &paging.earlier_action);
    }
    size_t n_parts = count * element_size / paging.part_size + 1;
    Array *array = g_new(Array, 1);
    *array = (Array){reserve(NULL, n_parts * paging.part_size),
                     n_parts * paging.part_size,
                     element_size,
                     count,
                     source,
                     g_new0(bool, n_parts)};
    g_tree_insert(paging.arrays, array, array);
    pthread_mutex_unlock(&paging.lock);
    return array->start;
}

void clg_array_free(void *start)
{
    pthread_mutex_lock(&paging.lock);
    Array *array =
        paging.arrays != NULL ? g_tree_lookup(paging.arrays, &(Array){.start = start}) : NULL;
    for (size_t i = 0; array != NULL && i < MOST_HELD_PARTS; i++)
        paging.held[i].array = paging.held[i].array != array ? paging.held[i].array : NULL;
    if (array != NULL)
        g_tree_remove(paging.arrays, array);
    pthread_mutex_unlock(&paging.lock);
    if (array == NULL) {
        g_free(start);
        return;
    }
    munmap(start, array->size);
    array->source.free_data(array->source.data);
    g_free(array->is_held);
    g_free(array);
}

void clg_paging_forget(void)
{
    pthread_mutex_lock(&paging.lock);
    for (size_t i = 0; i < MOST_HELD_PARTS; i++)
        empty(&paging.held[i]);
    pthread_mutex_unlock(&paging.lock);
}
