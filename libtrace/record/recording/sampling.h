/* Chooses the commands that get an event under --sampled: all that are long, the first of each
 * shape, and a few of the others at random. */
#pragma once

#include "libtrace/drivers/traits.h"
#include "libtrace/spool/spool.h"

/* What is known of the lengths of similar commands. Valid for ever. These functions take NULL too,
 * as a shape of which nothing can be learnt. */
typedef struct ClgLengths ClgLengths;

/* One thread's state. All zeros is a new one. */
typedef struct {
    uint64_t random;  /* seeded by the clock */
    int64_t timed_ns; /* when it last chose a command */
    uint64_t n_draws; /* since then */
} ClgLottery;

/* `device` and `site` say whose shapes stand in for each other once there are very many. */
ClgLengths *clg_lengths_find(const ClgDetailRecord *detail, uint32_t n_operands, ClgSpoolId device,
                             ClgSpoolId site, const ClgDriverTraits *traits);

void clg_lengths_learn(ClgLengths *lengths, uint64_t length_ns);

typedef struct {
    bool is_timed;
    bool wants_probe; /* the readings that would settle the matter are overdue */
} ClgChoice;

ClgChoice clg_sampling_choose(ClgLottery *lottery, ClgLengths *lengths, int64_t now_ns);
