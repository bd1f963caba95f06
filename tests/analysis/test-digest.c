/* Digests of seeded random programs: what is read back is what was written, and no damage to one
 * leads outside an array. */
#include "libtrace/digest/packing.h"
#include "libtrace/model/derive.h"
#include "libtrace/model/paging.h"
#include "libtrace/store/store.h"
#include "tests/analysis/invariants.h"
#include "tests/analysis/random-traces.h"

#include <glib/gstdio.h>
#include <unistd.h>

enum { N_SEEDS = 40, N_DAMAGES = 60 };

static void append(const void *bytes, size_t size, void *all)
{
    g_byte_array_append(all, bytes, (guint)size);
}

static void *give(void *overview)
{
    return overview;
}

static GByteArray *digest_of(const ClgSummary *summary, const ClgOverview *overview, uint64_t *head)
{
    GByteArray *bytes = g_byte_array_new();
    g_autoptr(ClgTask) given = clg_task_offer(give, (void *)overview);
    *head = clg_digest_write(summary->model, summary, given, append, bytes);
    return bytes;
}

/* Returns the length of the longest list. */
static uint32_t compare_gaps_and_steps(const ClgSummary *made, const ClgSummary *stored)
{
    uint32_t longest = 0;
    for (ClgIndex queue = 0; queue < made->model->n_queues; queue++) {
        const ClgActivity *activity = &made->analysis->queues[queue];
        longest = MAX(longest, activity->n_gaps);
        for (uint32_t i = 0; i < activity->n_gaps; i++) {
            ClgGap a = activity->gaps[i];
            ClgGap b = stored->analysis->queues[queue].gaps[i];
            g_assert_true(a.begin_ns == b.begin_ns && a.end_ns == b.end_ns && a.call == b.call &&
                          a.cause == b.cause && a.detail == b.detail);
        }
    }
    for (ClgIndex i = 0; i < made->loops->n_loops; i++) {
        const ClgLoop *loop = &made->loops->loops[i];
        size_t size = loop->n_steps * sizeof *loop->steps;
        g_assert_true(memcmp(loop->steps, stored->loops->loops[i].steps, size) == 0);
    }
    return longest;
}

static void test_round_trip(void)
{
    g_autofree char *path = NULL;
    close(g_file_open_tmp(NULL, &path, NULL));
    uint32_t most_gaps = 0;
    for (guint32 seed = 1; seed <= N_SEEDS; seed++) {
        g_autoptr(ClgModel) model = random_trace_new(seed);
        g_autoptr(ClgSummary) made = clg_summary_new_complete(model, NULL);
        g_autoptr(ClgOverview) overview = clg_overview_new(made);
        ClgSaving *saving = clg_store_begin_saving(path, model, NULL);
        clg_store_save_summary(saving, made);
        g_autoptr(ClgTask) given = clg_task_offer(give, overview);
        clg_store_save_digest(saving, made, given);
        g_assert_true(clg_store_finish_saving(saving, NULL));

        const ClgOverview *stored_overview;
        g_autoptr(ClgSummary) stored = clg_store_load_summary(path, &stored_overview);
        g_assert_nonnull(stored);
        g_assert_cmpstr(clg_store_find_flaw(stored->model), ==, NULL);
        g_autofree char *breaches = invariants_of_summary(stored, TIMES_ARE_SPOILT);
        g_assert_cmpstr(breaches, ==, "");
        uint32_t n_gaps = compare_gaps_and_steps(made, stored);
        most_gaps = MAX(most_gaps, n_gaps);
        uint64_t head;
        g_autoptr(GByteArray) before = digest_of(made, overview, &head);
        g_autoptr(GByteArray) after = digest_of(stored, stored_overview, &head);
        g_assert_true(before->len == after->len &&
                      memcmp(before->data, after->data, after->len) == 0);
        for (uint32_t i = 0; i < made->analysis->n_findings; i++) {
            g_autoptr(ClgReplay) a =
                clg_replay_finding(made->analysis, &made->analysis->findings[i]);
            g_autoptr(ClgReplay) b =
                clg_replay_finding(stored->analysis, &stored->analysis->findings[i]);
            g_assert_cmpint(a->wall_ns, ==, b->wall_ns);
        }
    }
    g_assert_true(most_gaps > 2 * CLG_BLOCK_SIZE); /* so some were paged */
    g_unlink(path);
}

typedef struct {
    ClgByteSource source;
    GByteArray *bytes;
} Source;

static bool read_bytes(ClgByteSource *source, uint64_t offset, size_t size, void *out)
{
    const GByteArray *bytes = ((Source *)source)->bytes;
    bool is_inside = offset <= bytes->len && size <= bytes->len - offset;
    if (is_inside)
        memcpy(out, bytes->data + offset, size);
    return is_inside;
}

static void clear_source(void *source)
{
    g_byte_array_unref(((Source *)source)->bytes);
}

/* Changes a byte of the head, and gives that a good checksum as a crafted file would. Returns
 * whether it is then read. */
static bool reads_damaged(const ClgModel *whole, const GByteArray *bytes, uint64_t head,
                          GRand *dice)
{
    g_autoptr(GByteArray) changed = g_byte_array_new();
    g_byte_array_append(changed, bytes->data + head, bytes->len - (guint)head - CLG_CHECKSUM_SIZE);
    changed->data[roll(dice, changed->len)] = (uint8_t)roll(dice, 256);
    clg_append_checksum(changed);
    Source *source = g_atomic_rc_box_new(Source);
    *source = (Source){{read_bytes, NULL, clear_source, NULL}, g_byte_array_ref(changed)};
    g_byte_array_prepend(changed, bytes->data, (guint)head);
    g_autoptr(ClgArchive) archive = clg_digest_open(&source->source, head, bytes->len - head);
    clg_byte_source_unref(&source->source);
    g_autoptr(ClgModel) model = clg_model_derive(whole);
    g_autofree uint32_t *marks = clg_digest_read_model(archive, model);
    const ClgOverview *overview;
    g_autoptr(ClgSummary) summary =
        marks != NULL ? clg_digest_read_summary(archive, model, &overview) : NULL;
    for (uint32_t i = 0; summary != NULL && i < clg_analysis_count_ranked(summary->analysis); i++) {
        const ClgFinding *finding = summary->analysis->ranking[i];
        g_assert_cmpuint(finding->site, <, model->n_sites);
        g_assert_cmpuint(finding->typical, <, finding->count);
    }
    return summary != NULL;
}

static void test_damage(void)
{
    uint32_t n_refused = 0;
    for (guint32 seed = 1; seed <= N_SEEDS; seed++) {
        g_autoptr(GRand) dice = g_rand_new_with_seed(seed);
        g_autoptr(ClgModel) model = random_trace_new(seed);
        g_autoptr(ClgSummary) summary = clg_summary_new(model, CLG_WHOLE_TRACE, NULL);
        g_autoptr(ClgOverview) overview = clg_overview_new(summary);
        uint64_t head;
        g_autoptr(GByteArray) bytes = digest_of(summary, overview, &head);
        for (int i = 0; i < N_DAMAGES; i++)
            n_refused += !reads_damaged(model, bytes, head, dice);
    }
    g_assert_cmpuint(n_refused, >, N_SEEDS * N_DAMAGES / 4);
}

/* Its size is no power of two, so elements lie across the parts. */
typedef struct {
    uint32_t index;
    uint32_t filling[14];
} Numbered;

enum { N_NUMBERED = 4000000, N_READERS = 3 }; /* more than is held at a time */

static bool number(G_GNUC_UNUSED void *data, uint32_t first, uint32_t count, void *elements,
                   G_GNUC_UNUSED GError **error)
{
    for (uint32_t i = 0; i < count; i++)
        ((Numbered *)elements)[i] = (Numbered){first + i, {[13] = ~(first + i)}};
    return true;
}

static void *read_all(void *data)
{
    const Numbered *all = data;
    for (uint32_t i = 0; i < N_NUMBERED; i++)
        g_assert_true(all[i].index == i && all[i].filling[13] == ~i);
    g_assert_cmpuint(all[1].index, ==, 1);
    return NULL;
}

static void test_threads_share_a_paged_array(void)
{
    void *all = clg_paged_new(N_NUMBERED, sizeof(Numbered), (ClgPageSource){number, g_free, NULL});
    GThread *readers[N_READERS];
    for (int i = 0; i < N_READERS; i++)
        readers[i] = g_thread_new("reader", read_all, all);
    for (int i = 0; i < N_READERS; i++)
        g_thread_join(readers[i]);
    clg_array_free(all);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/digest/round-trip", test_round_trip);
    g_test_add_func("/digest/damage", test_damage);
    g_test_add_func("/digest/paging", test_threads_share_a_paged_array);
    return g_test_run();
}
