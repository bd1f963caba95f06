/* The actions on the timeline. */
#include "viewer/app/window-private.h"

#include "libtrace/summary/claim.h"

#define KEY_ZOOM 1.5
#define KEY_HEIGHT 18
#define KEY_PAN 0.15 /* of the view */

static const char *const highlight_actions[CLG_N_HIGHLIGHTS] = {
    [CLG_HIGHLIGHT_WAITING] = "highlight-waiting",
    [CLG_HIGHLIGHT_SERIALIZATION] = "highlight-serialization",
    [CLG_HIGHLIGHT_NEEDLESS] = "highlight-needless",
    [CLG_HIGHLIGHT_OTHER_FINDINGS] = "highlight-other-findings",
    [CLG_HIGHLIGHT_GAPS] = "highlight-gaps",
    [CLG_HIGHLIGHT_CRITICAL_PATH] = "highlight-critical-path",
};

static void zoom(ClgWindow *self, int direction)
{
    clg_timeline_zoom(self->timeline, direction > 0 ? KEY_ZOOM : 1 / KEY_ZOOM,
                      clg_timeline_view_zoom_centre(self->view));
}

static void pan(ClgWindow *self, int direction)
{
    ClgRect rows = self->timeline->rows;
    clg_timeline_pan(self->timeline, direction * KEY_PAN * (rows.right - rows.left));
}

static void scroll_page(ClgWindow *self, int direction)
{
    ClgTimeline *timeline = self->timeline;
    clg_timeline_scroll_to(timeline, timeline->scroll +
                                         direction * (timeline->rows.bottom - timeline->rows.top));
}

static void fit(ClgWindow *self, G_GNUC_UNUSED int direction)
{
    clg_timeline_fit_selection(self->timeline);
}

static void fit_activity(ClgWindow *self, G_GNUC_UNUSED int direction)
{
    clg_timeline_fit_activity(self->timeline);
}

static void step_along(ClgWindow *self, int direction)
{
    clg_timeline_step_along_row(self->timeline, direction);
}

static void step_across(ClgWindow *self, int direction)
{
    clg_timeline_step_across_rows(self->timeline, direction);
}

static void step_gap(ClgWindow *self, int direction)
{
    clg_timeline_step_gap(self->timeline, direction);
}

static void largest_gap(ClgWindow *self, int of_part)
{
    ClgTimeline *timeline = self->timeline;
    clg_timeline_go_to_gap(timeline, of_part ? clg_trace_part_span(clg_timeline_part(timeline))
                                             : timeline->view);
    if (of_part)
        clg_timeline_fit_selection(timeline);
}

static void change_lane(ClgWindow *self, int change)
{
    ClgItem item = self->timeline->selection;
    if (item.kind == CLG_ITEM_NONE)
        return;
    if (change == CLG_LANE_HIDE)
        self->timeline->selection = (ClgItem){0};
    clg_timeline_change_lane(self->timeline, item.run, item.row, (ClgLaneChange)change);
}

static void resize_lane(ClgWindow *self, int direction)
{
    ClgTimeline *timeline = self->timeline;
    ClgItem item = timeline->selection;
    if (item.kind == CLG_ITEM_NONE)
        return;
    const ClgRowPlace *place =
        clg_timeline_place(timeline, timeline->runs[item.run].place_of_row[item.row]);
    clg_timeline_set_row_height(timeline, item.run, item.row,
                                place->height + direction * KEY_HEIGHT);
}

static void show_hidden(ClgWindow *self, G_GNUC_UNUSED int direction)
{
    clg_timeline_show_hidden(self->timeline);
}

static void step_loop(ClgWindow *self, int direction)
{
    clg_timeline_step_loop(self->timeline, direction);
}

static void go_to_step(ClgWindow *self, int slowest)
{
    const ClgLoop *loop = clg_document_lanes(self->document)->loop;
    if (loop != NULL)
        clg_timeline_go_to_step(self->timeline, slowest ? loop->slowest : loop->typical);
    else
        clg_window_say(self, "No loop was found in this trace");
}

static void widen(ClgWindow *self, G_GNUC_UNUSED int direction)
{
    clg_document_widen(self->document);
}

static void step(ClgWindow *self, int direction)
{
    clg_document_step(self->document, direction);
}

static void step_instance(ClgWindow *self, int direction)
{
    clg_timeline_step_instance(self->timeline, direction);
}

static void step_finding(ClgWindow *self, int direction)
{
    const ClgAnalysis *analysis = clg_timeline_part(self->timeline)->part->analysis;
    const ClgFinding *finding = self->timeline->finding;
    uint32_t count = clg_analysis_count_ranked(analysis);
    if (count == 0)
        return;
    if (clg_timeline_trace_of(self->timeline, finding) != clg_timeline_part(self->timeline))
        finding = NULL;
    uint32_t next = finding != NULL
                        ? clg_finding_number(analysis, finding) - 1 + count + (uint32_t)direction
                        : 0;
    clg_timeline_focus_finding(self->timeline, analysis->ranking[next % count]);
}

static void activate_selection(ClgWindow *self, G_GNUC_UNUSED int direction)
{
    clg_timeline_activate_selection(self->timeline);
}

static void measure(ClgWindow *self, G_GNUC_UNUSED int direction)
{
    clg_timeline_measure_selection(self->timeline);
}

static void expand_all(ClgWindow *self, int direction)
{
    clg_timeline_set_all_collapsed(self->timeline, direction < 0);
}

static void clear(ClgWindow *self, G_GNUC_UNUSED int direction)
{
    clg_document_clear(self->document);
    gtk_widget_grab_focus(GTK_WIDGET(self->view));
}

static void search(ClgWindow *self, G_GNUC_UNUSED int direction)
{
    gtk_widget_grab_focus(GTK_WIDGET(self->search));
}

static void toggle_what_if(ClgWindow *self, G_GNUC_UNUSED int direction)
{
    const ClgAnalysis *analysis = clg_timeline_part(self->timeline)->part->analysis;
    const ClgFinding *finding = self->timeline->finding;
    if (finding == NULL && analysis->n_findings > 0)
        finding = &analysis->findings[0];
    if (finding != NULL && finding->is_lead)
        finding = NULL;
    bool shown = clg_document_get_what_if(self->document) == finding;
    clg_document_set_what_if(self->document, shown ? NULL : finding);
}

static void close_second(ClgWindow *self, G_GNUC_UNUSED int direction)
{
    clg_timeline_set_run(self->timeline, CLG_RUN_SECOND, NULL);
}

/* All of them need an open trace. Keys are bound in window-keys.c. */
static const struct {
    const char *name;
    void (*run)(ClgWindow *self, int direction);
    int direction;
} commands[] = {
    {"zoom-in", zoom, 1},
    {"zoom-out", zoom, -1},
    {"pan-left", pan, -1},
    {"pan-right", pan, 1},
    {"page-up", scroll_page, -1},
    {"page-down", scroll_page, 1},
    {"fit", fit, 0},
    {"fit-activity", fit_activity, 0},
    {"previous-slice", step_along, -1},
    {"next-slice", step_along, 1},
    {"previous-row", step_across, -1},
    {"next-row", step_across, 1},
    {"previous-gap", step_gap, -1},
    {"next-gap", step_gap, 1},
    {"largest-gap", largest_gap, 0},
    {"largest-gap-of-part", largest_gap, 1},
    {"pin-lane", change_lane, CLG_LANE_PIN},
    {"hide-lane", change_lane, CLG_LANE_HIDE},
    {"reset-lane", change_lane, CLG_LANE_RESET_HEIGHT},
    {"shrink-lane", resize_lane, -1},
    {"grow-lane", resize_lane, 1},
    {"show-hidden", show_hidden, 0},
    {"previous-step", step_loop, -1},
    {"next-step", step_loop, 1},
    {"typical-step", go_to_step, 0},
    {"slowest-step", go_to_step, 1},
    {"whole-run", widen, 0},
    {"previous", step, -1},
    {"next", step, 1},
    {"previous-instance", step_instance, -1},
    {"next-instance", step_instance, 1},
    {"previous-finding", step_finding, -1},
    {"next-finding", step_finding, 1},
    {"activate-selection", activate_selection, 0},
    {"measure", measure, 0},
    {"collapse-all", expand_all, -1},
    {"expand-all", expand_all, 1},
    {"clear", clear, 0},
    {"search", search, 0},
    {"what-if", toggle_what_if, 0},
    {"close-second", close_second, 0},
};

static void run_command(GAction *action, G_GNUC_UNUSED GVariant *parameter, ClgWindow *self)
{
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        if (strcmp(commands[i].name, g_action_get_name(action)) == 0)
            commands[i].run(self, commands[i].direction);
    }
    self->timeline->hover = (ClgItem){0};
    clg_document_changed(self->document);
}

static void set_highlight(GSimpleAction *action, GVariant *state, ClgWindow *self)
{
    for (ClgHighlight i = 0; i < CLG_N_HIGHLIGHTS; i++) {
        if (strcmp(highlight_actions[i], g_action_get_name(G_ACTION(action))) == 0)
            self->timeline->highlights[i] = g_variant_get_boolean(state);
    }
    g_simple_action_set_state(action, state);
    clg_document_changed(self->document);
}

void clg_window_show_panel(ClgWindow *self, const char *name)
{
    static const char *const groupings[] = {[CLG_GROUP_KERNELS] = "kernels",
                                            [CLG_GROUP_TRANSFERS] = "transfers",
                                            [CLG_GROUP_CALL_SITES] = "calls"};
    for (ClgGrouping grouping = 0; grouping < G_N_ELEMENTS(groupings); grouping++) {
        if (strcmp(name, groupings[grouping]) == 0) {
            clg_statistics_panel_choose(self->statistics, grouping);
            name = "statistics";
        }
    }
    GtkWidget *panel = gtk_stack_get_child_by_name(self->panels, name);
    if (panel == NULL)
        return;
    gtk_widget_set_visible(self->bottom, TRUE);
    gtk_stack_set_visible_child(self->panels, panel);
    gtk_widget_grab_focus(panel);
}

static void show_panel(G_GNUC_UNUSED GSimpleAction *action, GVariant *name, void *self)
{
    clg_window_show_panel(self, g_variant_get_string(name, NULL));
}

static void find(G_GNUC_UNUSED GSimpleAction *action, GVariant *text, void *self)
{
    gtk_editable_set_text(GTK_EDITABLE(CLG_WINDOW(self)->search), g_variant_get_string(text, NULL));
}

GSimpleAction *clg_window_action(ClgWindow *self, const char *name)
{
    return G_SIMPLE_ACTION(g_action_map_lookup_action(G_ACTION_MAP(self), name));
}

void clg_window_add_action(ClgWindow *self, const char *name, GCallback run)
{
    g_autoptr(GSimpleAction) action = g_simple_action_new(name, NULL);
    g_signal_connect_swapped(action, "activate", run, self);
    g_action_map_add_action(G_ACTION_MAP(self), G_ACTION(action));
}

static void add_property_action(ClgWindow *self, const char *name, GtkWidget *widget)
{
    g_autoptr(GPropertyAction) action = g_property_action_new(name, widget, "visible");
    g_action_map_add_action(G_ACTION_MAP(self), G_ACTION(action));
}

void clg_window_add_actions(ClgWindow *self)
{
    static const GActionEntry entries[] = {
        {.name = "show-panel", .activate = show_panel, .parameter_type = "s"},
        {.name = "find", .activate = find, .parameter_type = "s"},
    };
    GActionMap *map = G_ACTION_MAP(self);
    g_action_map_add_action_entries(map, entries, G_N_ELEMENTS(entries), self);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        g_autoptr(GSimpleAction) action = g_simple_action_new(commands[i].name, NULL);
        g_signal_connect(action, "activate", G_CALLBACK(run_command), self);
        g_action_map_add_action(map, G_ACTION(action));
    }
    for (ClgHighlight i = 0; i < CLG_N_HIGHLIGHTS; i++) {
        g_autoptr(GSimpleAction) action = g_simple_action_new_stateful(
            highlight_actions[i], NULL, g_variant_new_boolean(self->timeline->highlights[i]));
        g_signal_connect(action, "change-state", G_CALLBACK(set_highlight), self);
        g_action_map_add_action(map, G_ACTION(action));
    }
    clg_window_add_status_actions(self);
    add_property_action(self, "sidebar", self->sidebar);
    add_property_action(self, "bottom-panel", self->bottom);
}

void clg_window_update_actions(ClgWindow *self)
{
    const char *page = gtk_stack_get_visible_child_name(self->pages);
    bool showing = strcmp(page, "trace") == 0;
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        bool possible =
            commands[i].run != close_second || self->timeline->runs[CLG_RUN_SECOND].lanes != NULL;
        g_simple_action_set_enabled(clg_window_action(self, commands[i].name), showing && possible);
    }
    g_simple_action_set_enabled(clg_window_action(self, "open-second"), showing);
    g_simple_action_set_enabled(clg_window_action(self, "export"), showing);
    g_simple_action_set_enabled(clg_window_action(self, "show-panel"), showing);
    g_simple_action_set_enabled(clg_window_action(self, "locate-source"), showing);
    g_simple_action_set_enabled(clg_window_action(self, "cancel"), strcmp(page, "loading") == 0);
    g_autofree char *selection = clg_window_summarise(self, &self->timeline->selection);
    gtk_accessible_update_property(GTK_ACCESSIBLE(self->view), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                   selection, -1);
}
