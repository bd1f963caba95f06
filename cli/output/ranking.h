/* Picks the rows of a table that has room for only some. */
#pragma once

#include "libtrace/model/model.h"

typedef struct {
    ClgIndex index;
    ClgTime weight;
} ClgRanked;

typedef struct {
    ClgRanked *rows;
    uint32_t n_rows;
    uint32_t n_offered;
} ClgRanking;

void clg_ranking_clear(ClgRanking *ranking);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClgRanking, clg_ranking_clear)

void clg_ranking_offer(ClgRanking *ranking, ClgIndex index, ClgTime weight);

/* Keeps the `most` heaviest, heaviest first. Returns false if that leaves none. */
bool clg_ranking_keep(ClgRanking *ranking, uint32_t most);

void clg_ranking_sort_by_index(ClgRanking *ranking);

/* The title, with how many rows were kept if that is not all. */
const char *clg_ranking_title(const ClgRanking *ranking, const char *title);
