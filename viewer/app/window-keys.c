/* The keys, and the window that lists them. So does docs/viewer.md. */
#include "viewer/app/window-private.h"

enum { ROWS_OF_LIST = 18 };

/* One with no triggers is a heading in the list. */
typedef struct {
    const char *triggers;
    const char *action;
    const char *title; /* NULL leaves it out of the list */
    const char *target;
} Key;

/* These reach the window only if the widget in focus, such as a text entry, has no use for them. */
static const Key window_keys[] = {
    {.title = "Moving"},
    {"w|<Control>plus|<Control>equal|<Control>KP_Add", "win.zoom-in", .title = "Zoom in"},
    {"s|<Control>minus|<Control>KP_Subtract", "win.zoom-out", .title = "Zoom out"},
    {"a", "win.pan-left", .title = "Pan left"},
    {"d", "win.pan-right", .title = "Pan right"},
    {"f", "win.fit", .title = "Fit the selection"},
    {"<Control>0", "win.fit-activity", .title = "Show all commands"},
    {.title = "Selecting"},
    {"comma", "win.previous-slice", .title = "Previous slice"},
    {"period", "win.next-slice", .title = "Next slice"},
    {"g", "win.next-gap", .title = "Next gap"},
    {"<Shift>g", "win.previous-gap", .title = "Previous gap"},
    {"l", "win.largest-gap", .title = "Largest gap in view"},
    {"m", "win.measure", .title = "Measure, or extend the span"},
    {"Escape", "win.clear", .title = "Clear"},
    {"Escape", "win.cancel", .title = NULL},
    {.title = "Steps"},
    {"q|bracketleft", "win.previous-step", .title = "Previous step"},
    {"e|bracketright", "win.next-step", .title = "Next step"},
    {"t", "win.typical-step", .title = "A typical step"},
    {"x", "win.slowest-step", .title = "The slowest step"},
    {.title = "Findings and search"},
    {"j", "win.next-finding", .title = "Next finding"},
    {"k", "win.previous-finding", .title = "Previous finding"},
    {"n|F3", "win.next", .title = "Next instance or match"},
    {"p|<Shift>F3", "win.previous", .title = "Previous instance or match"},
    {"i", "win.what-if", .title = "What if it were fixed"},
    {"slash|<Control>f", "win.search", .title = "Search"},
    {.title = "Highlights"},
    {"1", "win.highlight-waiting", .title = "Waits"},
    {"2", "win.highlight-serialization", .title = "Serialization"},
    {"3", "win.highlight-needless", .title = "Needless transfers"},
    {"4", "win.highlight-other-findings", .title = "Other findings"},
    {"5", "win.highlight-gaps", .title = "Gaps"},
    {"6", "win.highlight-critical-path", .title = "Critical path"},
    {.title = "The selected lane"},
    {"b", "win.pin-lane", .title = "Pin or unpin"},
    {"h", "win.hide-lane", .title = "Hide"},
    {"<Shift>h", "win.show-hidden", .title = "Show hidden lanes"},
    {"<Alt>Up", "win.shrink-lane", .title = "Lower"},
    {"<Alt>Down", "win.grow-lane", .title = "Higher"},
    {.title = "Recording"},
    {"<Control>r", "win.record", .title = "Record a program"},
    {"<Control><Shift>r", "win.record-again", .title = "Record again and compare"},
    {"r", "win.control", .title = "Start or stop recording"},
    {"End", "win.follow", .title = "Follow the job"},
    {"<Control>k", "win.end-program", .title = "End the program"},
    {.title = "Panels"},
    {"<Alt>1", "win.show-panel", .title = "Details", .target = "details"},
    {"<Alt>2", "win.show-panel", .title = "Statistics", .target = "statistics"},
    {"<Alt>3", "win.show-panel", .title = "SQL", .target = "sql"},
    {"<Alt>4", "win.show-panel", .title = "Flame graph", .target = "flame"},
    {"<Alt>5", "win.show-panel", .title = "Kernel", .target = "kernel"},
    {"F9", "win.sidebar", .title = "Sidebar"},
    {"<Control>F9", "win.bottom-panel", .title = "Bottom panel"},
    {.title = "Files"},
    {"<Control>o", "win.open", .title = "Open"},
    {"<Control><Shift>o", "win.open-second", .title = "Compare with"},
    {"<Control>e", "win.export", .title = "Export the view"},
    {"<Control>l", "win.locate-source", .title = "Locate the source"},
    {"question|F1", "win.show-keys", .title = NULL},
    {"<Control>q|<Control>w", "window.close", .title = "Close"},
};

static const Key timeline_keys[] = {
    {"Left", .action = "win.previous-slice"},
    {"Right", .action = "win.next-slice"},
    {"Up", .action = "win.previous-row"},
    {"Down", .action = "win.next-row"},
    {"Page_Up", .action = "win.page-up"},
    {"Page_Down", .action = "win.page-down"},
    {"Home", .action = "win.fit-activity"},
    {"Return|KP_Enter|space", .action = "win.activate-selection"},
};

static void add_keys(GtkWidget *widget, const Key *keys, size_t count)
{
    GtkEventController *controller = gtk_shortcut_controller_new();
    for (const Key *key = keys; key < keys + count; key++) {
        g_auto(GStrv) triggers = g_strsplit(key->triggers != NULL ? key->triggers : "", "|", -1);
        for (char **trigger = triggers; *trigger != NULL; trigger++) {
            GtkShortcut *shortcut = gtk_shortcut_new(gtk_shortcut_trigger_parse_string(*trigger),
                                                     gtk_named_action_new(key->action));
            if (key->target != NULL)
                gtk_shortcut_set_arguments(shortcut, g_variant_new_string(key->target));
            gtk_shortcut_controller_add_shortcut(GTK_SHORTCUT_CONTROLLER(controller), shortcut);
        }
    }
    gtk_widget_add_controller(widget, controller);
}

static GtkWidget *new_list(void)
{
    GtkGrid *grid =
        g_object_new(GTK_TYPE_GRID, "row-homogeneous", TRUE, "column-spacing", 12, NULL);
    gtk_widget_add_css_class(GTK_WIDGET(grid), "sidebar-content");
    int row = 0;
    int column = 0;
    for (const Key *key = window_keys; key < window_keys + G_N_ELEMENTS(window_keys); key++) {
        if (key->triggers == NULL) {
            column += row >= ROWS_OF_LIST ? 2 : 0;
            row = row >= ROWS_OF_LIST ? 0 : row + (row > 0);
            GtkWidget *heading = clg_cell_new(key->title, 0, "heading");
            gtk_grid_attach(grid, heading, column + 1, row++, 1, 1);
        } else if (key->title != NULL) {
            g_autofree char *first = g_strndup(key->triggers, strcspn(key->triggers, "|"));
            g_autoptr(GtkShortcutTrigger) trigger = gtk_shortcut_trigger_parse_string(first);
            g_autofree char *label =
                gtk_shortcut_trigger_to_label(trigger, gdk_display_get_default());
            gtk_grid_attach(grid, clg_cell_new(label, 1, "accent"), column, row, 1, 1);
            gtk_grid_attach(grid, clg_cell_new(key->title, 0, NULL), column + 1, row++, 1, 1);
        }
    }
    return GTK_WIDGET(grid);
}

static void show_keys(ClgWindow *self)
{
    static const Key closing[] = {{"Escape", .action = "window.close"}};
    GtkWidget *window =
        g_object_new(GTK_TYPE_WINDOW, "title", "Keyboard Shortcuts", "modal", TRUE, "transient-for",
                     self, "destroy-with-parent", TRUE, "resizable", FALSE, "titlebar",
                     gtk_header_bar_new(), "child", new_list(), NULL);
    add_keys(window, closing, G_N_ELEMENTS(closing));
    gtk_window_present(GTK_WINDOW(window));
}

void clg_window_add_keys(ClgWindow *self)
{
    clg_window_add_action(self, "show-keys", G_CALLBACK(show_keys));
    add_keys(GTK_WIDGET(self), window_keys, G_N_ELEMENTS(window_keys));
    add_keys(GTK_WIDGET(self->view), timeline_keys, G_N_ELEMENTS(timeline_keys));
}
