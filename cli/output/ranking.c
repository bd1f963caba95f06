#include "cli/output/ranking.h"

#include "libtrace/model/phrase.h"

#include <stdlib.h>

void clg_ranking_clear(ClgRanking *ranking)
{
    g_free(ranking->rows);
}

void clg_ranking_offer(ClgRanking *ranking, ClgIndex index, ClgTime weight)
{
    ranking->n_offered = CLG_MODEL_APPEND(ranking, rows, (ClgRanked){index, weight}) + 1;
}

static int compare_indexes(const void *first, const void *second)
{
    const ClgRanked *a = first;
    const ClgRanked *b = second;
    return (a->index > b->index) - (a->index < b->index);
}

static int compare_weights(const void *first, const void *second)
{
    const ClgRanked *a = first;
    const ClgRanked *b = second;
    if (a->weight != b->weight)
        return a->weight > b->weight ? -1 : 1;
    return compare_indexes(a, b);
}

bool clg_ranking_keep(ClgRanking *ranking, uint32_t most)
{
    if (ranking->n_rows > 0)
        qsort(ranking->rows, ranking->n_rows, sizeof(ClgRanked), compare_weights);
    ranking->n_rows = MIN(ranking->n_rows, most);
    return ranking->n_rows > 0;
}

void clg_ranking_sort_by_index(ClgRanking *ranking)
{
    if (ranking->n_rows > 0)
        qsort(ranking->rows, ranking->n_rows, sizeof(ClgRanked), compare_indexes);
}

const char *clg_ranking_title(const ClgRanking *ranking, const char *title)
{
    return clg_phrase_some_of(title, ranking->n_rows, ranking->n_offered);
}
