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

    ClgRecording *recording; /* the last that this window started, or NULL */
    char *baseline;          /* the trace that it is compared with, or NULL */
    bool awaits_trial;       /* `recording` was a trial, and its trace is being opened */
    char *wanted_kernel;     /* to show when that is open; or NULL */
    GtkWindow *record_dialog;
    double fitted_height; /* the timeline's natural height when the divider was last placed */

    AdwWindowTitle *title;
    AdwSplitButton *open;
    GtkBox *recent;
    ClgJobBar *job_bar;
    GtkPaned *divider;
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
    ClgVerdictPanel *verdict_panel;
    ClgComparisonPanel *comparison;
    ClgFiguresPanel *figures;
    ClgKernelPanel *kernel;
    ClgFindingsPanel *findings;
    ClgDetailsPanel *details;
    ClgStatisticsPanel *statistics;
    ClgFlamePanel *flame;
    ClgSqlPanel *sql;
};

void clg_window_say(ClgWindow *self, const char *message);
void clg_window_set_titles(ClgWindow *self, const char *name, const char *command);

/* window-actions.c */
GSimpleAction *clg_window_action(ClgWindow *self, const char *name);
void clg_window_add_action(ClgWindow *self, const char *name, GCallback run); /* given the window */
void clg_window_add_actions(ClgWindow *self);
void clg_window_update_actions(ClgWindow *self);

/* By its name in window.ui; or the statistics of "kernels", "transfers" or "calls". */
void clg_window_show_panel(ClgWindow *self, const char *name);

/* window-keys.c */
void clg_window_add_keys(ClgWindow *self);

/* window-files.c */
void clg_window_add_file_actions(ClgWindow *self);
void clg_window_list_recent_traces(ClgWindow *self);

/* window-record.c */
void clg_window_add_record_actions(ClgWindow *self);
void clg_window_update_record_actions(ClgWindow *self);
bool clg_window_is_running(ClgWindow *self);

/* Starts the recipe. `on_changed` gets the window, as the recording's signal. */
bool clg_window_launch(ClgWindow *self, const ClgRecipe *recipe, const char *baseline,
                       GCallback on_changed);

/* Gives `run` the recipe of the trace on show, with `rule`, once the user has confirmed it. */
void clg_window_run_again(ClgWindow *self, const char *rule,
                          void (*run)(ClgWindow *, const ClgRecipe *));

/* window-try.c */
void clg_window_add_try_actions(ClgWindow *self);

/* window-status.c */
char *clg_window_summarise(ClgWindow *self, const ClgItem *item);
void clg_window_add_status_actions(ClgWindow *self);
