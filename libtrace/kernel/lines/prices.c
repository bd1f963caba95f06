#include "libtrace/kernel/lines/prices.h"

/* Cycles of one compute unit. It issues four plain instructions in a cycle, looks up one cache
 * line, and gets half a sector from memory. Doubles are between the half speed of a GPU for
 * servers and the 64th of one for games. Atomics on one address take turns over the whole chip. */
static const double gpu_prices[CLG_N_PRICED] = {
    [CLG_ITEM_PLAIN] = 0.25,       [CLG_ITEM_COSTLY] = 2,      [CLG_ITEM_PLAIN_DOUBLE] = 1.5,
    [CLG_ITEM_COSTLY_DOUBLE] = 12, [CLG_ITEM_NEAR_ACCESS] = 1, [CLG_ITEM_PRIVATE_ACCESS] = 3,
    [CLG_ITEM_LOOP_ACCESS] = 2,    [CLG_ITEM_CACHE_LINE] = 1,  [CLG_ITEM_STORED_SECTOR] = 1,
    [CLG_ITEM_NEW_SECTOR] = 2,     [CLG_ITEM_ATOMIC] = 1,      [CLG_ITEM_REPEATED_ATOMIC] = 4,
};

/* Cycles of a core that runs eight work-items at once, and must take them singly for a private
 * array or an atomic. */
static const double cpu_prices[CLG_N_PRICED] = {
    [CLG_ITEM_PLAIN] = 4,          [CLG_ITEM_COSTLY] = 30,     [CLG_ITEM_PLAIN_DOUBLE] = 10,
    [CLG_ITEM_COSTLY_DOUBLE] = 80, [CLG_ITEM_NEAR_ACCESS] = 4, [CLG_ITEM_PRIVATE_ACCESS] = 32,
    [CLG_ITEM_LOOP_ACCESS] = 8,    [CLG_ITEM_CACHE_LINE] = 4,  [CLG_ITEM_STORED_SECTOR] = 4,
    [CLG_ITEM_NEW_SECTOR] = 6,     [CLG_ITEM_ATOMIC] = 20,     [CLG_ITEM_REPEATED_ATOMIC] = 40,
};

const double *clg_prices_for(ClgDeviceType target)
{
    return target == CLG_DEVICE_CPU ? cpu_prices : gpu_prices;
}

double clg_line_cost(const ClgLineTally *line, const double *prices)
{
    double cost = 0;
    for (ClgPriced item = 0; item < CLG_N_PRICED; item++)
        cost += (double)line->priced[item] * prices[item];
    return cost;
}

double clg_kernel_cost(const ClgKernelTally *tally, const double *prices)
{
    double cost = 1;
    for (uint32_t i = 0; i < tally->n_lines; i++)
        cost += clg_line_cost(&tally->lines[i], prices);
    return cost;
}
