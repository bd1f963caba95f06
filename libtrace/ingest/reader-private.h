/* What the steps of clg_spool_read share. */
#pragma once

#include "libtrace/ingest/sharing.h"
#include "libtrace/ingest/spool-scan.h"
#include "libtrace/ingest/symbols.h"
#include "libtrace/job/stretches.h"
#include "libtrace/model/covering-waits.h"
#include "libtrace/model/progress.h"

typedef struct {
    ClgIndex index; /* in the model, or in the array of the reader or source for that kind */
    uint8_t kind;   /* ClgRecordKind */
} ClgDefinition;

typedef struct {
    const char *function;
    ClgCallKind kind;
    ClgIndex stack;
    ClgIndex last_site; /* the model's site that it last became */
    uint64_t key;
} ClgSourceSite;

typedef struct {
    ClgIndex shape;
    ClgIndex use_set;
} ClgDetail;

/* For each of the model's kernels, until the calls are read. */
typedef struct {
    ClgIndex process;
    ClgSpoolId build;
    const char *name;
} ClgSourceKernel;

typedef struct {
    ClgModel *model;
    int64_t origin_ns;
    GArray *stretches; /* those that are read; a source exists only if there is one */
    ClgTime cutoff_ns; /* where they end, or CLG_MAX_TIME */
    bool is_partial;   /* some of a process's time before that is not read */
    struct {
        const ClgProgress *sink;
        double done;  /* the share of the work */
        double until; /* ... that the step in hand ends at */
        double per_byte;
        uint64_t n_bytes;
        bool is_cancelled;
    } progress;
    GPtrArray *sources;
    ClgSymbols *symbols;
    GPtrArray *texts;
    GPtrArray *modules;
    GArray *sites;             /* ClgSourceSite */
    GArray *details;           /* ClgDetail */
    GArray *kernels;           /* ClgSourceKernel */
    GArray *codes;             /* ClgKernelCodeRecord, each with the index of its build */
    GArray *timer_resolutions; /* uint32_t, for each device */
    ClgSharing *model_sites;
    ClgSharing *model_kernels;
    ClgIndex *call_of_slot; /* a slot is a source's first_slot plus the number of a call's id */
    ClgTime *covered_ns;    /* for each command: when it was known to be over, or INT64_MAX */
    bool *not_sampled;      /* for each command: --sampled gave it no event */
} ClgReader;

/* One process image. */
typedef struct {
    ClgReader *reader;
    ClgSpoolScan *scan;
    ClgIndex process;
    ClgDefinition *definitions; /* by the number of an id */
    GHashTable *implied;        /* the id of a context or a parent that had gone, to its index */
    GHashTable *threads;        /* tid to index */
    ClgIndex thread;            /* whose records are being visited */
    uint32_t first_slot;
    ClgTime seen_end_ns; /* when it was first seen to have ended, or CLG_NEVER */
} ClgSource;

/* A host time on the trace's timeline, or CLG_NO_TIME if it is unknown or cannot be. */
static inline ClgTime clg_reader_time(const ClgReader *reader, int64_t host_ns)
{
    bool credible = host_ns >= reader->origin_ns && host_ns - reader->origin_ns < CLG_MAX_TIME / 2;
    return credible ? host_ns - reader->origin_ns : CLG_NO_TIME;
}

static inline ClgIndex clg_source_find(const ClgSource *source, ClgSpoolId id, ClgRecordKind kind)
{
    ClgIndex at = clg_id_map_find(&source->scan->definitions, id);
    return at != CLG_NONE && source->definitions[at].kind == kind ? source->definitions[at].index
                                                                  : CLG_NONE;
}

static inline ClgIndex clg_source_slot(const ClgSource *source, ClgSpoolId call)
{
    ClgIndex at = clg_id_map_find(&source->scan->calls, call);
    return at != CLG_NONE ? source->first_slot + at : CLG_NONE;
}

/* For as long as the reader has `call_of_slot`. */
static inline ClgIndex clg_source_call(const ClgSource *source, ClgSpoolId id)
{
    ClgIndex slot = clg_source_slot(source, id);
    return slot != CLG_NONE ? source->reader->call_of_slot[slot] : CLG_NONE;
}

/* Says what the id of a definition stands for. */
void clg_source_define(ClgSource *source, const ClgRecordHead *record, ClgIndex index);

/* The model's copy of a text, or else of `fallback`. */
const char *clg_source_text(const ClgSource *source, ClgSpoolId id, const char *fallback);

enum { CLG_MAX_STACK_FRAMES = 96 };

/* Which stretch a time of the trace lies in, or before. */
static inline guint clg_reader_stretch(const ClgReader *reader, ClgTime at_ns)
{
    return clg_stretches_find(reader->stretches, reader->origin_ns + at_ns);
}

/* The pause before a stretch other than the first, in the time of the trace. */
static inline ClgSpan clg_reader_pause(const ClgReader *reader, guint stretch)
{
    return clg_span_shift((ClgSpan){clg_stretch_at(reader->stretches, stretch - 1).end_ns,
                                    clg_stretch_at(reader->stretches, stretch).begin_ns},
                          -reader->origin_ns);
}

/* Begins a step that reads the spool about once, and ends at this share of the work. */
void clg_reader_begin_step(ClgReader *reader, double until);

/* Notes that a call waits for something that was not read. */
void clg_reader_mark_unknown_past(ClgReader *reader, ClgIndex call);

/* The steps, in order. */
void clg_read_process(ClgSource *source);
void clg_read_definitions(ClgSource *source);
void clg_read_details(ClgSource *source);
void clg_read_calls(ClgReader *reader);
void clg_read_transfers(ClgReader *reader); /* the last part of clg_read_calls */
void clg_mark_edges(ClgReader *reader);
void clg_settle_commands(ClgReader *reader);
void clg_cut_off(ClgReader *reader);
void clg_read_stops(ClgReader *reader); /* once the processes' ends are settled */
void clg_read_ranges(ClgReader *reader);
void clg_read_host_samples(ClgReader *reader);

/* Adds a note, unless the trace has one with that text. */
void clg_source_note(const ClgSource *source, const char *topic, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* Finds or adds the thread. `name` may be NULL. */
ClgIndex clg_source_thread(ClgSource *source, uint32_t tid, const ClgThreadRecord *name);
