#include "libtrace/model/flat-arrays.h"

void *clg_duplicate(const void *bytes, size_t size)
{
    return bytes != NULL && size > 0 ? memcpy(g_malloc(size), bytes, size) : NULL;
}

void *clg_model_reserve_again(void *array, uint32_t count, size_t element_size)
{
    return g_realloc_n(array, (size_t)1 << g_bit_storage(MAX(count, CLG_FIRST_CAPACITY) - 1),
                       element_size);
}
