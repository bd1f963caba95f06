/* An argument's type is not known, so each 8 bytes are tried as one or two integers or
 * floating-point numbers. All arithmetic is on integers: the program may trap floating-point
 * exceptions. */
#include "libtrace/record/argument-history.h"

#include "libtrace/record/session.h"

#include <stdlib.h>

enum {
    N_OFFSETS = 3,
    GUARD_BITS = 4,
    /* Four values, each rounded by up to half of its last place, and cut off here. */
    ROUNDING = (2 << GUARD_BITS) + 4,
    SMALLEST_CLEAR_STEP = 4 * ROUNDING,
};

/* Its two values are equal if there has been none. */
typedef struct {
    uint64_t from;
    uint64_t to;
} Change;

typedef struct {
    Change last;  /* its `to` is the value */
    Change habit; /* the last that was a step, which outlasts a counter's return to its start */
} Word;

/* Of one kernel at one site. Only one thread uses it. */
typedef struct {
    uint32_t n_words;
    Word words[];
} History;

typedef struct {
    int bits;
    int fraction_bits;
} Format;

CLG_PER_PROCESS static ClgTable histories;

static uint64_t low_bits(uint64_t value, int count)
{
    return value & (UINT64_MAX >> (64 - count));
}

/* Whether `numbers`, the ends of two changes, are equally far apart but for rounding. */
static bool are_equal_float_steps(const uint64_t numbers[4], Format format)
{
    int exponents[4];
    int largest = 1;
    for (int i = 0; i < 4; i++) {
        exponents[i] = (int)(low_bits(numbers[i], format.bits - 1) >> format.fraction_bits);
        largest = exponents[i] > largest ? exponents[i] : largest;
    }
    int64_t fixed[4];
    for (int i = 0; i < 4; i++) {
        uint64_t digits = low_bits(numbers[i], format.fraction_bits) | 1ULL << format.fraction_bits;
        int shift = largest - exponents[i];
        int64_t size =
            exponents[i] > 0 && shift < 64 ? (int64_t)(digits << GUARD_BITS >> shift) : 0;
        fixed[i] = numbers[i] >> (format.bits - 1) & 1 ? -size : size;
    }
    int64_t step = fixed[1] - fixed[0];
    return llabs(step) >= SMALLEST_CLEAR_STEP && llabs(step - (fixed[3] - fixed[2])) <= ROUNDING;
}

static bool are_equal_steps(Change now, Change before, int shift, Format format)
{
    const uint64_t numbers[4] = {now.from >> shift, now.to >> shift, before.from >> shift,
                                 before.to >> shift};
    uint64_t step = low_bits(numbers[1] - numbers[0], format.bits);
    return step == 0 || step == low_bits(numbers[3] - numbers[2], format.bits) ||
           are_equal_float_steps(numbers, format);
}

static bool repeats(Change now, Change before)
{
    static const Format wide = {64, 52};
    static const Format narrow = {32, 23};
    return are_equal_steps(now, before, 0, wide) ||
           (are_equal_steps(now, before, 0, narrow) && are_equal_steps(now, before, 32, narrow));
}

/* Returns a bit for the ClgArguments that the word alone would give. */
static unsigned advance(Word *word, uint64_t value, bool is_first)
{
    if (is_first) {
        *word = (Word){.last = {value, value}};
        return 1U << CLG_ARGUMENTS_UNKNOWN;
    }
    Change before = word->last;
    Change now = {before.to, value};
    if (now.from == now.to)
        return 1U << CLG_ARGUMENTS_SAME;
    word->last = now;
    if (before.from == before.to)
        return 1U << CLG_ARGUMENTS_UNKNOWN;
    if (!repeats(now, before) && !repeats(now, word->habit))
        return 1U << CLG_ARGUMENTS_CHANGED;
    word->habit = now;
    return 1U << CLG_ARGUMENTS_STEPPED;
}

/* NULL if memory has run out. */
static History *find_history(const ClgInvocation *call, ClgSpoolId name, uint32_t n_words)
{
    uint64_t hash = clg_hash_word((uint64_t)call->site << 32 | name, n_words);
    const void *key = (const void *)(uintptr_t)(clg_hash_word(hash, (uintptr_t)call->writer) | 1);
    History *history = NULL;
    if (!clg_table_get(&histories, key, &history, sizeof(History *))) {
        history = clg_session_allocate(NULL, sizeof *history + n_words * sizeof(Word));
        clg_table_set(&histories, key, &history, sizeof(History *));
    }
    return history != NULL && (history->n_words == 0 || history->n_words == n_words) ? history
                                                                                     : NULL;
}

ClgArguments clg_arguments_compare(const ClgInvocation *call, const ClgKernelState *kernel,
                                   uint32_t dimensions, const size_t *global_offset)
{
    uint32_t n_words = N_OFFSETS;
    for (uint32_t i = 0; i < kernel->n_arguments; i++)
        n_words += kernel->arguments[i].n_words;
    History *history = find_history(call, kernel->name, n_words);
    if (history == NULL)
        return CLG_ARGUMENTS_UNKNOWN;
    bool is_first = history->n_words == 0;
    history->n_words = n_words;
    Word *word = history->words;
    unsigned seen = 0;
    for (uint32_t i = 0; i < N_OFFSETS; i++)
        seen |= advance(word++, global_offset != NULL && i < dimensions ? global_offset[i] : 0,
                        is_first);
    for (uint32_t i = 0; i < kernel->n_arguments; i++) {
        for (uint32_t j = 0; j < kernel->arguments[i].n_words; j++)
            seen |= advance(word++, kernel->arguments[i].words[j], is_first);
    }
    if (seen & 1U << CLG_ARGUMENTS_CHANGED)
        return CLG_ARGUMENTS_CHANGED;
    if (seen & 1U << CLG_ARGUMENTS_UNKNOWN)
        return CLG_ARGUMENTS_UNKNOWN;
    return seen & 1U << CLG_ARGUMENTS_STEPPED ? CLG_ARGUMENTS_STEPPED : CLG_ARGUMENTS_SAME;
}
