#include "libtrace/kernel/local-sizes.h"

#include <string.h>

/* Each is a group's work-items in all, and the most of them in a row and then in a plane. */
static const uint16_t aims[][3] = {
    {256, 256, 256},    {256, 32, 256},   {64, 64, 64},  {64, 8, 64},    {128, 128, 128},
    {1024, 1024, 1024}, {256, 64, 256},   {256, 8, 256}, {128, 32, 128}, {512, 512, 512},
    {32, 32, 32},       {1024, 32, 1024}, {256, 32, 64}, {512, 64, 512}, {256, 128, 256},
    {128, 64, 128},     {256, 16, 256},   {64, 32, 64},  {128, 8, 128},  {64, 1, 64},
    {256, 8, 32},       {64, 16, 64},     {32, 4, 32},   {16, 16, 16},
};

/* No device runs smaller groups well. */
enum { SMALLEST_GROUP = 8 };

/* Local memory is sized for the captured groups, so a larger one could overrun it unnoticed. */
static ClgVariant fit(const uint16_t aim[3], const ClgSavedLaunch *launch,
                      const ClgKernelLimits *limits, uint64_t *size)
{
    ClgVariant variant = {0};
    *size = 1;
    for (int i = 0; i < launch->dimensions; i++) {
        uint64_t most =
            MIN(aim[i + 1 < launch->dimensions ? i + 1 : 0], limits->largest_group) / *size;
        most = MIN(most, limits->largest_sizes[i]);
        if (limits->uses_local_memory)
            most = MIN(most, (uint64_t)launch->local[i]);
        for (variant.local[i] = MAX(most, 1); (uint64_t)launch->global[i] % variant.local[i] != 0;)
            variant.local[i]--;
        *size *= variant.local[i];
    }
    return variant;
}

GArray *clg_list_local_sizes(const ClgSavedLaunch *launch, const ClgKernelLimits *limits)
{
    GArray *variants = g_array_new(FALSE, FALSE, sizeof(ClgVariant));
    for (size_t i = 0; i < G_N_ELEMENTS(aims) && !limits->has_required_size; i++) {
        uint64_t size = 0;
        ClgVariant variant = fit(aims[i], launch, limits, &size);
        bool is_new = size >= SMALLEST_GROUP &&
                      memcmp(variant.local, launch->local, sizeof variant.local) != 0;
        for (guint j = 0; j < variants->len; j++)
            is_new &= memcmp(variant.local, g_array_index(variants, ClgVariant, j).local,
                             sizeof variant.local) != 0;
        if (is_new)
            g_array_append_val(variants, variant);
    }
    return variants;
}
