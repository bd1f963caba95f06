/* What ends up in the pixels. */
#include "tests/viewer/scenes.h"
#include "viewer/timeline/draw.h"
#include "viewer/timeline/facts.h"
#include "viewer/timeline/theme.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(cairo_surface_t, cairo_surface_destroy)

static cairo_surface_t *draw(const ClgTimeline *timeline, int scale)
{
    cairo_surface_t *image = cairo_image_surface_create(
        CAIRO_FORMAT_ARGB32, (int)timeline->width * scale, (int)timeline->height * scale);
    cairo_surface_set_device_scale(image, scale, scale);
    g_autoptr(ClgPainter) painter = clg_painter_new();
    clg_painter_draw(painter, timeline, image);
    g_assert_cmpint(cairo_surface_status(image), ==, CAIRO_STATUS_SUCCESS);
    return image;
}

static ClgColour pixel(cairo_surface_t *image, int x, int y)
{
    return ((ClgColour *)cairo_image_surface_get_data(
        image))[y * cairo_image_surface_get_width(image) + x];
}

static int count_changed_by(ClgTimeline *timeline, ClgHighlight highlight)
{
    timeline->highlights[highlight] = true;
    g_autoptr(cairo_surface_t) on = draw(timeline, 1);
    timeline->highlights[highlight] = false;
    g_autoptr(cairo_surface_t) off = draw(timeline, 1);
    int changed = 0;
    for (int y = (int)timeline->rows.top; y < (int)timeline->rows.bottom; y++) {
        for (int x = (int)timeline->rows.left; x < (int)timeline->rows.right; x++)
            changed += pixel(on, x, y) != pixel(off, x, y);
    }
    return changed;
}

static void test_a_bar_is_as_high_as_its_busy_share(void)
{
    g_autoptr(ClgTimeline) timeline = scene_show(scene_waits_in_loop(20000));
    const ClgLanes *lanes = scene_lanes(timeline);
    ClgItem command = clg_timeline_find_command(timeline, CLG_RUN_FIRST, 10000);
    ClgRect rect = clg_timeline_item_rect(timeline, &command);
    ClgColour ink = clg_theme(false)->inks[clg_trace_command_name(lanes->trace, 0)->ink];
    double share =
        (double)lanes->trace->analysis->queues[0].busy_ns / (double)clg_span_length(lanes->active);
    for (int scale = 1; scale <= 2; scale++) {
        g_autoptr(cairo_surface_t) image = draw(timeline, scale);
        int inked = 0;
        for (int y = (int)rect.top * scale; y < (int)rect.bottom * scale; y++)
            inked += pixel(image, (int)rect.left * scale, y) == ink;
        g_assert_cmpfloat_with_epsilon(inked, share * (rect.bottom - rect.top) * scale, scale);
    }
}

static void test_highlights_show_near_and_far(void)
{
    Sim *sim = sim_new((SimDriver){.takes_turns = true});
    SimDevice device = sim_device(sim, CLG_DEVICE_GPU, 4);
    SimQueue queues[] = {sim_queue(sim, device, false), sim_queue(sim, device, false)};
    for (uint32_t i = 0; i < 2; i++)
        sim_enqueue(sim, 10, (SimCommand){queues[i], 100 * MS, .writes = sim_buffer(sim)});
    for (uint32_t i = 0; i < 2; i++)
        sim_finish(sim, 11, queues[i]);
    g_autoptr(ClgTimeline) turns = scene_show(sim_end(sim));
    g_assert_cmpint(count_changed_by(turns, CLG_HIGHLIGHT_SERIALIZATION), >, 5000);
    g_assert_cmpint(count_changed_by(turns, CLG_HIGHLIGHT_WAITING), ==, 0);

    g_autoptr(ClgTimeline) loop = scene_show(scene_waits_in_loop(20000));
    for (int zoomed = 0; zoomed <= 1; zoomed++) {
        g_assert_cmpint(count_changed_by(loop, CLG_HIGHLIGHT_WAITING), >, 5000);
        g_assert_cmpint(count_changed_by(loop, CLG_HIGHLIGHT_GAPS), >, 5000);
        g_assert_cmpint(count_changed_by(loop, CLG_HIGHLIGHT_CRITICAL_PATH), >, 500);
        clg_timeline_zoom(loop, 4000, (loop->rows.left + loop->rows.right) / 2);
    }
}

/* The colour at the middle of a command, and at its top. */
static void look_at(const ClgTimeline *timeline, ClgIndex command, ClgColour colours[2])
{
    g_autoptr(cairo_surface_t) image = draw(timeline, 1);
    ClgItem item = clg_timeline_find_command(timeline, CLG_RUN_FIRST, command);
    g_assert_cmpint(item.kind, ==, CLG_ITEM_COMMAND);
    ClgRect rect = clg_timeline_item_rect(timeline, &item);
    int x = (int)MAX(rect.left, rect.right - 3);
    colours[0] = pixel(image, x, (int)(rect.top + rect.bottom) / 2);
    colours[1] = pixel(image, x, (int)rect.top);
}

static void test_an_estimate_is_hollow_at_any_width(void)
{
    enum { TIMED = 100, ESTIMATED = 101 };
    ClgModel *model = scene_waits_in_loop(2 * TIMED);
    ClgCommand *blanked = &model->commands[ESTIMATED];
    blanked->queued_ns = blanked->submit_ns = blanked->start_ns = blanked->end_ns = CLG_NO_TIME;
    blanked->state = CLG_STATE_NOT_SAMPLED;
    ClgTime middle = model->commands[TIMED].end_ns;
    g_autoptr(ClgTimeline) timeline = scene_show(model);
    const ClgLanes *lanes = scene_lanes(timeline);
    for (int dark = 0; dark <= 1; dark++) {
        timeline->dark = dark;
        ClgColour ink = clg_theme(dark)->inks[clg_trace_command_name(lanes->trace, 0)->ink];
        for (ClgTime pixels = 3; pixels <= 192; pixels *= 4) {
            ClgTime half = 500 * (ClgTime)SCENE_KERNEL_NS / pixels;
            timeline->view = (ClgSpan){middle - half, middle + half};
            ClgColour timed[2], estimated[2];
            look_at(timeline, TIMED, timed);
            look_at(timeline, ESTIMATED, estimated);
            g_assert_true(timed[0] == ink && timed[1] == ink);
            g_assert_true(estimated[0] != ink && estimated[1] == ink);
        }
    }
    for (ClgIndex command = TIMED; command <= ESTIMATED; command++) {
        ClgItem item = clg_timeline_find_command(timeline, CLG_RUN_FIRST, command);
        g_autoptr(ClgFacts) facts = clg_facts_of_item(lanes, &item);
        g_autofree char *text = clg_facts_summarise(facts);
        g_assert_cmpint(strstr(text, "Ran for: ~") != NULL, ==, command == ESTIMATED);
        g_assert_cmpint(strstr(text, "Estimated:") != NULL, ==, command == ESTIMATED);
    }
}

static void test_text_is_not_markup(void)
{
    g_autoptr(ClgCanvas) canvas = clg_canvas_new();
    g_assert_cmpfloat(clg_canvas_text_width(canvas, "<i>x</i>", CLG_FONT_PLAIN), >,
                      3 * clg_canvas_text_width(canvas, "x", CLG_FONT_PLAIN));
}

static void act_at_random(ClgTimeline *timeline, GRand *random)
{
    static void (*const steps[])(ClgTimeline *, int) = {
        clg_timeline_step_along_row, clg_timeline_step_across_rows, clg_timeline_step_gap,
        clg_timeline_step_instance, clg_timeline_step_loop};
    double x = g_rand_double_range(random, 0, timeline->width);
    double y = g_rand_double_range(random, 0, timeline->height);
    clg_timeline_zoom(timeline, g_rand_double_range(random, 0.01, 8), x);
    steps[g_rand_int_range(random, 0, G_N_ELEMENTS(steps))](timeline,
                                                            g_rand_boolean(random) ? 1 : -1);
    if (g_rand_int_range(random, 0, 4) == 0) {
        timeline->selection = clg_timeline_hit(timeline, x, y);
        clg_timeline_activate_selection(timeline);
        clg_timeline_measure_selection(timeline);
    }
    timeline->hover = clg_timeline_hit(timeline, x, y);
}

static void test_every_pixel_is_drawn_in_any_state(void)
{
    for (guint32 seed = 1; seed <= 12; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        bool has_fault = seed > 8;
        g_autoptr(ClgTimeline) timeline =
            scene_show(has_fault ? scene_waits_in_loop(1000) : scene_random(seed));
        g_autoptr(ClgTimeline) ranks = scene_show(scene_ranks(seed));
        ClgTrace *trace = scene_lanes(timeline)->trace;
        if (has_fault) {
            g_assert_cmpuint(trace->analysis->n_findings, >, 0);
            g_autoptr(ClgLanes) replayed = clg_lanes_new(trace, &trace->analysis->findings[0]);
            clg_timeline_set_run(timeline, CLG_RUN_WHAT_IF, replayed);
            clg_timeline_focus_finding(timeline, &trace->analysis->findings[0]);
        }
        if (seed % 3 != 0)
            clg_timeline_set_run(timeline, CLG_RUN_SECOND, scene_lanes(ranks));
        timeline->dark = seed % 2 == 0;
        for (int frame = 0; frame < 15; frame++) {
            clg_timeline_resize(timeline, g_rand_int_range(random, 3, 900),
                                g_rand_int_range(random, 1, 900));
            act_at_random(timeline, random);
            g_autoptr(cairo_surface_t) image = draw(timeline, 1);
            ClgColour all = 0xffffffff;
            for (int i = 0; i < (int)(timeline->width * timeline->height); i++)
                all &= pixel(image, i, 0);
            g_assert_cmphex(all >> 24, ==, 0xff);
        }
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/drawing/busy-share", test_a_bar_is_as_high_as_its_busy_share);
    g_test_add_func("/drawing/highlights", test_highlights_show_near_and_far);
    g_test_add_func("/drawing/estimates", test_an_estimate_is_hollow_at_any_width);
    g_test_add_func("/drawing/text-is-not-markup", test_text_is_not_markup);
    g_test_add_func("/drawing/any-state", test_every_pixel_is_drawn_in_any_state);
    return g_test_run();
}
