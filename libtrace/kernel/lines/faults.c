#include "libtrace/kernel/lines/faults.h"

#include "libtrace/kernel/lines/prices.h"
#include "libtrace/model/phrase.h"

/* Curing a smaller share could not make the kernel 1.25 times as fast. */
#define LEAST_SHARE 0.2

/* Fewer repeats than these are no loop, and a cache or a register serves as well as any cure. */
enum { FEWEST_REPEATED_STORES = 3, FEWEST_LOADS = 16, FEWEST_FETCHES = 8, FEWEST_ATOMICS = 16 };

/* No GPU gives a work-item more than 256 registers of four bytes, and it needs some of them. */
enum { REGISTER_BYTES = 1024 };

typedef struct {
    const ClgLineScene *scene;
    const double *prices;
    const ClgLineTally *line;
} Case;

static bool targets_gpu(const Case *at)
{
    return at->scene->target != CLG_DEVICE_CPU;
}

static const char *phrase_each(const Case *at, int64_t count, const char *noun)
{
    uint32_t items = at->scene->tally->work_items;
    return clg_phrase("%s%s", at->scene->tally->is_whole ? "" : "at least ",
                      clg_phrase_counted((uint64_t)MAX(1, (count + items / 2) / items), noun));
}

static double waste_by_stride(const Case *at)
{
    return targets_gpu(at)
               ? (double)at->line->strided_lines * at->prices[CLG_ITEM_CACHE_LINE] +
                     (double)at->line->strided_sectors * at->prices[CLG_ITEM_STORED_SECTOR]
               : 0;
}

static void explain_stride(const Case *at, ClgLineFault *fault)
{
    const ClgLineTally *line = at->line;
    const char *verb = line->strided_sectors > line->strided_lines ? "write" : "read";
    bool is_uneven = 2 * line->uneven_requests > line->strided_requests;
    fault->message = clg_phrase(
        "Neighbouring work-items %s %s%s bytes apart, so the line uses %s of the bytes that it "
        "moves.",
        verb, is_uneven ? "about " : "", clg_phrase_count((uint64_t)line->stride),
        clg_phrase_share(line->counts[CLG_COUNT_USED_BYTES], line->counts[CLG_COUNT_MOVED_BYTES]));
    bool has_rows =
        at->scene->dimensions == 1 && 2 * line->walking_requests > line->strided_requests;
    fault->advice = clg_phrase(
        "Let neighbours in dimension 0 %s neighbouring elements: %s.", verb,
        has_rows ? "give each row to 32 work-items, or pass each group's rows through local memory"
                 : "swap the indexes, or pass each group's block through local memory");
}

/* Such a line also loads what it stores, unless the compiler has seen to that. */
static double waste_by_sum(const Case *at)
{
    const ClgLineTally *line = at->line;
    if (line->repeated_stores < FEWEST_REPEATED_STORES * (int64_t)at->scene->tally->work_items)
        return 0;
    return (double)line->priced[CLG_ITEM_STORED_SECTOR] * at->prices[CLG_ITEM_STORED_SECTOR] *
           (double)line->repeated_stores / (double)line->counts[CLG_COUNT_STORES];
}

static void explain_sum(const Case *at, ClgLineFault *fault)
{
    fault->message =
        clg_phrase("Each work-item overwrites its own result in global memory %s here.",
                   phrase_each(at, at->line->repeated_stores, "time"));
    fault->advice = "Keep the value in a private variable, and store it once after the loop.";
}

/* A request to local memory takes as long as one that finds its one line in the cache, so only the
 * further lines are saved. */
static double waste_by_fetching(const Case *at)
{
    const ClgLineTally *line = at->line;
    if (!targets_gpu(at) ||
        line->counts[CLG_COUNT_LOADS] < FEWEST_LOADS * (int64_t)at->scene->tally->work_items ||
        line->loaded_bytes < FEWEST_FETCHES * line->new_loaded_bytes)
        return 0;
    return (double)line->refetched_lines * at->prices[CLG_ITEM_CACHE_LINE];
}

static void explain_fetching(const Case *at, ClgLineFault *fault)
{
    const ClgLineTally *line = at->line;
    fault->message = clg_phrase(
        "Each work-item makes %s from global memory here, and %s of them fetch what its group has "
        "fetched before.",
        phrase_each(at, line->counts[CLG_COUNT_LOADS], "load"),
        clg_phrase_share(line->loaded_bytes - line->new_loaded_bytes, line->loaded_bytes));
    fault->advice = "Let the group load each block into local memory once, and read it from there.";
}

static double waste_by_atomics(const Case *at)
{
    int64_t repeats = at->line->priced[CLG_ITEM_REPEATED_ATOMIC];
    if (repeats < FEWEST_ATOMICS * (int64_t)at->scene->tally->groups)
        return 0;
    return (double)repeats * (at->prices[CLG_ITEM_ATOMIC] + at->prices[CLG_ITEM_REPEATED_ATOMIC]);
}

static void explain_atomics(const Case *at, ClgLineFault *fault)
{
    const ClgLineTally *line = at->line;
    uint32_t groups = at->scene->tally->groups;
    int64_t count = line->counts[CLG_COUNT_ATOMICS];
    int64_t n_places = MAX(1, (count - line->priced[CLG_ITEM_REPEATED_ATOMIC]) / groups);
    fault->message =
        clg_phrase("A work-group makes %s here on %s in global memory, so they take turns.",
                   clg_phrase_counted((uint64_t)(count / groups), "atomic operation"),
                   clg_phrase_counted((uint64_t)n_places, "place"));
    fault->advice =
        "Combine the group's values in local memory, and update each global place once.";
}

/* A kernel whose data is in doubles means them. */
static double waste_by_doubles(const Case *at)
{
    const ClgKernelTally *tally = at->scene->tally;
    if (!tally->widens_floats || tally->moves_doubles || at->scene->has_single_constants)
        return 0;
    const int64_t *priced = at->line->priced;
    return (double)priced[CLG_ITEM_PLAIN_DOUBLE] *
               (at->prices[CLG_ITEM_PLAIN_DOUBLE] - at->prices[CLG_ITEM_PLAIN]) +
           (double)priced[CLG_ITEM_COSTLY_DOUBLE] *
               (at->prices[CLG_ITEM_COSTLY_DOUBLE] - at->prices[CLG_ITEM_COSTLY]);
}

static void explain_doubles(const Case *at, ClgLineFault *fault)
{
    const int64_t *counts = at->line->counts;
    fault->message = clg_phrase(
        "The kernel's data is in floats, but each work-item does %s in double precision here.",
        phrase_each(at, counts[CLG_COUNT_DOUBLES], "operation"));
    fault->advice = "Give the constants an f, as in 0.5f, and use float variables and functions.";
}

/* Only the driver can tell whether it has unrolled a loop that Oclgrind has not. */
static double waste_by_private_array(const Case *at)
{
    const ClgLineScene *scene = at->scene;
    if (at->line->private_bytes >= REGISTER_BYTES || scene->private_bytes == 0 ||
        (scene->private_bytes < 0 && !scene->tally->is_optimized))
        return 0;
    const int64_t *priced = at->line->priced;
    return (double)priced[CLG_ITEM_PRIVATE_ACCESS] * at->prices[CLG_ITEM_PRIVATE_ACCESS] +
           (scene->private_bytes > 0
                ? (double)priced[CLG_ITEM_LOOP_ACCESS] * at->prices[CLG_ITEM_LOOP_ACCESS]
                : 0);
}

static void explain_private_array(const Case *at, ClgLineFault *fault)
{
    fault->message = clg_phrase(
        "Each work-item indexes a private array of %s here %s with a value known only at run time, "
        "so it cannot stay in registers.",
        clg_phrase_bytes((uint64_t)at->line->private_bytes),
        phrase_each(at, at->line->counts[CLG_COUNT_PRIVATE_ACCESSES], "time"));
    fault->advice = "Make every index a constant: unroll the loop, and put any table of indexes "
                    "into the source.";
}

static const struct {
    const char *rule;
    double (*waste)(const Case *at);
    void (*explain)(const Case *at, ClgLineFault *fault);
} kinds[] = {
    {"uncoalesced-access", waste_by_stride, explain_stride},
    {"repeated-access", waste_by_sum, explain_sum},
    {"repeated-access", waste_by_fetching, explain_fetching},
    {"contended-atomics", waste_by_atomics, explain_atomics},
    {"double-precision", waste_by_doubles, explain_doubles},
    {"private-array", waste_by_private_array, explain_private_array},
};

/* Where the count was cut short, what came before the long loop has far too large a share. */
static bool can_be_blamed(const ClgKernelTally *tally, const ClgLineTally *line)
{
    return line->line != 0 && (line->runs_late || !tally->is_cut_in_loop);
}

static int compare_shares(const void *a, const void *b)
{
    double x = ((const ClgLineFault *)a)->share;
    double y = ((const ClgLineFault *)b)->share;
    return (x < y) - (x > y);
}

GArray *clg_find_line_faults(const ClgLineScene *scene)
{
    const ClgKernelTally *tally = scene->tally;
    const double *prices = clg_prices_for(scene->target);
    double whole = clg_kernel_cost(tally, prices);
    GArray *faults = g_array_new(FALSE, FALSE, sizeof(ClgLineFault));
    for (size_t kind = 0; kind < G_N_ELEMENTS(kinds); kind++) {
        ClgLineFault fault = {.rule = kinds[kind].rule};
        double most = 0;
        for (const ClgLineTally *line = tally->lines; line < tally->lines + tally->n_lines;
             line++) {
            double waste =
                can_be_blamed(tally, line) ? kinds[kind].waste(&(Case){scene, prices, line}) : 0;
            fault.share += waste / whole;
            fault.line = waste > most ? line : fault.line;
            most = MAX(most, waste);
        }
        bool is_repeat =
            faults->len > 0 &&
            g_str_equal(g_array_index(faults, ClgLineFault, faults->len - 1).rule, fault.rule);
        if (fault.share < LEAST_SHARE || is_repeat)
            continue;
        kinds[kind].explain(&(Case){scene, prices, fault.line}, &fault);
        if (most / whole < fault.share * 0.75)
            fault.message = clg_phrase("%s Other lines do the same.", fault.message);
        g_array_append_val(faults, fault);
    }
    g_array_sort(faults, compare_shares);
    return faults;
}
