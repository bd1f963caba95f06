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
    ClgTime slack_ns = clg_span_length(wanted) / 8;
    ClgSums sums = clg_track_sum(track, wanted, 0);
    ClgSums rough = clg_track_sum(track, wanted, slack_ns);
    for (ClgInk ink = 0; ink < CLG_N_INKS; ink++) {
        g_assert_cmpint(sums.ink_ns[ink], ==, expected[ink]);
        g_assert_cmpint(ABS(rough.ink_ns[ink] - expected[ink]), <=, 2 * slack_ns);
    }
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

static void check_track(const ClgTrack *track, GRand *random, ClgTime end_ns)
{
    for (unsigned i = 0; track != NULL && i < SPANS; i++) {
        ClgSpan wanted = random_span(random, end_ns);
        check_sums(track, wanted);
        check_pieces(track, wanted);
    }
}

static void test_sums_and_pieces(void)
{
    for (guint32 seed = 1; seed <= SEEDS; seed++) {
        g_autoptr(ClgTimeline) timeline = scene_show(scene_random(seed));
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        const ClgLanes *lanes = scene_lanes(timeline);
        for (ClgIndex i = 0; i < lanes->rows->len; i++)
            check_track(clg_lanes_row(lanes, i)->track, random, timeline->bounds.end_ns);
        for (ClgIndex i = 0; i < lanes->trace->model->n_queues; i++)
            check_track(clg_lanes_gaps(lanes, i), random, timeline->bounds.end_ns);
    }
}

/* Bursts and pauses of all lengths, in a track with several scales and blocks of every size. */
static void test_scales(void)
{
    enum { COUNT = 40000, LONG_SEEDS = 4 };
    g_autoptr(ClgTimeline) timeline = scene_show(scene_ranks(1));
    g_autofree ClgSpan *spans = g_new(ClgSpan, COUNT);
    for (guint32 seed = 1; seed <= LONG_SEEDS; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(ClgTrack) track = clg_track_new(
            (ClgSpanSource){CLG_SPANS_STEPS, scene_lanes(timeline)->trace->legend, .spans = spans});
        ClgTime now = 0;
        for (ClgIndex i = 0; i < COUNT; i++) {
            int most = g_rand_int_range(random, 0, 500) == 0 ? 1000000 : 100;
            spans[i].begin_ns = now + g_rand_int_range(random, 0, most);
            spans[i].end_ns = now = spans[i].begin_ns + g_rand_int_range(random, 0, most);
            if (i > COUNT / 4 || g_rand_int_range(random, 0, 300) == 0)
                clg_track_append(track, i);
        }
        clg_track_seal(track);
        check_track(track, random, now);
        g_assert_cmpuint(track->n_scales, >=, 2);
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
            g_assert_true(row->track->is_orderly);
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
    ClgTrack *all = clg_track_new((ClgSpanSource){.kind = CLG_SPANS_COMMANDS,
                                                  .legend = scene_lanes(timeline)->trace->legend});
    for (ClgIndex command = 0; command < 5; command++)
        clg_track_append(all, command);
    ClgLevels levels = clg_track_stack(all, 2);
    g_assert_cmpuint(levels.n_tracks, ==, 2);
    g_assert_cmpuint(levels.left_out, ==, 3);
    clg_levels_clear(&levels);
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
    g_test_add_func("/tracks/scales", test_scales);
    g_test_add_func("/tracks/overlapping-commands-stack", test_overlapping_commands_stack);
    g_test_add_func("/tracks/stack-has-a-limit", test_stack_has_a_limit);
    g_test_add_func("/tracks/busy-share", test_busy_share_agrees_with_analysis);
    return g_test_run();
}
