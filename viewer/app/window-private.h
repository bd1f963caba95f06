#pragma once

#include "viewer/app/window.h"

struct _ClgWindow {
    AdwApplicationWindow parent;
    ClgDocument *document;
    ClgTimeline *timeline;
    char **failure;
    const char *idle_page; /* shown while no trace is open or opening */
    unsigned progress_timer;
    GtkFileChooserNative *chooser;
    bool had_marks;
    char *searched; /* the text that the marks stand for, or NULL */

    AdwWindowTitle *title;
    AdwToastOverlay *toasts;
    GtkStack *pages;
    AdwStatusPage *error_page;
    GtkProgressBar *progress;
    GtkSearchEntry *search;
    GtkLabel *match_count;
    ClgTimelineView *view;
    GtkAdjustment *scrolling;
    GtkWidget *scrollbar;
    GtkWidget *sidebar;
    GtkWidget *bottom;
    GtkStack *panels;
    ClgOverview *overview;
    ClgFindingsPanel *findings;
    ClgDetailsPanel *details;
    ClgStatisticsPanel *statistics;
    ClgSqlPanel *sql;
};

void clg_window_say(ClgWindow *self, const char *message);

/* window-actions.c */
void clg_window_add_actions(ClgWindow *self);
void clg_window_update_actions(ClgWindow *self);

/* window-keys.c */
void clg_window_add_keys(ClgWindow *self);

/* window-files.c */
void clg_window_add_file_actions(ClgWindow *self);

/* window-texts.c */
void clg_window_add_texts_action(ClgWindow *self);
