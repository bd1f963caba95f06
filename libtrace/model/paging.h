/* Arrays that stay in their file, and are read a part at a time when they are touched. So all code
 * that reads a model or a summary works on one of any size, in bounded memory.
 *
 * Such an array is address space without access. A handler of SIGSEGV fills the part that was
 * touched, and empties the oldest. Any thread may read the array; nobody may write to it, or pass
 * it to a system call. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    /* Fills zeroed elements from `first` on. It must not touch a paged array. There is nobody to
     * whom a failure could be returned, so its message then ends the process. */
    bool (*read)(void *data, uint32_t first, uint32_t count, void *elements, GError **error);
    GDestroyNotify free_data;
    void *data;
} ClgPageSource;

void *clg_paged_new(uint32_t count, size_t element_size, ClgPageSource source);

/* Frees a paged array, or else a block of the heap. */
void clg_array_free(void *start);

/* Has what was read so far read again, when it is next touched. */
void clg_paging_forget(void);
