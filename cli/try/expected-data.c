#include "cli/try/expected-data.h"

#include <stdlib.h>

/* The two sums are the same in whatever order the pieces come. */
typedef struct {
    uint64_t key;
    uint64_t sum_in_place;
    uint64_t sum;
    bool has_other_order;
    bool has_other_data;
    bool has_fitting_call;
    bool has_other_call;
} Site;

struct ClgExpectedData {
    GArray *pieces; /* ClgArrival: those of the first run */
    GHashTable *sites;
    bool is_too_much;
};

static GHashTable *sites_new(void)
{
    return g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free);
}

static Site *find_site(GHashTable *sites, uint64_t key)
{
    Site *site = g_hash_table_lookup(sites, &key);
    if (site == NULL) {
        site = g_new0(Site, 1);
        site->key = key;
        g_hash_table_add(sites, site);
    }
    return site;
}

ClgExpectedData *clg_expected_data_new(void)
{
    return g_new0(ClgExpectedData, 1);
}

void clg_expected_data_free(ClgExpectedData *expected)
{
    g_clear_pointer(&expected->pieces, g_array_unref);
    g_clear_pointer(&expected->sites, g_hash_table_unref);
    g_free(expected);
}

/* A sum of tokens alone would not change if two pieces swapped places. */
static uint64_t stir(uint64_t token)
{
    token = (token ^ token >> 31) * 0xbf58476d1ce4e5b9;
    return token ^ token >> 29;
}

static void note_differences(void *key, void *value, void *others)
{
    Site *site = value;
    const Site *other = g_hash_table_lookup(others, key);
    site->has_other_order |= other == NULL || other->sum_in_place != site->sum_in_place;
    site->has_other_data |= other == NULL || other->sum != site->sum;
}

static void add_missing(void *key, G_GNUC_UNUSED void *value, void *sites)
{
    find_site(sites, *(uint64_t *)key);
}

void clg_expected_data_learn(ClgExpectedData *expected, const ClgPlan *plan)
{
    expected->is_too_much |= plan->found.n_arrivals > CLG_MOST_ARRIVALS / 2;
    GHashTable *sites = sites_new();
    GArray *pieces = g_array_new(FALSE, FALSE, sizeof(ClgArrival));
    for (uint32_t i = 0; i < plan->found.n_arrivals && !expected->is_too_much; i++) {
        const ClgArrival *piece = &plan->arrivals[i];
        Site *site = find_site(sites, piece->site);
        if (piece->is_hint) {
            *(piece->token ? &site->has_fitting_call : &site->has_other_call) = true;
            continue;
        }
        site->sum_in_place += stir(clg_ordered_token(piece->token, piece->number));
        site->sum += stir(piece->token);
        g_array_append_vals(pieces, piece, 1);
    }
    if (expected->sites == NULL) {
        expected->sites = sites;
        expected->pieces = pieces;
        return;
    }
    g_hash_table_foreach(sites, add_missing, expected->sites);
    g_hash_table_foreach(expected->sites, note_differences, sites);
    g_hash_table_unref(sites);
    g_array_unref(pieces);
}

static void add_if_left_out(G_GNUC_UNUSED void *key, void *value, void *data)
{
    const Site *site = value;
    ClgPlan *plan = data;
    if (site->has_other_data)
        plan->arrivals[plan->n_expected++] = (ClgArrival){site->key, CLG_ANY_DATA, 1, false};
}

void clg_expected_data_write(const ClgExpectedData *expected, ClgPlan *plan)
{
    plan->n_expected = 0;
    plan->compares_data = !expected->is_too_much;
    if (expected->is_too_much)
        return;
    for (guint i = 0; i < expected->pieces->len; i++) {
        const ClgArrival *piece = &g_array_index(expected->pieces, ClgArrival, i);
        const Site *site = g_hash_table_lookup(expected->sites, &piece->site);
        uint64_t token =
            site->has_other_order ? piece->token : clg_ordered_token(piece->token, piece->number);
        if (!site->has_other_data)
            plan->arrivals[plan->n_expected++] = (ClgArrival){piece->site, token, 1, false};
    }
    g_hash_table_foreach(expected->sites, add_if_left_out, plan);
    qsort(plan->arrivals, plan->n_expected, sizeof(ClgArrival), clg_compare_arrivals);
    uint32_t count = 0;
    for (uint32_t i = 0; i < plan->n_expected; i++) {
        if (count > 0 && clg_compare_arrivals(&plan->arrivals[count - 1], &plan->arrivals[i]) == 0)
            plan->arrivals[count - 1].number++;
        else
            plan->arrivals[count++] = plan->arrivals[i];
    }
    plan->n_expected = count;
}

bool clg_expected_data_is_too_much(const ClgExpectedData *expected)
{
    return expected->is_too_much;
}

static void count_varying(G_GNUC_UNUSED void *key, void *value, void *count)
{
    const Site *site = value;
    *(unsigned *)count += site->has_other_order + site->has_other_data;
}

unsigned clg_expected_data_count_varying(const ClgExpectedData *expected)
{
    unsigned count = 0;
    g_hash_table_foreach(expected->sites, count_varying, &count);
    return count;
}

static gboolean is_left_out(G_GNUC_UNUSED void *key, void *site, G_GNUC_UNUSED void *data)
{
    return ((const Site *)site)->has_other_data;
}

uint64_t clg_expected_data_left_out(const ClgExpectedData *expected)
{
    const Site *site = g_hash_table_find(expected->sites, is_left_out, NULL);
    return site != NULL ? site->key : 0;
}

bool clg_expected_data_has_hint(const ClgExpectedData *expected, uint64_t key)
{
    const Site *site = g_hash_table_lookup(expected->sites, &key);
    return site != NULL && site->has_fitting_call && !site->has_other_call;
}
