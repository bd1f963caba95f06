#include "libtrace/record/recording/nvtx.h"

#include "libtrace/record/base/table.h"
#include "libtrace/record/recording/pause.h"
#include "libtrace/record/recording/writer.h"
#include "libtrace/record/routes/invocation.h"
#include "libtrace/spool/utf8.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <wchar.h>

enum { LONGEST_NAME = 256, EARLY_SIZE = 64 * 1024 };

/* What follows is NVTX's binary interface. Its handles are pointers to our copies of the text. */
enum { CALLBACKS_TABLE = 1, CORE_MODULE = 1, DOMAIN_MODULE = 5 };
enum { NO_MESSAGE, ASCII_MESSAGE, WIDE_MESSAGE, REGISTERED_MESSAGE };
enum { DEPTH_IS_NOT_TRACKED = -2 }; /* also what the program gets untraced */

typedef struct {
    int32_t type;
    const void *text;
} Message;

typedef struct {
    uint16_t version;
    uint16_t size;
    uint32_t looks[7];
    Message message;
} Attributes;

typedef struct {
    size_t size;
    int (*get_module)(int module, void ****slots, unsigned *count);
} Callbacks;

typedef union {
    ClgRangeRecord record;
    char bytes[sizeof(ClgRangeRecord) + (size_t)2 * LONGEST_NAME];
} Draft;

typedef struct Registered {
    struct Registered *next;
    char text[];
} Registered;

CLG_PER_PROCESS static pthread_mutex_t early_lock;
CLG_PER_PROCESS static char *early_records;
CLG_PER_PROCESS static size_t early_size;
static _Atomic uint64_t last_key;

/* Returns the end of the text, which has at most LONGEST_NAME bytes with its NUL. */
static char *copy_text(char *text, Message message)
{
    if (message.text != NULL && message.type == WIDE_MESSAGE)
        clg_utf8_encode(text, LONGEST_NAME, message.text, wcsnlen(message.text, LONGEST_NAME),
                        sizeof(wchar_t));
    else if (message.text != NULL && message.type > NO_MESSAGE &&
             message.type <= REGISTERED_MESSAGE)
        *(char *)mempcpy(text, message.text, strnlen(message.text, LONGEST_NAME - 1)) = '\0';
    else
        *text = '\0';
    return text + strlen(text) + 1;
}

/* If they do not fit, all are dropped: a missing push would have its pop close another range. */
static void hold(const Draft *draft, size_t size)
{
    size = (size + 7) & ~(size_t)7;
    pthread_mutex_lock(&early_lock);
    if (early_records == NULL)
        early_records = malloc(EARLY_SIZE);
    if (early_size + size > EARLY_SIZE)
        early_size = 0;
    if (early_records != NULL) {
        ClgRecordHead *head = memcpy(early_records + early_size, draft, size);
        *head = (ClgRecordHead){(uint32_t)size << 8, (ClgSpoolId)gettid()};
        early_size += size;
    }
    pthread_mutex_unlock(&early_lock);
}

void clg_nvtx_write_early_ranges(void)
{
    pthread_mutex_lock(&early_lock);
    for (size_t at = 0; at < early_size;) {
        const ClgRecordHead *head = (const ClgRecordHead *)(early_records + at);
        clg_write_record(CLG_RECORD_RANGE, head->id, head, clg_record_size(head));
        at += clg_record_size(head);
    }
    early_size = 0;
    pthread_mutex_unlock(&early_lock);
}

typedef struct {
    ClgNvtxAction action;
    const char *domain;
    Message message;
    uint64_t key;
} Event;

static void write_event(ClgInvocation *call, const Event *event)
{
    (void)call;
    Draft draft;
    draft.record =
        (ClgRangeRecord){{0}, clg_now_ns(), event->key, .action = (uint8_t)event->action};
    char *end = copy_text(draft.bytes + offsetof(ClgRangeRecord, texts),
                          (Message){ASCII_MESSAGE, event->domain});
    size_t size = (size_t)(copy_text(end, event->message) - draft.bytes);
    if (clg_state == CLG_UNSTARTED) {
        hold(&draft, size);
        if (clg_state != CLG_UNSTARTED)
            clg_nvtx_write_early_ranges();
        return;
    }
    const ClgWriter *writer = clg_writer_get();
    if (writer != NULL)
        clg_write_record(CLG_RECORD_RANGE, (ClgSpoolId)writer->tid, &draft, size);
}

/* It enters the recorder as an OpenCL call does, with the same care for stacks and signals. */
static uint64_t record(ClgNvtxAction action, const char *domain, Message message, uint64_t key)
{
    if (clg_handling != NULL || clg_state == CLG_STOPPED || clg_is_paused())
        return key;
    ClgInvocation call;
    clg_call_init(&call, CLG_ROUTE_EXPORT, CLG_N_FUNCTIONS, __builtin_dwarf_cfa());
    clg_stopwatch_start(&call.own_time);
    __typeof__(write_event) *handler = clg_call_enter(&call, (void *)write_event);
    if (handler == NULL)
        return key;
    __attribute__((cleanup(clg_call_leave))) ClgInvocation *entered = &call;
    handler(entered, &(Event){action, domain, message, key});
    return key;
}

static Message message_of(const Attributes *attributes)
{
    return attributes != NULL && attributes->size >= sizeof *attributes ? attributes->message
                                                                        : (Message){0};
}

/* Handles last as long as the process, so equal texts share one. */
static const char *register_text(Message message)
{
    static Registered *_Atomic buckets[1024];
    char text[LONGEST_NAME];
    size_t size = (size_t)(copy_text(text, message) - text);
    Registered *_Atomic *bucket =
        &buckets[clg_hash_bytes(0, text, size) % (sizeof buckets / sizeof *buckets)];
    for (const Registered *known = *bucket; known != NULL; known = known->next) {
        if (strcmp(known->text, text) == 0)
            return known->text;
    }
    Registered *added = malloc(sizeof *added + size);
    if (added == NULL)
        return NULL;
    memcpy(added->text, text, size);
    added->next = *bucket;
    while (!atomic_compare_exchange_weak(bucket, &added->next, added)) {
    }
    return added->text;
}

static void mark_in(const char *domain, const Attributes *attributes)
{
    record(CLG_NVTX_MARK, domain, message_of(attributes), 0);
}

static uint64_t start_in(const char *domain, const Attributes *attributes)
{
    return record(CLG_NVTX_START, domain, message_of(attributes), ++last_key);
}

static void end_in(const char *domain, uint64_t key)
{
    record(CLG_NVTX_END, domain, (Message){0}, key);
}

static int push_in(const char *domain, const Attributes *attributes)
{
    record(CLG_NVTX_PUSH, domain, message_of(attributes), 0);
    return DEPTH_IS_NOT_TRACKED;
}

static int pop_in(const char *domain)
{
    record(CLG_NVTX_POP, domain, (Message){0}, 0);
    return DEPTH_IS_NOT_TRACKED;
}

static void end(uint64_t key)
{
    end_in(NULL, key);
}

static int pop(void)
{
    return pop_in(NULL);
}

/* Each of these comes with attributes, with a plain string and with a wide one. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define WITH_TEXT(type, text) (&(Attributes){.size = sizeof(Attributes), .message = {type, text}})
#define DEFINE_FORMS(Result, give, name)                                                           \
    static Result name(const Attributes *attributes)                                               \
    {                                                                                              \
        give name##_in(NULL, attributes);                                                          \
    }                                                                                              \
    static Result name##_ascii(const char *text)                                                   \
    {                                                                                              \
        give name(WITH_TEXT(ASCII_MESSAGE, text));                                                 \
    }                                                                                              \
    static Result name##_wide(const wchar_t *text)                                                 \
    {                                                                                              \
        give name(WITH_TEXT(WIDE_MESSAGE, text));                                                  \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

DEFINE_FORMS(void, , mark)
DEFINE_FORMS(uint64_t, return, start)
DEFINE_FORMS(int, return, push)

static const char *create_ascii(const char *text)
{
    return register_text((Message){ASCII_MESSAGE, text});
}

static const char *create_wide(const wchar_t *text)
{
    return register_text((Message){WIDE_MESSAGE, text});
}

static const char *register_ascii(const char *domain, const char *text)
{
    (void)domain;
    return create_ascii(text);
}

static const char *register_wide(const char *domain, const wchar_t *text)
{
    (void)domain;
    return create_wide(text);
}

/* NVTX makes the functions that are left out do nothing. */
static bool fill_module(const Callbacks *callbacks, int module, void *const *functions,
                        size_t count)
{
    void ***slots = NULL;
    unsigned n_slots = 0;
    if (!callbacks->get_module(module, &slots, &n_slots))
        return false;
    for (size_t i = 0; i < count && i < n_slots; i++) {
        if (slots[i] != NULL && functions[i] != NULL)
            *slots[i] = functions[i];
    }
    return true;
}

CLG_EXPORT int InitializeInjectionNvtx2(const void *(*get_table)(uint32_t id));

int InitializeInjectionNvtx2(const void *(*get_table)(uint32_t id))
{
    static void *const core[] = {NULL,       mark, mark_ascii, mark_wide,  start,     start_ascii,
                                 start_wide, end,  push,       push_ascii, push_wide, pop};
    static void *const domains[] = {
        NULL,          mark_in,      start_in,   end_in, push_in, pop_in, [10] = register_ascii,
        register_wide, create_ascii, create_wide};
    const Callbacks *callbacks = get_table(CALLBACKS_TABLE);
    if (callbacks == NULL || !fill_module(callbacks, CORE_MODULE, core, sizeof core / sizeof *core))
        return 0;
    fill_module(callbacks, DOMAIN_MODULE, domains, sizeof domains / sizeof *domains);
    return 1;
}
