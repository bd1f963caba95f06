/* The layout of a spool, which the recorder writes and ingest reads.
 *
 * The spool of FILE is the folder FILE.spool. Each process image that uses OpenCL adds PID-N.spool:
 * a header, then chunks. One thread at a time appends records to a chunk, through a shared mapping,
 * so all that it wrote survives its death. The sampler adds PID-N.samples, a bare run of records,
 * and goes on in PID-N.samples.1 and so on, each of which can be read alone. The spool's holder,
 * which is `record` or `ingest`, adds PID-N.ending in the same form. See also control.h.
 *
 * Any stretch of time can be read alone, and the chunks before it can be used again: a chunk of
 * calls repeats the DETAILs that they need, and all other definitions lie in chunks of their own.
 *
 * The recorder holds an flock on its file for as long as it can write; see job/liveness.h.
 * Times are CLOCK_MONOTONIC_RAW in nanoseconds, and 0 where unknown. */
#pragma once

#include "libtrace/model/kinds.h"

#include <stdatomic.h>
#include <stdint.h>
#include <sys/stat.h>
#include <time.h>

#define CLG_SPOOL_SUFFIX ".spool"
#define CLG_SAMPLES_SUFFIX ".samples"
#define CLG_ENDING_SUFFIX ".ending"
#define CLG_SPOOL_LOCK_NAME "lock"

#define CLG_TOO_MANY_CALLS "a trace holds at most 200 million calls"

#define CLG_SPOOL_VARIABLE "CLGANTT_SPOOL" /* set by `record`, which is then the ingest process */
#define CLG_HOST_ONLY_VARIABLE "CLGANTT_HOST_ONLY"
#define CLG_SAMPLED_VARIABLE "CLGANTT_SAMPLED"
#define CLG_NO_CONTENTS_VARIABLE "CLGANTT_NO_CONTENTS"
#define CLG_NO_HOST_SAMPLES_VARIABLE "CLGANTT_NO_HOST_SAMPLES"
#define CLG_NVTX_VARIABLE "NVTX_INJECTION64_PATH"
#define CLG_DELAY_VARIABLE "CLGANTT_DELAY"
#define CLG_DURATION_VARIABLE "CLGANTT_DURATION"
#define CLG_PAUSED_VARIABLE "CLGANTT_PAUSED"
#define CLG_LAST_VARIABLE "CLGANTT_LAST"
#define CLG_OUTPUT_VARIABLE "CLGANTT_OUTPUT"

enum {
    CLG_SPOOL_MAGIC = 0x53474c43,
    CLG_SPOOL_VERSION = 2, /* only this one is read; see clg_spool_check_version */
    CLG_CHUNK_MAGIC = 0x4b4e4843,
    CLG_SPOOL_GRANULE = 64 * 1024, /* the header's size; chunks are multiples of it */
    CLG_MAX_CHUNK_SIZE = 16 * CLG_SPOOL_GRANULE,
    CLG_INGEST_LOCK_FD = 3, /* how `clgantt ingest` inherits the lock */
    CLG_MAX_RUNTIME_THREADS = 1024,
};

static inline int64_t clg_clock_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

static inline int64_t clg_now_ns(void)
{
    return clg_clock_ns(CLOCK_MONOTONIC_RAW);
}

/* On arm64 the top bits of a return address on the stack may hold a signature. */
static inline uint64_t clg_without_signature(uint64_t address)
{
    return address & (((uint64_t)1 << 48) - 1);
}

/* Processes for which this is the same mean the same by a pid. */
static inline uint64_t clg_pid_namespace(void)
{
    struct stat status;
    return stat("/proc/self/ns/pid", &status) == 0 ? status.st_ino : 0;
}

#define CLG_NEVER INT64_MAX

/* Names a call, or a thing that records define; 0 is none. In a long run ids come round again. */
typedef uint32_t ClgSpoolId;
#define CLG_UNKNOWN_CALL UINT32_MAX

/* How far a process under a bare preload has got in leaving. */
typedef enum {
    CLG_EXIT_NONE,
    CLG_EXIT_BEGUN, /* it may make more calls */
    CLG_EXIT_FINAL,
    CLG_EXIT_FINAL_UNCHANGED, /* it made none, and does not wait */
} ClgExitStage;

/* Where the sampler finds the frames of a CPython interpreter. All zeros if there is none. Threads
 * may write it at once, with the same values. */
typedef struct {
    _Atomic uint32_t version;     /* 0x030c for 3.12 */
    _Atomic uint32_t is_readable; /* its layout is known */
    _Atomic uint32_t tid_offset;  /* in glibc's description of a thread */
    _Atomic uint64_t code_type;
    _Atomic uint64_t code_address; /* in the interpreter's module */
    _Atomic uint64_t thread_state; /* of any thread; written last */
} ClgSpoolPython;

typedef struct {
    _Atomic uint32_t magic; /* written last */
    uint32_t version;       /* these two begin the header in every release */
    int32_t pid;
    int32_t parent_pid;
    int32_t rank;        /* or -1 */
    int32_t exit_status; /* or -1 */
    int64_t begin_ns;
    int64_t end_ns;
    int64_t realtime_minus_monotonic_ns;
    _Atomic uint64_t lost_calls;
    uint32_t host_only;
    _Atomic uint32_t wanted_stage;   /* ClgExitStage for which the process waits */
    _Atomic uint32_t finished_stage; /* ClgExitStage for which ingest has written the trace */
    _Atomic uint32_t heartbeat;      /* ingest counts it up while it works */
    char host[72];
    char boot_id[40];
    char stop_reason[256];
    uint32_t command_line_size;
    char command_line[32 * 1024];      /* each word ends with a NUL */
    _Atomic int64_t recorder_ns;       /* the recorder's own time, over all threads */
    _Atomic uint64_t skipped_calls;    /* passed on unrecorded, as those of signal handlers are */
    _Atomic uint64_t skipped_commands; /* the enqueues among them */
    uint32_t notes_departures;         /* the recorder sees every way of leaving on purpose */
    _Atomic int32_t departures; /* exits and execs that are past the program's own handlers */
    uint32_t sampled;
    uint32_t wants_host_samples;
    ClgSpoolPython python;
    _Atomic uint32_t n_runtime_threads;
    _Atomic int32_t runtime_threads[CLG_MAX_RUNTIME_THREADS]; /* tids that need no host samples */
    _Atomic int64_t dropped_until_ns; /* chunks that were needed until then have been used again */
    _Atomic int64_t ranges_dropped_until_ns; /* the same for some that held only NVTX ranges */
    uint64_t pid_namespace;                  /* or 0 if it is unknown */
} ClgSpoolHeader;

typedef struct {
    uint32_t magic;
    uint32_t size; /* with this header */
} ClgChunkHeader;

typedef enum {
    CLG_RECORD_UNFINISHED, /* still being written */
    CLG_RECORD_THREAD,
    CLG_RECORD_TEXT,
    CLG_RECORD_MODULE,
    CLG_RECORD_SITE,
    CLG_RECORD_DEVICE,
    CLG_RECORD_CONTEXT,
    CLG_RECORD_QUEUE,
    CLG_RECORD_MEMORY,
    CLG_RECORD_CALL,
    CLG_RECORD_LINKS,
    CLG_RECORD_TIMES,
    CLG_RECORD_OUTCOME,
    CLG_RECORD_RUNTIME_THREAD,
    CLG_RECORD_FETCHED_FUNCTION,
    CLG_RECORD_CPU_SAMPLE,
    CLG_RECORD_LIFETIME,
    CLG_RECORD_STOP,
    CLG_RECORD_DETAIL,
    CLG_RECORD_KERNEL,
    CLG_RECORD_BUILD_LOG,
    CLG_RECORD_RELEASED,
    CLG_RECORD_TRANSFER,
    CLG_RECORD_CONTENT,
    CLG_RECORD_RANGE,
    CLG_RECORD_HOST_SAMPLE,
    CLG_RECORD_OBSTACLE,
    CLG_RECORD_STAMP,
    CLG_RECORD_LIFE,
    CLG_RECORD_OFFERED_DEVICE,
    CLG_RECORD_BUILD,
    CLG_RECORD_KERNEL_CODE,
    CLG_N_RECORD_KINDS,
} ClgRecordKind;

/* Starts every record. Records are padded with zeros to a multiple of 8 bytes. */
typedef struct {
    uint32_t size_and_kind; /* size << 8 | ClgRecordKind; 0 ends the chunk */
    ClgSpoolId id;
} ClgRecordHead;

static inline uint32_t clg_record_size(const ClgRecordHead *head)
{
    return head->size_and_kind >> 8;
}

static inline uint32_t clg_record_kind(const ClgRecordHead *head)
{
    return head->size_and_kind & 0xff;
}

/* The first record of a chunk, and of each file of samples but the first. The id of a chunk of
 * objects counts those that are alive. Later ones among the samples say until when they hold. */
typedef struct {
    ClgRecordHead head;
    int64_t begin_ns;
    int64_t needed_until_ns; /* nothing later depends on the chunk; CLG_NEVER while it may */
    int64_t offset;          /* of the chunk in its file */
} ClgStampRecord;

typedef struct {
    ClgChunkHeader header;
    ClgStampRecord stamp;
} ClgChunk;

/* When the program had the CONTEXT, QUEUE, MEMORY, KERNEL or RANGE that comes next. */
typedef struct {
    ClgRecordHead head;
    int64_t born_ns;
    int64_t died_ns; /* or CLG_NEVER */
} ClgLifeRecord;

/* THREAD: the chunk's next records are this thread's. The id is a tid, as it is in CPU_SAMPLE and
 * in RUNTIME_THREAD, which like CONTEXT is only a head. */
typedef struct {
    ClgRecordHead head;
    char name[16];
} ClgThreadRecord;

/* FETCHED_FUNCTION is only a head, with the id of a text: an extension function's name.
 * BUILD_LOG is like TEXT, with the id of a call. */
typedef struct {
    ClgRecordHead head;
    char text[];
} ClgTextRecord;

typedef struct {
    ClgRecordHead head;
    ClgSpoolId path;
    uint32_t build_id_size;
    uint8_t build_id[32];
} ClgModuleRecord;

/* Either machine code in a module, or a line of a script. */
typedef struct {
    uint64_t offset; /* the return address in the module, or the line */
    ClgSpoolId module;
    ClgSpoolId script_file;
    ClgSpoolId script_function;
    uint32_t reserved;
} ClgSpoolFrame;

typedef struct {
    ClgRecordHead head;
    ClgSpoolId function;
    uint32_t kind; /* ClgCallKind */
    uint64_t key;  /* as in ClgSite; 0 for a sampled stack */
    ClgSpoolFrame frames[];
} ClgSiteRecord;

/* DEVICE is one that has a queue, and OFFERED_DEVICE one that fits a clGetDeviceIDs. */
typedef struct {
    ClgRecordHead head;
    ClgSpoolId name;
    ClgSpoolId platform;
    ClgSpoolId driver_version;
    uint32_t type; /* ClgDeviceType */
    uint32_t compute_units;
    uint32_t timer_resolution_ns;
    uint64_t memory_bytes;
    uint32_t shares_host_memory;
    uint32_t reserved;
} ClgDeviceRecord;

/* Written again, with the same id, when the program changes the queue's properties. */
typedef struct {
    ClgRecordHead head;
    ClgSpoolId device;
    ClgSpoolId context;
    uint32_t out_of_order;
    uint32_t profiled_by_program;
} ClgQueueRecord;

typedef struct {
    ClgRecordHead head;
    ClgSpoolId context;
    ClgSpoolId parent;
    uint64_t flags;
    uint64_t size;
    uint64_t host_address;
    uint64_t origin;
    uint32_t kind; /* ClgMemoryKind */
    uint32_t reserved;
} ClgMemoryRecord;

typedef struct {
    ClgRecordHead head;
    ClgSpoolId name;
    ClgSpoolId build; /* a call */
} ClgKernelRecord;

/* Builds with the same options at one site share one. */
typedef struct {
    ClgRecordHead head;
    ClgSpoolId site;
    ClgSpoolId options;
} ClgBuildRecord;

/* What the compiler made of a kernel for one device. Sizes are as in ClgShape. */
typedef struct {
    ClgRecordHead head;
    ClgSpoolId build;
    int32_t private_bytes;
    int32_t own_local_bytes;
    int32_t spill_bytes;
} ClgKernelCodeRecord;

/* A memory object and its ClgAccess bits; or 0 and the size of a local-memory argument. */
typedef struct {
    ClgSpoolId memory;
    uint32_t value;
} ClgOperand;

/* What a command does. Its ClgOperands follow. Repeated commands share one record. */
typedef struct {
    ClgRecordHead head;
    ClgSpoolId queue;
    ClgSpoolId type;
    ClgSpoolId name;
    uint16_t kind; /* ClgCommandKind */
    uint16_t dimensions;
    int64_t bytes;
    uint64_t global[3];
    uint64_t local[3];
    uint32_t preferred_multiple;
    uint32_t largest_group;
    uint32_t reach; /* ClgReach */
    uint16_t has_required_size;
    uint16_t runs_singly;
    uint32_t program; /* a hash of the source and options of a kernel's program, or 0 */
    ClgSpoolId code;
} ClgDetailRecord;

/* The parts of ClgCallRecord.flags. */
enum {
    CLG_CALL_BLOCKS = 1,
    CLG_CALL_NOT_SAMPLED = 2, /* --sampled gave the command no event */
    /* How many objects the program got. Each last release adds a RELEASED, which is only a head
     * with this call's id. */
    CLG_CALL_GIVEN_SHIFT = 16,
};

/* Written before the call, and completed in place after it. */
typedef struct {
    ClgRecordHead head;
    int64_t begin_ns;
    int64_t end_ns;
    ClgSpoolId site;
    uint32_t object; /* as ClgCallKind says, but a detail in place of a command */
    int32_t result;
    uint32_t flags;
} ClgCallRecord;

/* In this and the next four, the id is a call's. */
typedef struct {
    ClgRecordHead head;
    ClgSpoolId sources[];
} ClgLinksRecord;

/* The host's side of a read or a write. */
typedef struct {
    ClgRecordHead head;
    uint64_t host_address;
    uint64_t host_bytes;
    int64_t offset;
    uint32_t host_memory; /* ClgHostMemory */
    uint32_t reserved;
} ClgTransferRecord;

/* Hashes of what it moved, with a salt that is stored nowhere; 0 for none. */
typedef struct {
    ClgRecordHead head;
    uint64_t glimpse;
    uint64_t content;
} ClgContentRecord;

/* The driver's readings for a finished command. */
typedef struct {
    ClgRecordHead head;
    uint64_t queued, submit, start, end;
} ClgTimesRecord;

/* A status query showed the command finished or failed. */
typedef struct {
    ClgRecordHead head;
    int64_t seen_ns;
    int32_t status;
    uint32_t reserved;
} ClgOutcomeRecord;

/* A range or a mark of NVTX, which follows its LIFE. The id is a tid. */
typedef struct {
    ClgRecordHead head;
    uint32_t depth;
    uint8_t kind;  /* ClgRangeKind */
    char texts[3]; /* the domain and then the name, each with a NUL; they run on past the struct */
} ClgRangeRecord;

/* What a thread does, until its next sample. The id is a tid. The sampler defines the SITE, and the
 * TEXTs and MODULEs of that, earlier in the same file and with ids of its own. */
typedef struct {
    ClgRecordHead head;
    int64_t at_ns;
    ClgSpoolId site;
    uint32_t waited_us : 24; /* for a core, since its last sample */
    uint32_t state : 7;      /* ClgThreadState, or CLG_N_THREAD_STATES once it is gone */
    uint32_t on_timer : 1;
} ClgHostSampleRecord;

/* OBSTACLE is only a head, with one of these as its id: why samples are missing. */
typedef enum {
    CLG_OBSTACLE_PERF_EVENTS,
    CLG_OBSTACLE_PTRACE,
    CLG_OBSTACLE_TOO_MANY_THREADS,
    CLG_OBSTACLE_FOREIGN_PID,
    CLG_OBSTACLE_SAMPLER_FAILED,
    CLG_OBSTACLE_NO_PERF_EVENTS,
    CLG_N_OBSTACLES,
} ClgObstacle;

typedef struct {
    ClgRecordHead head;
    int64_t at_ns;
    int64_t cpu_ns;
    int64_t runnable_ns; /* or -1 */
} ClgCpuSampleRecord;

/* What the sampler or the spool's holder saw of the process from outside. */
typedef struct {
    ClgRecordHead head;
    int64_t begin_ns;
    int64_t end_ns;
    int32_t exit_status;    /* or -1 */
    int32_t command_status; /* of the command that `record` ran, if the other is unknown; or 0 */
} ClgLifetimeRecord;

/* The process stood still from `first_seen_ns` to `last_seen_ns`, and at most from `ran_ns` to
 * `over_ns`. */
typedef struct {
    ClgRecordHead head;
    int64_t ran_ns;
    int64_t first_seen_ns;
    int64_t last_seen_ns;
    int64_t over_ns;
} ClgStopRecord;
