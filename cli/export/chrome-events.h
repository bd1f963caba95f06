/* The syntax of the Trace Event Format. Text that many events share is escaped once, into a
 * ClgEventText, and only numbers are formatted for each event. */
#pragma once

#include "cli/output/json.h"
#include "libtrace/analysis/analysis.h"

typedef struct {
    FILE *stream;
    const ClgModel *model; /* if it is a window, events get the times of the whole trace */
    uint32_t last_tid;
    GString *pending;
    uint64_t n_events;
    uint64_t last_id; /* of flows and asynchronous slices */
} ClgEventWriter;

typedef struct {
    uint32_t pid;
    uint32_t tid;
} ClgEventTrack;

/* The name, the category and the arguments of an event, up to the last argument. */
typedef char ClgEventText;

/* Begins an event's text; add arguments to the builder, then end it. */
JsonBuilder *clg_event_text_begin(const char *name, const char *category);
ClgEventText *clg_event_text_end(JsonBuilder *json);

void clg_events_begin(ClgEventWriter *writer, FILE *stream, const ClgModel *model);
void clg_events_end(ClgEventWriter *writer);

/* A track whose tid is 0 names the process. Tracks are shown in the order of `sort_index`. */
void clg_events_name(ClgEventWriter *writer, ClgEventTrack track, const char *name,
                     uint32_t sort_index);

/* A new track of a process. */
ClgEventTrack clg_events_add_track(ClgEventWriter *writer, ClgIndex process, const char *name,
                                   uint32_t sort_index);

/* One more argument of a single event. Those whose value is CLG_NO_TIME are left out. */
typedef struct {
    const char *name; /* needs no escaping; NULL ends a list */
    int64_t value;
} ClgEventNumber;

/* The slices of one track must nest, and each come before those in it. */
void clg_events_slice(ClgEventWriter *writer, ClgEventTrack track, const ClgEventText *text,
                      ClgSpan span, const ClgEventNumber *numbers);

/* A slice that may overlap others; it gets a track for its name in the process. */
void clg_events_free_slice(ClgEventWriter *writer, ClgEventTrack track, const ClgEventText *text,
                           ClgSpan span, const ClgEventNumber *numbers);

/* `numbers` are the series. */
void clg_events_counter(ClgEventWriter *writer, ClgEventTrack track, const ClgEventText *text,
                        ClgTime at, const ClgEventNumber *numbers);

/* An arrow between the slices that enclose these two moments. `name` needs no escaping. */
void clg_events_flow(ClgEventWriter *writer, const char *name, ClgEventTrack from, ClgTime from_ns,
                     ClgEventTrack to, ClgTime to_ns);
