/* A whole trace in memory: flat arrays that refer to each other by index.
 *
 * Ingest and merge build a model, the store writes and loads it, and analysis, reports and the
 * timeline only read it. An element's id in the database is its index plus one, except that a
 * command takes the id of its enqueue call.
 *
 * Times are nanoseconds from the start of the trace. Strings are valid UTF-8 and owned by the
 * model; they come from the traced program, so they may hold control characters and markup. */
#pragma once

#include "libtrace/model/flat-arrays.h"
#include "libtrace/model/kinds.h"

typedef int64_t ClgTime;

#define CLG_NO_TIME ((ClgTime)INT64_MIN)

/* Within CLG_MAX_TIME, sums and differences of a few times cannot overflow. */
#define CLG_MAX_TIME ((ClgTime)1 << 56)
#define CLG_MAX_UPTIME ((int64_t)1 << 60) /* a reading of the monotonic clock: 36 years */

typedef struct {
    ClgTime begin_ns;
    ClgTime end_ns;
} ClgSpan;

typedef struct {
    int32_t pid;
    int32_t parent_pid;
    int32_t rank;        /* MPI or Slurm rank, or CLG_NO_VALUE */
    int32_t exit_status; /* 128 + N for signal N, or CLG_NO_VALUE */
    const char *host;
    const char *command_line;
    const char *boot_id;         /* processes with the same one share a monotonic clock */
    int64_t monotonic_origin_ns; /* that clock, and the wall clock, at time 0 of the trace */
    int64_t realtime_origin_ns;
    ClgTime begin_ns;
    ClgTime end_ns;
    bool host_only;          /* recorded with --host-only: no command has times */
    uint64_t lost_calls;     /* made after recording had stopped */
    const char *stop_reason; /* why recording stopped early, or NULL */
    ClgTime recorder_ns; /* what the recorder took inside it, over all threads; or CLG_NO_TIME */
    bool vanished;       /* it crashed or was killed, and nobody saw its exit status */
    bool sampled;        /* recorded with --sampled */
    bool ran_on; /* past the end of the trace; its open calls and commands may have ended well */
    ClgTime unrecorded_before_ns; /* how long it had run when the trace began */
    /* What the sampler missed, summed over threads; CLG_NO_TIME without host samples. */
    ClgTime unsampled_ns; /* no sample covers it */
    ClgTime stackless_ns; /* a thread was busy outside OpenCL calls, and its stack was not read */
} ClgProcess;

/* A span in which a process was stopped, as by Ctrl+Z or a debugger, or its recording was
 * paused. */
typedef struct {
    ClgIndex process;
    ClgTime begin_ns;
    ClgTime end_ns;
    bool is_pause; /* only the recording was paused, and the process ran on */
} ClgStop;

typedef struct {
    ClgIndex process;
    int32_t tid;
    const char *name;
    bool of_runtime; /* started by the OpenCL driver, so its CPU use is not the program's work */
} ClgThread;

/* Between two samples of a thread, its CPU use is taken as even. */
typedef struct {
    ClgIndex thread;
    ClgTime at_ns;
    int64_t cpu_ns;      /* used since the thread began */
    int64_t runnable_ns; /* spent waiting for a core since then, or CLG_NO_TIME */
} ClgCpuSample;

/* What a thread was seen doing from outside. The sample stands for the time from at_ns to end_ns.
 * What the thread did at a time that no sample covers is unknown. */
typedef struct {
    ClgTime at_ns;
    ClgTime end_ns;
    ClgIndex thread;
    ClgIndex stack; /* CLG_NONE where it could not be read */
    ClgThreadState state;
    bool on_timer; /* it sleeps for a set time, and for nothing else */
} ClgHostSample;

/* A stretch of time that the program named through NVTX. */
typedef struct {
    ClgTime begin_ns;
    ClgTime end_ns;  /* that of its process if it was never closed */
    ClgIndex thread; /* the one that opened it */
    uint32_t depth;  /* how many pushed ranges of the thread were open when it began */
    ClgRangeKind kind;
    const char *name;
    const char *domain; /* or NULL */
} ClgNamedRange;

typedef struct {
    ClgIndex process;
    ClgDeviceType type;
    const char *name;
    const char *platform;
    const char *driver_version;
    uint32_t compute_units;
    ClgTime clock_error_ns; /* bound on the error of its commands' times, or CLG_NO_TIME */
    uint64_t memory_bytes;  /* 0 where unknown */
    bool shares_host_memory;
} ClgDevice;

/* A device that fits what the program asked of clGetDeviceIDs, whether it then used it or not. */
typedef struct {
    ClgIndex process;
    ClgDeviceType type;
    const char *name;
    const char *platform;
    uint32_t compute_units;
} ClgOfferedDevice;

/* How the device's readings were put on the host's timeline, for its commands from first_command
 * up to the next clock of that device:
 *     time = origin_ns + (raw - origin_raw) * (1 + drift_ppb / 1e9) */
typedef struct {
    ClgIndex device;
    ClgIndex first_command;
    int64_t origin_raw;
    ClgTime origin_ns;
    int64_t drift_ppb;
    ClgTime error_ns;
} ClgClock;

/* The driver's readings for a command, kept when any of them was impossible. */
typedef struct {
    ClgIndex command;
    int64_t queued, submit, start, end;
} ClgRejectedTimes;

typedef struct {
    ClgIndex process;
} ClgContext;

typedef struct {
    ClgIndex process;
    ClgIndex device;
    ClgIndex context;
    bool out_of_order;
    bool profiled_by_program; /* the program itself asked for profiling */
} ClgQueue;

typedef struct {
    ClgIndex context;
    ClgMemoryKind kind;
    uint64_t flags; /* cl_mem_flags */
    uint64_t size;
    uint64_t host_address; /* start of its host range (USE_HOST_PTR, SVM), or 0 */
    ClgIndex parent;       /* the earlier object whose storage it shares, or CLG_NONE */
    uint64_t origin;       /* where it starts in the parent */
    /* When the program had it, for a trace that lacks the calls. Each may be CLG_NO_TIME. */
    ClgTime held_from_ns;
    ClgTime held_until_ns;
} ClgMemory;

typedef struct {
    ClgIndex memory;
    uint32_t access; /* ClgAccess bits: what the command may do to the object */
} ClgUse;

/* A run of `uses`, shared by all commands that touch the same objects in the same way. */
typedef struct {
    ClgIndex first;
    uint32_t count;
} ClgUseSet;

typedef struct {
    const char *function; /* each of these three may be NULL */
    const char *file;
    const char *module;
    uint32_t line;   /* 0 where unknown */
    uint64_t offset; /* in the module */
    /* The function with its scope, where debug information omits that; or NULL. */
    const char *full_name;
    ClgOwner owner;
} ClgFrame;

/* A run of `frames`, innermost first, inlined functions included. */
typedef struct {
    ClgIndex first;
    uint32_t count;
    ClgIndex own_frame; /* in `frames`: the one to blame (see blame.h), or CLG_NONE */
} ClgStack;

/* What many calls have in common. One line of source has a site for each thread, each way of
 * reaching it and each result. */
typedef struct {
    ClgIndex thread;
    ClgIndex stack;
    ClgCallKind kind;
    const char *function;    /* "clFinish" */
    bool blocking;           /* a wait, or an enqueue that was asked to block */
    int32_t result;          /* CLG_NO_VALUE if the call never returned */
    bool unreleased;         /* the program never released the event or other object that it got */
    bool follows_unrecorded; /* it or its command waits for something that is not in the trace */
    bool declined_event;     /* an enqueue that is known to have asked for no event */
    uint64_t key; /* of the function and the stack; the same in the next run. 0 where unknown */
} ClgSite;

/* Calls of one thread follow each other, except that a callback's calls lie inside the call that
 * ran the callback. */
typedef struct {
    ClgTime begin_ns;
    ClgTime end_ns; /* CLG_NO_TIME if it never returned */
    ClgIndex site;
    ClgIndex object; /* see ClgCallKind */
} ClgCall;

/* `call` named the event made by the earlier call `source`, an enqueue or clCreateUserEvent: in
 * its wait list, or to wait for it, poll it or set it. A span of polls may also name an event
 * that another thread made after the span began. */
typedef struct {
    ClgIndex call;
    ClgIndex source;
} ClgLink;

/* What the builds at one site with the same options have in common. */
typedef struct {
    ClgIndex process;
    ClgIndex stack;
    const char *function; /* "clBuildProgram" */
    const char *options;
} ClgBuild;

/* What many commands have in common. */
typedef struct {
    ClgIndex queue;
    ClgCommandKind kind;
    const char *type;       /* "CL_COMMAND_NDRANGE_KERNEL" */
    const char *name;       /* the kernel's, or NULL */
    int64_t bytes;          /* moved, or -1 */
    uint32_t dimensions;    /* 0 to 3 */
    uint64_t global[3];     /* 0 past `dimensions` */
    uint64_t local[3];      /* all 0 where the driver chose */
    const char *local_args; /* sizes of the local-memory arguments, "1024,256", or NULL */
    uint64_t local_bytes;   /* their sum */
    ClgReach reach;
    uint32_t preferred_multiple; /* these two are of a kernel's work-group size; 0 where unknown */
    uint32_t largest_group;
    bool has_required_size; /* the kernel's source fixes its work-group size */
    bool runs_singly;       /* a command buffer that may not be pending twice */
    uint32_t variant; /* from 1, if the process has the kernel's name in several programs; else 0 */
    ClgIndex build;   /* of a kernel's program, or CLG_NONE */
    /* What the compiler gave a kernel. Each is CLG_NO_VALUE where the driver does not tell. */
    int32_t private_bytes;   /* for each work-item, outside its registers */
    int32_t own_local_bytes; /* that it declares itself */
    int32_t spill_bytes;
} ClgShape;

typedef enum {
    CLG_STATE_COMPLETE,    /* start and end are known; queued and submit nearly always are */
    CLG_STATE_UNTIMED,     /* finished, but has no times: --host-only, or the driver gave none */
    CLG_STATE_BAD_TIMES,   /* finished, but its times were impossible; see ClgRejectedTimes */
    CLG_STATE_FAILED,      /* `error` holds its status */
    CLG_STATE_UNFINISHED,  /* nothing showed it finished before the trace ended */
    CLG_STATE_NOT_SAMPLED, /* finished, and --sampled chose not to time it */
    CLG_N_STATES,
} ClgCommandState;

/* Only a CLG_STATE_COMPLETE command has times. In a summary's model, which is never stored, a
 * CLG_STATE_NOT_SAMPLED command has estimated ones too. The times are in order, and lie between the
 * beginning of the enqueue call and the return of the covering wait. */
typedef struct {
    ClgTime queued_ns;
    ClgTime submit_ns;
    ClgTime start_ns;
    ClgTime end_ns;
    ClgIndex call;
    ClgIndex shape;
    ClgIndex use_set; /* or CLG_NONE */
    int16_t error;
    uint8_t state; /* ClgCommandState */
} ClgCommand;

/* The source and destination of a read or a write. `content` and `glimpse` are labels, counted from
 * 1, that tell whether two transfers of one process and size moved the same bytes. */
typedef struct {
    uint64_t host_address;
    uint64_t host_bytes; /* the length of the host range, with the padding of any rows */
    int64_t offset;      /* in the memory object; -1 for a rectangle or an image */
    ClgIndex command;
    uint32_t content;    /* equal exactly if all bytes are; 0 if they were not compared */
    uint32_t glimpse;    /* from a sample of the bytes, so it can only prove a difference */
    uint8_t host_memory; /* ClgHostMemory */
} ClgTransfer;

/* A kernel function of a built program. All cl_kernel objects for it share this entry. */
typedef struct {
    ClgIndex build; /* the call that built or linked the program, or CLG_NONE */
    const char *name;
} ClgKernel;

/* The start of what the compiler said of a build that failed. */
typedef struct {
    ClgIndex call;
    const char *text;
} ClgBuildLog;

typedef enum {
    CLG_TRIAL_FASTER,
    CLG_TRIAL_NO_GAIN,
    CLG_TRIAL_SLOWER,
    CLG_TRIAL_UNCLEAR, /* the budget ran out */
    CLG_TRIAL_CHANGES_RESULT,
    CLG_TRIAL_FAILED, /* the changed program crashed or hung */
    CLG_TRIAL_NOT_POSSIBLE,
} ClgTrialOutcome;

typedef enum {
    CLG_RESULTS_EQUAL,
    CLG_RESULTS_CLOSE, /* within a tolerance */
    CLG_RESULTS_DIFFERENT,
    CLG_RESULTS_UNCHECKED,
} ClgResults;

/* The names that SQL and JSON give them; each list ends with NULL. */
extern const char *const clg_outcome_names[];
extern const char *const clg_results_names[];

/* What something takes unchanged, and what a change saves of that, with its interval. A saving is
 * negative for a loss. All are CLG_NO_TIME if nothing was timed. */
typedef struct {
    ClgTime baseline_ns;
    ClgTime saving_ns;
    ClgTime low_ns;
    ClgTime high_ns;
} ClgMeasurement;

#define CLG_COMBINED_RULE "combined"
#define CLG_TRIALS_TOPIC "trials" /* of the note on what their checks cover */

/* A change that was applied to the program from outside. */
typedef struct {
    const char *rule;
    ClgIndex site;      /* that of the fault; CLG_NONE for the winners together */
    const char *change; /* the edit to make, in sentences */
    const char *remark; /* why it has this outcome or these results; or NULL */
    ClgTrialOutcome outcome;
    ClgResults results;
    uint32_t rounds;
    ClgMeasurement stretch; /* of the part of the run that the change affects */
    ClgMeasurement run;
} ClgTrial;

static inline bool clg_trial_refutes(const ClgTrial *trial)
{
    return trial->outcome == CLG_TRIAL_NO_GAIN || trial->outcome == CLG_TRIAL_SLOWER ||
           trial->outcome == CLG_TRIAL_CHANGES_RESULT;
}

/* A kernel of which one launch was captured and replayed alone. */
typedef struct {
    ClgIndex shape; /* of that launch; CLG_NONE outside a trace */
    const char *name;
    ClgTime median_ns;      /* or CLG_NO_TIME if it could not be replayed */
    const char *efficiency; /* a sentence on how near it comes to the device's peaks, or NULL */
    const char *obstacle;   /* why it has no time or no lines, as a clause; or NULL */
    uint32_t work_items;    /* those that its lines were counted on */
} ClgExamination;

/* What a kernel's line does. Memory is global unless the name says otherwise. */
typedef enum {
    CLG_COUNT_INSTRUCTIONS,
    CLG_COUNT_DOUBLES, /* operations in double precision */
    CLG_COUNT_LOADS,
    CLG_COUNT_STORES,
    CLG_COUNT_ATOMICS,
    CLG_COUNT_LOCAL_ACCESSES,
    CLG_COUNT_PRIVATE_ACCESSES, /* at an index that is known only at run time */
    CLG_COUNT_USED_BYTES,       /* that 32 neighbouring work-items ask for at once */
    CLG_COUNT_MOVED_BYTES,      /* in the sectors of 32 bytes that hold those */
    CLG_N_COUNTS,
} ClgLineCount;

/* The names that SQL and JSON give them. */
extern const char *const clg_count_names[CLG_N_COUNTS];

/* A line of an examined kernel, or one near it. The counts are sums over its work-items. */
typedef struct {
    ClgIndex examination;
    const char *file; /* NULL if the source came from none */
    uint32_t line;
    const char *text;
    uint32_t per_mille; /* its share of the kernel's work, as estimated from the counts */
    int64_t counts[CLG_N_COUNTS];
} ClgKernelLine;

/* A fault that the counts of a line show. */
typedef struct {
    const char *rule;
    ClgIndex kernel_line;
    ClgIndex stack;     /* of one frame, which is that line; CLG_NONE outside a trace */
    uint32_t per_mille; /* the fault's share of the kernel's work, likewise estimated */
    const char *message;
    const char *advice;
} ClgKernelLead;

/* How long an examined launch takes with a local size that gives the same results. */
typedef struct {
    ClgIndex examination;
    uint64_t local[3];
    ClgTime duration_ns;
} ClgSizeTiming;

/* Something the reader of the trace should know: an extension function that was not recorded, how
 * a merge aligned its inputs, that the trace was recovered. */
typedef struct {
    ClgIndex process; /* or CLG_NONE */
    const char *topic;
    const char *text;
} ClgNote;

/* Each array `x` has `n_x` elements and grows only through CLG_MODEL_APPEND. */
#define CLG_MODEL_ARRAYS(X)                                                                        \
    X(ClgProcess, processes)                                                                       \
    X(ClgStop, stops) /* by process, then time; those of a process do not overlap */               \
    X(ClgThread, threads)                                                                          \
    X(ClgCpuSample, cpu_samples)   /* by thread, then time */                                      \
    X(ClgHostSample, host_samples) /* by thread, then time; those of a thread do not overlap */    \
    X(ClgNamedRange, ranges)       /* by thread, then begin_ns, the outer first */                 \
    X(ClgDevice, devices)                                                                          \
    X(ClgOfferedDevice, offered_devices)                                                           \
    X(ClgClock, clocks)                 /* by device, then first command */                        \
    X(ClgRejectedTimes, rejected_times) /* by command */                                           \
    X(ClgContext, contexts)                                                                        \
    X(ClgQueue, queues)                                                                            \
    X(ClgMemory, memories)                                                                         \
    X(ClgUse, uses)                                                                                \
    X(ClgUseSet, use_sets)                                                                         \
    X(ClgFrame, frames)                                                                            \
    X(ClgStack, stacks)                                                                            \
    X(ClgSite, sites)                                                                              \
    X(ClgCall, calls) /* by begin_ns, over all processes */                                        \
    X(ClgLink, links) /* by call, then source; no duplicates */                                    \
    X(ClgBuild, builds)                                                                            \
    X(ClgShape, shapes)                                                                            \
    X(ClgCommand, commands)   /* by call */                                                        \
    X(ClgTransfer, transfers) /* by command; old traces have none */                               \
    X(ClgKernel, kernels)                                                                          \
    X(ClgBuildLog, build_logs)                                                                     \
    X(ClgTrial, trials) /* of the whole run, so a window has none */                               \
    X(ClgExamination, examinations)                                                                \
    X(ClgKernelLine, kernel_lines) /* by examination, then as in the source */                     \
    X(ClgKernelLead, kernel_leads)                                                                 \
    X(ClgSizeTiming, size_timings)                                                                 \
    X(ClgNote, notes)

typedef struct ClgModel {
#define CLG_DECLARE_ARRAY(Type, name)                                                              \
    Type *name; /* NOLINT(bugprone-macro-parentheses) */                                           \
    uint32_t n_##name;
    CLG_MODEL_ARRAYS(CLG_DECLARE_ARRAY)
#undef CLG_DECLARE_ARRAY
    ClgTime end_ns; /* no time in the trace is later */
    ClgSpan *cuts;  /* of a window: the spans of the whole trace that it joins; read by window.c */
    uint32_t n_cuts;
    ClgIndex *whole_calls;  /* of a window: for each call, its index in the whole trace */
    const char *written_by; /* of a loaded trace: the release that saved it */
    GStringChunk *strings;
    struct ClgModel *base; /* of a derived model: the owner of all that it shares; see derive.h */
} ClgModel;

ClgModel *clg_model_new(void);
ClgModel *clg_model_ref(const ClgModel *model);
void clg_model_unref(ClgModel *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClgModel, clg_model_unref)

/* Returns the model's copy of `text`, made valid UTF-8; NULL for NULL. Equal strings of one model
 * are the same pointer. */
const char *clg_model_intern(ClgModel *model, const char *text);

/* False if no command is of that kind, which is quicker to tell than by looking at them all. */
bool clg_model_may_have(const ClgModel *model, ClgCommandKind kind);

/* The links of one call, by binary search. */
const ClgLink *clg_call_links(const ClgModel *model, ClgIndex call, uint32_t *count);

/* By binary search; NULL if the trace has none for the command. */
const ClgTransfer *clg_command_transfer(const ClgModel *model, ClgIndex command);

/* Whether its process has a queue on no device of that name. */
bool clg_offered_device_is_unused(const ClgModel *model, const ClgOfferedDevice *offered);

static inline const ClgSite *clg_call_site(const ClgModel *model, ClgIndex call)
{
    return &model->sites[model->calls[call].site];
}

/* The command that a call enqueued, or CLG_NONE. */
static inline ClgIndex clg_call_command(const ClgModel *model, ClgIndex call)
{
    bool enqueues = clg_call_site(model, call)->kind == CLG_CALL_ENQUEUE;
    return enqueues ? model->calls[call].object : CLG_NONE;
}

/* When the call returned, or when its process ended if it never did. */
static inline ClgTime clg_call_end(const ClgModel *model, ClgIndex call)
{
    if (model->calls[call].end_ns != CLG_NO_TIME)
        return model->calls[call].end_ns;
    return model->processes[model->threads[clg_call_site(model, call)->thread].process].end_ns;
}

static inline bool clg_command_has_times(const ClgCommand *command)
{
    return command->start_ns != CLG_NO_TIME;
}

static inline const ClgShape *clg_command_shape(const ClgModel *model, ClgIndex command)
{
    return &model->shapes[model->commands[command].shape];
}

/* `frame` may be CLG_NONE. */
static inline const ClgFrame *clg_frame_at(const ClgModel *model, ClgIndex frame)
{
    return frame == CLG_NONE ? NULL : &model->frames[frame];
}

/* The frame to blame for a call made with this stack, or NULL. */
static inline const ClgFrame *clg_stack_own_frame(const ClgModel *model, ClgIndex stack)
{
    return clg_frame_at(model, model->stacks[stack].own_frame);
}

/* The frame to blame for a trial's fault, or CLG_NONE. */
static inline ClgIndex clg_trial_frame(const ClgModel *model, const ClgTrial *trial)
{
    return trial->site != CLG_NONE ? model->stacks[model->sites[trial->site].stack].own_frame
                                   : CLG_NONE;
}

/* A kernel's build options; NULL where they are unknown. */
static inline const char *clg_shape_options(const ClgModel *model, const ClgShape *shape)
{
    return shape->build != CLG_NONE ? model->builds[shape->build].options : NULL;
}

/* Whether two shapes are launches of one kernel. */
static inline bool clg_shapes_share_kernel(const ClgShape *a, const ClgShape *b)
{
    return a->name != NULL && a->name == b->name && a->variant == b->variant;
}

static inline bool clg_command_kind_is_transfer(ClgCommandKind kind)
{
    return kind >= CLG_COMMAND_READ && kind <= CLG_COMMAND_MIGRATE;
}
