/* The keys. help-overlay.ui and docs/viewer.md list them. */
#include "viewer/app/window-private.h"

typedef struct {
    const char *triggers;
    const char *action;
    const char *target;
} Key;

/* These reach the window only if the widget in focus, such as a text entry, has no use for them. */
static const Key window_keys[] = {
    {"w|<Control>plus|<Control>equal|<Control>KP_Add", "win.zoom-in", NULL},
    {"s|<Control>minus|<Control>KP_Subtract", "win.zoom-out", NULL},
    {"a", "win.pan-left", NULL},
    {"d", "win.pan-right", NULL},
    {"f", "win.fit", NULL},
    {"<Control>0", "win.fit-activity", NULL},
    {"comma", "win.previous-slice", NULL},
    {"period", "win.next-slice", NULL},
    {"g", "win.next-gap", NULL},
    {"<Shift>g", "win.previous-gap", NULL},
    {"l", "win.largest-gap", NULL},
    {"bracketleft|q", "win.previous-step", NULL},
    {"bracketright|e", "win.next-step", NULL},
    {"t", "win.typical-step", NULL},
    {"x", "win.slowest-step", NULL},
    {"m", "win.measure", NULL},
    {"n|F3", "win.next", NULL},
    {"p|<Shift>F3", "win.previous", NULL},
    {"j", "win.next-finding", NULL},
    {"k", "win.previous-finding", NULL},
    {"i", "win.what-if", NULL},
    {"slash|<Control>f", "win.search", NULL},
    {"1", "win.highlight-waiting", NULL},
    {"2", "win.highlight-serialization", NULL},
    {"3", "win.highlight-other-findings", NULL},
    {"4", "win.highlight-gaps", NULL},
    {"5", "win.highlight-critical-path", NULL},
    {"6", "win.highlight-needless", NULL},
    {"Escape", "win.clear", NULL},
    {"Escape", "win.cancel", NULL},
    {"<Control>o", "win.open", NULL},
    {"<Control><Shift>o", "win.open-second", NULL},
    {"<Control>e", "win.export", NULL},
    {"<Control>l", "win.locate-source", NULL},
    {"<Control>r", "win.record", NULL},
    {"<Control><Shift>r", "win.record-again", NULL},
    {"r", "win.control", NULL},
    {"<Control>k", "win.end-program", NULL},
    {"End", "win.follow", NULL},
    {"<Alt>1", "win.show-panel", "details"},
    {"<Alt>2", "win.show-panel", "statistics"},
    {"<Alt>3", "win.show-panel", "sql"},
    {"<Alt>4", "win.show-panel", "flame"},
    {"F9", "win.sidebar", NULL},
    {"<Control>F9", "win.bottom-panel", NULL},
    {"question|F1", "win.show-help-overlay", NULL},
    {"<Control>q|<Control>w", "window.close", NULL},
};

static const Key timeline_keys[] = {
    {"Left", "win.previous-slice", NULL}, {"Right", "win.next-slice", NULL},
    {"Up", "win.previous-row", NULL},     {"Down", "win.next-row", NULL},
    {"Page_Up", "win.page-up", NULL},     {"Page_Down", "win.page-down", NULL},
    {"Home", "win.fit-activity", NULL},   {"Return|KP_Enter|space", "win.activate-selection", NULL},
};

static void add_keys(GtkWidget *widget, const Key *keys, size_t count)
{
    GtkEventController *controller = gtk_shortcut_controller_new();
    for (const Key *key = keys; key < keys + count; key++) {
        g_auto(GStrv) triggers = g_strsplit(key->triggers, "|", -1);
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

void clg_window_add_keys(ClgWindow *self)
{
    add_keys(GTK_WIDGET(self), window_keys, G_N_ELEMENTS(window_keys));
    add_keys(GTK_WIDGET(self->view), timeline_keys, G_N_ELEMENTS(timeline_keys));
}
