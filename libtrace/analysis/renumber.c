#include "libtrace/analysis/renumber.h"

#include "libtrace/analysis/base/support.h"
#include "libtrace/analysis/replay/fix.h"

#include <stdlib.h>

static int compare_indexes(const void *a, const void *b)
{
    return clg_time_compare(*(const ClgIndex *)a, *(const ClgIndex *)b);
}

/* Keeps the list in order. */
static void renumber_list(ClgIndex *list, uint32_t count, const ClgIndex *numbers)
{
    for (uint32_t i = 0; i < count; i++)
        list[i] = numbers[list[i]];
    if (count > 1)
        qsort(list, count, sizeof *list, compare_indexes);
}

static void renumber_bits(uint8_t **bits, uint32_t count, const ClgIndex *numbers)
{
    g_autofree uint8_t *old = *bits;
    *bits = clg_bits_new(count);
    for (ClgIndex i = 0; old != NULL && i < count; i++) {
        if (clg_bit_is_set(old, i))
            clg_bit_set(*bits, numbers[i]);
    }
}

static void renumber_finding(ClgFinding *finding, const ClgIndex *calls, const ClgIndex *commands)
{
    renumber_list(finding->instances, finding->count, calls);
    renumber_list(finding->commands, finding->n_commands, commands);
    if (finding->burst[0] != CLG_NONE)
        renumber_list(finding->burst, G_N_ELEMENTS(finding->burst), calls);
    CLG_FOR_REMEDIES (remedy, finding)
        renumber_list(remedy->calls, remedy->n_calls, calls);
    for (uint32_t i = 0; i < finding->fix->n_effects; i++)
        renumber_list(&finding->fix->effects[i].call, 1, calls);
}

void clg_analysis_renumber(ClgAnalysis *analysis, const ClgModel *original,
                           const ClgIndex *new_calls)
{
    g_autofree ClgIndex *calls = g_new0(ClgIndex, original->n_calls);
    g_autofree ClgIndex *commands = g_new0(ClgIndex, original->n_commands);
    for (ClgIndex call = 0; call < original->n_calls; call++) {
        calls[new_calls[call]] = call;
        if (clg_call_command(original, call) != CLG_NONE)
            commands[analysis->model->calls[new_calls[call]].object] = original->calls[call].object;
    }
    for (uint32_t i = 0; i < clg_analysis_count_ranked(analysis); i++)
        renumber_finding(&analysis->findings[i], calls, commands);
    for (uint32_t i = 0; i < analysis->n_minor_faults; i++)
        renumber_list(&analysis->minor_faults[i].call, 1, calls);
    for (uint32_t i = 0; i < analysis->n_stuck_calls; i++)
        renumber_list(&analysis->stuck_calls[i].call, 1, calls);
    renumber_bits(&analysis->critical_path.call_bits, original->n_calls, calls);
    renumber_bits(&analysis->critical_path.command_bits, original->n_commands, commands);
}
