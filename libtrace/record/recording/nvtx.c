#include "libtrace/record/recording/nvtx.h"

#include "libtrace/record/base/per-thread.h"
#include "libtrace/record/base/table.h"
#include "libtrace/record/recording/lives.h"
#include "libtrace/record/recording/pause.h"
#include "libtrace/record/routes/invocation.h"
#include "libtrace/spool/utf8.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <wchar.h>

enum {
    LONGEST_NAME = 256,
    /* A program that pushes and never pops would make each pop a long search. */
    DEEPEST_SEARCH = 256,
};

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

typedef struct {
    const char *domain;
    ClgLife life;
} Pushed;

/* One thread's open ranges, innermost last. */
typedef struct {
    pid_t tid;
    uint32_t count;
    uint32_t capacity;
    uint32_t n_unlisted; /* pushed on top of them while the list could not grow */
    Pushed *pushed;
} Stack;

CLG_PER_PROCESS static ClgShelf shelf;
CLG_PER_PROCESS static ClgTable started; /* ClgLife, by the key that the program has */
CLG_PER_PROCESS static ClgBlockPool idle_stacks;
static CLG_THREAD_LOCAL Stack *thread_stack;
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

void clg_nvtx_save_early_ranges(void)
{
    clg_shelf_save(&shelf);
}

typedef enum { PUSH, POP, START, END, MARK } Action;

typedef struct {
    Action action;
    const char *domain;
    Message message;
    uint64_t key;
} Event;

static ClgLife open_range(const Stack *stack, const Event *event, ClgRangeKind kind)
{
    Draft draft;
    draft.record = (ClgRangeRecord){.depth = stack->count, .kind = (uint8_t)kind};
    char *end = copy_text(draft.bytes + offsetof(ClgRangeRecord, texts),
                          (Message){ASCII_MESSAGE, event->domain});
    size_t size = (size_t)(copy_text(end, event->message) - draft.bytes);
    return clg_life_begin(&shelf, CLG_RECORD_RANGE, (ClgSpoolId)stack->tid, &draft, size);
}

static bool grow(Stack *stack)
{
    uint32_t capacity = stack->capacity * 2 + 16;
    Pushed *pushed =
        clg_unwind_finds_signal() ? NULL : clg_allocate(stack->pushed, capacity * sizeof *pushed);
    if (pushed != NULL) {
        stack->pushed = pushed;
        stack->capacity = capacity;
    }
    return pushed != NULL;
}

static void push_range(Stack *stack, const Event *event)
{
    if (stack->n_unlisted > 0 || (stack->count == stack->capacity && !grow(stack))) {
        stack->n_unlisted++;
        return;
    }
    ClgLife life = open_range(stack, event, CLG_RANGE_PUSHED);
    stack->pushed[stack->count++] = (Pushed){event->domain, life};
}

static void pop_range(Stack *stack, const char *domain)
{
    if (stack->n_unlisted > 0) {
        stack->n_unlisted--;
        return;
    }
    for (uint32_t i = stack->count; i-- > 0 && stack->count - i <= DEEPEST_SEARCH;) {
        Pushed *pushed = &stack->pushed[i];
        if (pushed->domain == domain) {
            clg_life_end(&shelf, pushed->life);
            memmove(pushed, pushed + 1, (--stack->count - i) * sizeof *pushed);
            return;
        }
    }
}

static void end_started_range(uint64_t key)
{
    ClgSlot slot = clg_table_find(&started, (const void *)(uintptr_t)key);
    if (slot.value != NULL) {
        ClgLife life = *(ClgLife *)slot.value;
        clg_slot_remove(slot);
        clg_life_end(&shelf, life);
    }
}

/* What an earlier thread has left open stays open. */
static Stack *find_stack(void)
{
    if (thread_stack == NULL &&
        clg_thread_block_take(&idle_stacks, &thread_stack, sizeof *thread_stack) != NULL) {
        thread_stack->tid = clg_thread_id();
        thread_stack->count = thread_stack->n_unlisted = 0;
    }
    return thread_stack;
}

static void handle(ClgInvocation *call, const Event *event)
{
    (void)call;
    Stack *stack = find_stack();
    if (stack == NULL)
        return;
    if (event->action == PUSH) {
        push_range(stack, event);
    } else if (event->action == POP) {
        pop_range(stack, event->domain);
    } else if (event->action == START) {
        ClgLife life = open_range(stack, event, CLG_RANGE_STARTED);
        clg_table_set(&started, (const void *)(uintptr_t)event->key, &life, sizeof life);
    } else if (event->action == END) {
        end_started_range(event->key);
    } else {
        clg_life_end(&shelf, open_range(stack, event, CLG_RANGE_MARK));
    }
}

/* It enters the recorder as an OpenCL call does, with the same care for stacks and signals.
 * Inlined, GCC 14 would take the thread's pointer to `call` for a dangling one. */
__attribute__((noinline)) static void *admit(ClgInvocation *call, void *frame)
{
    clg_call_init(call, CLG_ROUTE_EXPORT, CLG_N_FUNCTIONS, frame);
    if (!clg_is_paused())
        clg_stopwatch_start(&call->own_time);
    return clg_call_enter(call, (void *)handle);
}

/* Ranges are followed in a pause too, since they may still be open when it ends. */
static uint64_t record(Action action, const char *domain, Message message, uint64_t key)
{
    if (clg_state == CLG_STOPPED)
        return key;
    ClgInvocation call;
    __typeof__(handle) *handler = admit(&call, __builtin_frame_address(0));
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
    record(MARK, domain, message_of(attributes), 0);
}

static uint64_t start_in(const char *domain, const Attributes *attributes)
{
    return record(START, domain, message_of(attributes), ++last_key);
}

static void end_in(const char *domain, uint64_t key)
{
    record(END, domain, (Message){0}, key);
}

static int push_in(const char *domain, const Attributes *attributes)
{
    record(PUSH, domain, message_of(attributes), 0);
    return DEPTH_IS_NOT_TRACKED;
}

static int pop_in(const char *domain)
{
    record(POP, domain, (Message){0}, 0);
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
