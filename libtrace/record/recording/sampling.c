/* Threads share the counts with no lock. One that is lost in a race times a command more or less.
 */
#include "libtrace/record/recording/sampling.h"

#include "libtrace/record/base/process.h"
#include "libtrace/record/base/table.h"

enum {
    /* A command is long if its event adds at most a twentieth. */
    EVENT_COSTS_IN_LONG = 20,
    SHORTEST_LONG_NS = 100000,

    /* A new shape is timed until it has this many readings. Those may come late, so the driver is
     * asked for them at growing intervals, and only so many commands are timed meanwhile. */
    FIRST_READINGS = 4,
    MOST_TIMED_UNKNOWN = 48,
    LONGEST_PROBE_PERIOD = 64,

    /* A shape that is long now and then is timed until this many in a row were short, for each
     * multiple of the limit that the long ones took. */
    DOUBT_PER_LONG = 16,
    MOST_DOUBT = 256,

    /* One short command in so many is timed, and fewer once its shape is well known. */
    ODDS = 64,
    RARE_ODDS = 256,
    READINGS_BEFORE_RARE = 128,
    /* A thread that enqueues slowly can afford an event in each so many long commands' time. That
     * also shows soon when a short shape has become long. */
    LONGS_PER_SPARE_EVENT = 10,

    /* Beyond this many, the shapes of a site share what is known with others of their size. */
    MOST_SHAPES_OF_SITE = 16,
};

struct ClgLengths {
    int64_t long_ns;
    _Atomic uint32_t n_enqueued; /* while its length was unknown */
    _Atomic uint32_t n_readings; /* up to READINGS_BEFORE_RARE */
    _Atomic uint32_t doubt;
};

CLG_PER_PROCESS static ClgTable lengths_by_hash;
CLG_PER_PROCESS static ClgTable shape_counts;

/* The memory objects are no part of a shape; the sizes of local memory are. */
static uint64_t hash_shape(const ClgDetailRecord *detail, uint32_t n_operands)
{
    const ClgOperand *operands = (const ClgOperand *)(detail + 1);
    uint64_t hash = clg_hash_bytes(0, detail, sizeof *detail);
    for (uint32_t i = 0; i < n_operands; i++) {
        if (operands[i].memory == 0)
            hash = clg_hash_word(hash, operands[i].value);
    }
    return hash;
}

/* Shapes within a factor of two share it. */
static uint64_t size_class(const ClgDetailRecord *detail)
{
    uint64_t size = detail->bytes > 0 ? (uint64_t)detail->bytes : 1;
    for (uint32_t i = 0; i < detail->dimensions; i++)
        size *= detail->global[i];
    return (uint64_t)__builtin_clzll(size | 1);
}

static bool count_shape(uint64_t family)
{
    ClgSlot slot = clg_table_add(&shape_counts, clg_hash_key(family));
    bool has_room = slot.value != NULL && *(uint32_t *)slot.value < MOST_SHAPES_OF_SITE;
    if (has_room)
        ++*(uint32_t *)slot.value;
    clg_slot_unlock(slot);
    return has_room;
}

ClgLengths *clg_lengths_find(const ClgDetailRecord *detail, uint32_t n_operands, ClgSpoolId device,
                             ClgSpoolId site, const ClgDriverTraits *traits)
{
    ClgLengths *lengths = NULL;
    const void *key = clg_hash_key(hash_shape(detail, n_operands));
    if (clg_table_get(&lengths_by_hash, key, &lengths, sizeof(ClgLengths *)))
        return lengths;
    uint64_t family = clg_hash_word(clg_hash_word(0, (uint64_t)site << 32 | detail->name), device);
    if (!count_shape(family))
        key = clg_hash_key(clg_hash_word(family, size_class(detail)));
    if (clg_table_get(&lengths_by_hash, key, &lengths, sizeof(ClgLengths *)))
        return lengths;
    lengths = clg_allocate(NULL, sizeof *lengths);
    if (lengths == NULL)
        return NULL;
    int64_t long_ns = EVENT_COSTS_IN_LONG * traits->event_cost_ns;
    lengths->long_ns = long_ns > SHORTEST_LONG_NS ? long_ns : SHORTEST_LONG_NS;
    clg_table_set(&lengths_by_hash, key, &lengths, sizeof(ClgLengths *));
    return lengths;
}

static void set_count(_Atomic uint32_t *count, uint64_t value, uint32_t limit)
{
    uint32_t limited = value < limit ? (uint32_t)value : limit;
    if (*count != limited)
        atomic_store_explicit(count, limited, memory_order_relaxed);
}

void clg_lengths_learn(ClgLengths *lengths, uint64_t length_ns)
{
    if (lengths == NULL)
        return;
    uint32_t n_readings = lengths->n_readings;
    uint64_t doubt = lengths->doubt;
    uint64_t multiple = length_ns / (uint64_t)lengths->long_ns;
    /* A first run is often slow, and says little of the others. */
    if (multiple > 0 && n_readings > 0)
        doubt += multiple * DOUBT_PER_LONG;
    else
        doubt -= doubt > 0;
    set_count(&lengths->doubt, doubt, MOST_DOUBT);
    set_count(&lengths->n_readings, n_readings + 1, READINGS_BEFORE_RARE);
}

/* SplitMix64. */
static uint32_t draw(ClgLottery *lottery)
{
    uint64_t bits = lottery->random += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return (uint32_t)(bits >> 32);
}

/* A command wins by the odds, or by a chance that grows as the thread enqueues more slowly. */
static bool wins(ClgLottery *lottery, const ClgLengths *lengths, int64_t now_ns)
{
    if (lottery->random == 0)
        lottery->random = (uint64_t)(lottery->timed_ns = now_ns);
    uint64_t number = draw(lottery);
    uint64_t odds = lengths->n_readings < READINGS_BEFORE_RARE ? ODDS : RARE_ODDS;
    uint64_t pace_ns = (number * LONGS_PER_SPARE_EVENT * (uint64_t)lengths->long_ns) >> 32;
    return (number * odds) >> 32 == 0 ||
           pace_ns * ++lottery->n_draws < (uint64_t)(now_ns - lottery->timed_ns);
}

ClgChoice clg_sampling_choose(ClgLottery *lottery, ClgLengths *lengths, int64_t now_ns)
{
    if (lengths == NULL)
        return (ClgChoice){.is_timed = true};
    ClgChoice choice = {.is_timed = lengths->doubt > 0 || wins(lottery, lengths, now_ns)};
    if (lengths->n_readings < FIRST_READINGS) {
        uint32_t count = ++lengths->n_enqueued;
        choice.is_timed |= count <= MOST_TIMED_UNKNOWN;
        choice.wants_probe = count > FIRST_READINGS &&
                             ((count & (count - 1)) == 0 || count % LONGEST_PROBE_PERIOD == 0);
    }
    if (choice.is_timed) {
        lottery->timed_ns = now_ns;
        lottery->n_draws = 0;
    }
    return choice;
}
