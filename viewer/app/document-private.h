#pragma once

#include "viewer/app/document.h"
#include "viewer/app/job.h"

typedef struct Opening Opening;

struct _ClgDocument {
    GObject parent;
    ClgTimeline *timeline;
    GCancellable *open_job;
    Opening *opening; /* valid while open_job is set */
    GCancellable *replay_job;
    const ClgFinding *what_if;
    GCancellable *mark_job;
    int step_when_marked;
    ClgIndex selected_memory;

    struct {
        ClgItem wanted; /* a step, a range, or just a span */
        char *name;     /* of the one on show */
        unsigned timer;
        GCancellable *job;
    } part;

    struct {
        char *path; /* NULL if no job is watched */
        char *earlier_path;
        bool has_begun; /* its file was seen */
        bool has_ended;
        bool is_followed;
        ClgSpan view; /* as following left it */
        ClgTime last_ns;
        unsigned timer;
        GCancellable *reading;
    } job;
};

/* Replaces the first run, and all that rests on it. */
void clg_document_show(ClgDocument *self, ClgLanes *lanes);

/* document-open.c: reads all that there is, of a running job too. */
void clg_document_load(ClgDocument *self, const char *first_path, const char *second_path);

/* document-part.c */
void clg_document_narrow_to_selection(ClgDocument *self);
void clg_document_forget_part(ClgDocument *self);

/* document-live.c */
void clg_document_watch_job(ClgDocument *self, const char *path);
void clg_document_hold_if_in_use(ClgDocument *self);
