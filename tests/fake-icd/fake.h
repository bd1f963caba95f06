/* An OpenCL driver whose devices are simulated. tests/support/fake_icd.py describes its switches.
 *
 * There is no device thread. Once a command is submitted and all it depends on is scheduled, it
 * takes effect and gets a start and an end, which may lie in the future. Its status follows from
 * the time, and a wait sleeps until the end. So a loaded machine does not change device times. */
#pragma once

#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl_icd.h>
#include <stdbool.h>
#include <stdint.h>

enum { FAKE_MAX_ARGS = 16, FAKE_MAX_UNITS = 64, FAKE_MAX_PATTERN = 128, FAKE_MAX_NAME = 256 };

typedef struct {
    bool lazy;
    bool serialize_host_ptr;
    bool dirty_buffers;
    bool first_use_blocks;
    bool reads_block;
    bool writes_return_early;
    bool never_reorders;
    int64_t queue_depth;
    int64_t units;
    int64_t kernel_ns;
    int64_t latency_ns;
    int64_t call_ns;
    int64_t enqueue_ns;
    int64_t handoff_ns;
    int64_t wake_ns;
    int64_t event_call_ns;
    int64_t event_length_ns;
    int64_t event_handoff_ns;
    int64_t bytes_per_us;
    int64_t device_speedup;
    int64_t pinned_speedup;
    int64_t create_ns;
    int64_t build_ns;
    int64_t group_ns;
    int64_t clock_offset_ns;
    int64_t clock_drift_ppm;
    int64_t clock_step_ns;
    int64_t clock_step_at;
    const char *clock_fault;
    int64_t clock_fault_every;
    int64_t pending_end;
    const char *pending_query;
    bool failed_has_end;
    const char *platform;
    bool system_svm;
    int64_t global_variables;
} FakeSettings;

extern FakeSettings fake_settings;
extern cl_icd_dispatch fake_dispatch;

/* Every handle starts with this. */
typedef struct FakeObject {
    cl_icd_dispatch *dispatch;
    unsigned references;
    struct FakeObject *parent;     /* kept alive by this object, or NULL */
    void (*dispose)(void *object); /* or NULL */
} FakeObject;

/* The OpenCL headers choose these tags. */
struct _cl_device_id {
    FakeObject object;
    cl_device_type type;
    const char *name;
    int64_t clock_offsets; /* how many times the clock's offset applies */
    int64_t unit_free_ns[FAKE_MAX_UNITS];
    int64_t idle_ns;          /* when its last kernel ends */
    int64_t host_ptr_free_ns; /* when its last kernel on a READ_WRITE host buffer ends */
};

struct _cl_context {
    FakeObject object;
    cl_device_id devices[2];
    cl_uint n_devices;
};

struct _cl_mem {
    FakeObject object;
    cl_mem next;
    cl_context context;
    cl_mem_flags flags;
    size_t size;
    char *data;
    bool owns_data;
    bool used;
    void(CL_CALLBACK *destructor)(cl_mem memory, void *data);
    void *destructor_data;
};

typedef union {
    cl_uint u32;
    cl_ulong u64;
    cl_float f32;
    void *pointer; /* to a buffer's data */
} FakeValue;

typedef struct {
    FakeValue values[FAKE_MAX_ARGS];
    cl_mem buffers[FAKE_MAX_ARGS]; /* NULL for other arguments */
} FakeArguments;

/* A kernel that the driver knows by name, in place of a compiler. */
typedef struct {
    const char *name;
    void (*run)(const FakeValue *values, size_t items);
    int steps_argument; /* its duration in nanoseconds, or -1 for the usual one */
} FakeNativeKernel;

struct _cl_kernel {
    FakeObject object;
    char name[FAKE_MAX_NAME];
    FakeArguments arguments;
    bool is_unoptimized;
};

struct _cl_command_queue {
    FakeObject object;
    cl_command_queue next;
    unsigned id;
    cl_device_id device;
    cl_command_queue_properties properties;
    cl_queue_properties property_list[3];
    size_t property_list_size;
    cl_event oldest; /* the commands not yet seen to end, linked by `next` */
    cl_event newest;
    cl_event first_unscheduled;
    int64_t n_pending;
    uint64_t last_id;
    int64_t open_ns;         /* queue order lets no later command start before this */
    int64_t last_end_ns;     /* of all scheduled commands */
    uint64_t waited_through; /* a returned wait has covered the commands up to this id */
};

/* What a command does. */
typedef struct {
    cl_command_type type;
    bool blocking;
    FakeArguments arguments; /* transfers name their buffers here too, to keep them alive */
    const FakeNativeKernel *native;
    size_t items;
    size_t groups;
    bool is_unoptimized;
    int64_t speedup; /* of a transfer; 0 for none */
    void *to;        /* gets `bytes` from `from`, or else from `pattern` */
    const void *from;
    size_t bytes;
    char pattern[FAKE_MAX_PATTERN];
    size_t pattern_size;
} FakeWork;

/* A command, or a user event. Times are on the host's clock, and 0 until they are known. */
struct _cl_event {
    FakeObject object;
    cl_event next;
    uint64_t id;
    unsigned client_references;
    cl_command_queue queue; /* NULL for a user event */
    FakeWork work;
    cl_event *wait_list;
    cl_uint n_wait_list;
    cl_int error;
    bool waited;
    bool is_timed; /* it has the client's event, on a queue with profiling */
    int64_t queued_ns, submit_ns, start_ns, end_ns;
};

/* driver.c. An entry point begins with FAKE_ENTER, which logs the call and holds the driver's one
 * lock until it returns. */
#define FAKE_ENTER(...)                                                                            \
    __attribute__((cleanup(fake_leave), unused)) int entered = fake_enter(__VA_ARGS__)
int fake_enter(const char *format, ...) __attribute__((format(printf, 1, 2)));
void fake_leave(const int *entered);
void fake_log_awaited(cl_uint count, const cl_event *events);
void fake_lock(void);
void fake_unlock(void);
void fake_await_change(void);
void fake_announce_change(void);
void fake_driver_start(void);
void *fake_new(size_t size, void *parent, cl_int *status);
void *fake_refuse(cl_int error, cl_int *status);
cl_int fake_retain(void *object);
cl_int fake_release(void *object);

/* Defines retainName and releaseName for a type that needs nothing more. */
#define FAKE_DEFINE_COUNTING(Type, Name)                                                           \
    static cl_int retain##Name(Type object)                                                        \
    {                                                                                              \
        FAKE_ENTER("clRetain" #Name);                                                              \
        return fake_retain(object);                                                                \
    }                                                                                              \
    static cl_int release##Name(Type object)                                                       \
    {                                                                                              \
        FAKE_ENTER("clRelease" #Name);                                                             \
        return fake_release(object);                                                               \
    }

/* The last three parameters of every clGet*Info function. */
#define FAKE_INFO_PARAMETERS size_t room, void *out, size_t *size_out
#define FAKE_ANSWER(type, ...) fake_answer(&(type){__VA_ARGS__}, sizeof(type), room, out, size_out)
#define FAKE_ANSWER_TEXT(text) fake_answer(text, strlen(text) + 1, room, out, size_out)
cl_int fake_answer(const void *value, size_t size, FAKE_INFO_PARAMETERS);

/* clock.c */
void fake_clock_start(void);
int64_t fake_now(void);
void fake_sleep_until(int64_t host_ns); /* lets go of the lock meanwhile */
void fake_spend(int64_t ns);            /* likewise */
void fake_clock_note_command(cl_event command);
cl_ulong fake_timestamp(cl_event command, cl_profiling_info which);

/* schedule.c */
void fake_schedule_add_queue(cl_command_queue queue);
void fake_schedule_remove_queue(cl_command_queue queue);
void fake_schedule_append(cl_event command);
void fake_schedule_flush(cl_command_queue queue);
void fake_schedule_advance(void);
void fake_schedule_wait(cl_event event);
cl_int fake_status(cl_event event);

/* events.c */
extern unsigned fake_live_events; /* those that the client holds */
cl_event fake_event_new(void *parent, cl_command_type type, bool for_client);
void fake_event_wait(cl_event event);
void fake_run_due_callbacks(void);

/* memory.c */
cl_mem fake_find_buffer(const void *handle);
bool fake_is_pinned(const void *address);

/* usm.c */
void *fake_usm_function(const char *name);

/* kernels.c */
const FakeNativeKernel *fake_native_kernel(const char *name);

/* enqueue.c */
void *fake_extension_function(const char *name);

/* Each fills in its part of fake_dispatch. */
void fake_install_enqueues(void);
void fake_install_events(void);
void fake_install_memory(void);
void fake_install_programs(void);
void fake_install_queues(void);
