/* Tracks of seeded random programs, against plain loops over their spans. */
#include "tests/viewer/scenes.h"

enum { SEEDS = 25, SPANS = 20 };

static ClgSpan random_span(GRand *random, ClgTime end_ns)
{
    ClgTime begin = (ClgTime)g_rand_double_range(random, -1000, (double)end_ns);
    return (ClgSpan){begin, begin + 1 + (end_ns >> g_rand_int_range(random, 0, 16))};
}

static void check_sums(const ClgTrack *track, ClgSpan wanted)
{
    ClgTime expected[CLG_N_INKS] = {0};
    for (uint32_t i = 0; i < track->count; i++)
        expected[clg_track_ink(track, i)] +=
            clg_span_length(clg_span_intersect(clg_track_span(track, i), wanted));
    ClgSums sums = clg_track_sum(track, wanted);
    for (ClgInk ink = 0; ink < CLG_N_INKS; ink++)
        g_assert_cmpint(sums.ink_ns[ink], ==, expected[ink]);
}

static void check_pieces(const ClgTrack *track, ClgSpan wanted)
{
    enum { CELLS = 40 };
    ClgTime cell_ns = clg_span_length(wanted) / CELLS + 1;
    g_autoptr(GArray) pieces = g_array_new(FALSE, FALSE, sizeof(ClgPiece));
    clg_track_cut(track, wanted, cell_ns, pieces);
    g_assert_cmpuint(pieces->len, <=, 3 * CELLS + 3);
    g_autofree bool *shown = g_new0(bool, track->count + 1);
    for (unsigned p = 0; p < pieces->len; p++) {
        const ClgPiece *piece = &g_array_index(pieces, ClgPiece, p);
        ClgTime total = 0;
        for (uint32_t i = piece->first; i < piece->first + piece->count; i++) {
            ClgSpan span = clg_track_span(track, i);
            g_assert_false(shown[i]);
            g_assert_true(piece->count == 1 || clg_span_length(span) < cell_ns);
            g_assert_true(span.begin_ns >= piece->span.begin_ns &&
                          span.end_ns <= piece->span.end_ns);
            shown[i] = true;
            total += clg_span_length(span);
        }
        g_assert_cmpint(clg_sums_total(&piece->sums), ==, total);
    }
    for (uint32_t i = 0; i < track->count; i++)
        g_assert_true(shown[i] ||
                      clg_span_length(clg_span_intersect(clg_track_span(track, i), wanted)) == 0);
}

static void test_sums_and_pieces(void)
{
    for (guint32 seed = 1; seed <= SEEDS; seed++) {
        g_autoptr(ClgTimeline) timeline = scene_show(scene_random(seed));
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        GPtrArray *tracks = scene_lanes(timeline)->all_tracks;
        for (unsigned i = 0; i < tracks->len * SPANS; i++) {
            ClgSpan wanted = random_span(random, timeline->bounds.end_ns);
            check_sums(tracks->pdata[i / SPANS], wanted);
            check_pieces(tracks->pdata[i / SPANS], wanted);
        }
    }
}

static void test_overlapping_commands_stack(void)
{
    uint32_t deepest = 0;
    for (guint32 seed = 1; seed <= SEEDS; seed++) {
        g_autoptr(ClgTimeline) timeline = scene_show(scene_random(seed));
        const ClgLanes *lanes = scene_lanes(timeline);
        uint32_t drawn = 0;
        for (ClgIndex i = 0; i < lanes->rows->len; i++) {
            const ClgRow *row = clg_lanes_row(lanes, i);
            if (row->kind != CLG_ROW_QUEUE)
                continue;
            g_assert_true(clg_track_is_orderly(row->track));
            g_assert_cmpuint(row->level, <,
                             lanes->trace->analysis->queues[row->subject].most_at_once);
            drawn += row->track->count;
            deepest = MAX(deepest, row->level);
        }
        g_assert_cmpuint(drawn, ==, lanes->trace->model->n_commands);
        for (ClgIndex command = 0; command < drawn; command++)
            g_assert_cmpuint(clg_timeline_find_command(timeline, CLG_RUN_FIRST, command).index, ==,
                             command);
    }
    g_assert_cmpuint(deepest, >, 1);
}

static void test_stack_has_a_limit(void)
{
    g_autoptr(ClgTimeline) timeline = scene_show(scene_ranks(5));
    ClgTrack *all = clg_track_new(
        (ClgSpanSource){.kind = CLG_SPANS_COMMANDS, .trace = scene_lanes(timeline)->trace});
    for (ClgIndex command = 0; command < 5; command++)
        clg_track_append(all, command);
    uint32_t left_out;
    g_autoptr(GPtrArray) stack = clg_track_stack(all, 2, &left_out);
    g_ptr_array_set_free_func(stack, (GDestroyNotify)clg_track_free);
    g_assert_cmpuint(stack->len, ==, 2);
    g_assert_cmpuint(left_out, ==, 3);
}

static void test_busy_share_agrees_with_analysis(void)
{
    g_autoptr(ClgTimeline) timeline = scene_show(scene_random(7));
    const ClgLanes *lanes = scene_lanes(timeline);
    const ClgRow *device = clg_lanes_row(lanes, scene_row(timeline, CLG_ROW_DEVICE));
    g_assert_cmpfloat_with_epsilon(clg_lanes_share(lanes, device, timeline->bounds) *
                                       (double)timeline->bounds.end_ns,
                                   (double)lanes->trace->analysis->devices[0].busy_ns, 1);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/tracks/sums-and-pieces", test_sums_and_pieces);
    g_test_add_func("/tracks/overlapping-commands-stack", test_overlapping_commands_stack);
    g_test_add_func("/tracks/stack-has-a-limit", test_stack_has_a_limit);
    g_test_add_func("/tracks/busy-share", test_busy_share_agrees_with_analysis);
    return g_test_run();
}
