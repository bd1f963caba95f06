#include "libtrace/trial/checks/guard.h"

#include "libtrace/record/base/attributes.h"
#include "libtrace/trial/calls/call.h"
#include "libtrace/trial/checks/access.h"
#include "libtrace/trial/checks/alarm.h"
#include "libtrace/trial/checks/system-calls.h"

#include <sys/mman.h>
#include <sys/syscall.h>

ClgGuard clg_guards[CLG_MOST_GUARDS];
uint32_t clg_n_guards;
volatile bool clg_guards_are_raised;

static ClgGuard *find_guard(ClgGuard *from, uintptr_t begin, size_t size, bool writes)
{
    for (ClgGuard *guard = from; guard < clg_guards + clg_n_guards && size > 0; guard++) {
        if (begin < guard->range.end && guard->range.begin < begin + size && !guard->is_freed &&
            (writes || guard->kind != CLG_GUARD_SOURCE))
            return guard;
    }
    return NULL;
}

static void set_all_pages(bool are_guarded);

static _Noreturn void report(ClgAlarm alarm)
{
    clg_guards_are_raised = false;
    set_all_pages(false);
    clg_alarm_at_touch(alarm);
}

/* Writing to stale memory does no harm, but which of its bytes are then stale is not followed. */
static void check(ClgAlarm access, uintptr_t begin, size_t size)
{
    bool is_read = access == CLG_ALARM_READ;
    for (ClgGuard *guard = clg_guards; (guard = find_guard(guard, begin, size, !is_read)) != NULL;
         guard++) {
        bool is_stale = guard->kind == CLG_GUARD_STALE;
        if (!is_stale || access != CLG_ALARM_RELEASE || guard->range.begin < begin ||
            guard->range.end > begin + size)
            report(guard->is_too_wide || (is_stale && !is_read) ? CLG_ALARM_MAYBE : access);
        set_all_pages(false);
        guard->is_freed = true;
        set_all_pages(clg_guards_are_raised);
    }
}

void clg_guards_check(ClgAlarm access, const void *pointer, size_t size)
{
    if (pointer != NULL)
        check(access, (uintptr_t)pointer, size);
}

#ifdef __x86_64__

enum { PAGE = 4096, TRAP_FLAG = 0x100, FAULT_WAS_WRITE = 2, HANDLER_STACK = 256 << 10 };
enum { MOST_OPEN_PAGES = 4, MOST_LATE_FAULTS = 64 };

static bool is_forbidden(uintptr_t begin, size_t size, bool writes)
{
    return find_guard(clg_guards, begin, size, writes) != NULL;
}

/* The lock of the signal handlers. A thread holds it from a fault until its step is done. */
static atomic_bool is_busy;
static uintptr_t open_pages[MOST_OPEN_PAGES];
static uint32_t n_open_pages;
static uint32_t n_late_faults;          /* since the guards last went down */
static volatile bool pages_are_guarded; /* some or all of them */
static long raiser;                     /* the thread that raised the guards */

static long call_system(long number, long a, long b, long c)
{
    return clg_call_system(number, (const long[6]){a, b, c});
}

static void lock(void)
{
    while (atomic_exchange(&is_busy, true))
        call_system(SYS_sched_yield, 0, 0, 0);
}

static void unlock(void)
{
    is_busy = false;
}

static uintptr_t page_of(uintptr_t address)
{
    return address & ~(uintptr_t)(PAGE - 1);
}

static bool protect(uintptr_t begin, uintptr_t end, int protection)
{
    uintptr_t first = page_of(begin);
    return call_system(SYS_mprotect, (long)first, (long)(end - first), protection) == 0;
}

static int protection_of(uintptr_t page)
{
    if (is_forbidden(page, PAGE, false))
        return PROT_NONE;
    return is_forbidden(page, PAGE, true) ? PROT_READ : PROT_READ | PROT_WRITE;
}

static bool protect_guards(bool sources, int protection)
{
    bool succeeded = true;
    for (const ClgGuard *guard = clg_guards; guard < clg_guards + clg_n_guards; guard++) {
        if ((guard->kind == CLG_GUARD_SOURCE) == sources && !guard->is_freed)
            succeeded &= protect(guard->range.begin, guard->range.end, protection);
    }
    return succeeded;
}

/* The stricter guards come last, as they may share a page with the others. */
static void set_all_pages(bool are_guarded)
{
    if (!are_guarded && !pages_are_guarded)
        return;
    pages_are_guarded = true;
    bool succeeded = protect_guards(true, are_guarded ? PROT_READ : PROT_READ | PROT_WRITE);
    succeeded &= protect_guards(false, are_guarded ? PROT_NONE : PROT_READ | PROT_WRITE);
    pages_are_guarded = are_guarded;
    n_late_faults = 0;
    if (are_guarded && !succeeded)
        report(CLG_ALARM_BLIND);
}

/* The step will open the whole page, so all that the instruction does there is checked first. */
static void check_instruction(uintptr_t address, const greg_t *registers)
{
    bool writes = registers[REG_ERR] & FAULT_WAS_WRITE;
    check(writes ? CLG_ALARM_WRITE : CLG_ALARM_READ, address, 1);
    ClgInstructionAccess access = clg_access_of_instruction((const uint8_t *)registers[REG_RIP]);
    if (access.form == CLG_ACCESS_STRING_MOVE)
        check(CLG_ALARM_WRITE, (uintptr_t)registers[REG_RDI], access.width);
    if (access.form == CLG_ACCESS_SCATTERED || is_forbidden(address, access.width, writes))
        report(CLG_ALARM_MAYBE);
}

static void on_fault(int number, siginfo_t *info, void *context)
{
    (void)number;
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    uintptr_t address = (uintptr_t)info->si_addr;
    if (!(registers[REG_EFL] & TRAP_FLAG))
        lock();
    if (!pages_are_guarded || !is_forbidden(page_of(address), PAGE, true)) {
        /* Another thread has just lowered the guards; or, if it recurs, the fault is not ours. */
        if (n_late_faults++ == MOST_LATE_FAULTS || registers[REG_EFL] & TRAP_FLAG)
            report(CLG_ALARM_BLIND);
        unlock();
        return;
    }
    check_instruction(address, registers);
    if (n_open_pages == MOST_OPEN_PAGES)
        report(CLG_ALARM_BLIND);
    open_pages[n_open_pages++] = page_of(address);
    protect(address, address + 1, PROT_READ | PROT_WRITE);
    registers[REG_EFL] |= TRAP_FLAG;
}

static void on_step(int number, siginfo_t *info, void *context)
{
    (void)number, (void)info;
    ((ucontext_t *)context)->uc_mcontext.gregs[REG_EFL] &= ~TRAP_FLAG;
    while (n_open_pages > 0) {
        uintptr_t page = open_pages[--n_open_pages];
        if (clg_guards_are_raised)
            protect(page, page + 1, protection_of(page));
    }
    unlock();
}

/* The pages are open for the call. That hides nothing if the program waits in it. */
static void on_system_call(int number, siginfo_t *info, void *context)
{
    (void)number;
    lock();
    bool were_raised = clg_guards_are_raised;
    if (were_raised && call_system(SYS_gettid, 0, 0, 0) != raiser)
        clg_plan->found.n_shared_watches++;
    clg_guards_are_raised = false;
    set_all_pages(false);
    if (were_raised)
        clg_system_call_list_accesses(info, context, clg_guards_check);
    clg_guards_are_raised = were_raised;
    unlock();
    clg_system_call_make(info, context);
    lock();
    set_all_pages(clg_guards_are_raised);
    unlock();
}

/* Returns whether the handler was in place already. */
static bool handle(int number, void (*handler)(int, siginfo_t *, void *))
{
    struct sigaction action = {.sa_sigaction = handler,
                               .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER};
    struct sigaction old;
    return sigaction(number, &action, &old) == 0 && old.sa_sigaction == handler;
}

/* The handlers need a stack that is never guarded. Returns the thread's id. */
static long prepare_thread(void)
{
    void *stack =
        mmap(NULL, HANDLER_STACK, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (stack == MAP_FAILED ||
        sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = HANDLER_STACK}, NULL) != 0 ||
        !clg_system_calls_trap())
        report(CLG_ALARM_BLIND);
    return call_system(SYS_gettid, 0, 0, 0);
}

/* This does not take the lock, since the thread may fault on its own stack. It only waits for
 * another thread's step, which could close its page again. */
static void set_state(bool are_raised)
{
    clg_guards_are_raised = are_raised;
    while (atomic_load(&is_busy))
        call_system(SYS_sched_yield, 0, 0, 0);
    set_all_pages(are_raised);
}

/* The handlers are set each time, since a driver's compiler puts its own in their place. */
void clg_guards_raise(void)
{
    static CLG_THREAD_LOCAL long thread;
    if (clg_n_guards == 0)
        return;
    handle(SIGSEGV, on_fault);
    handle(SIGTRAP, on_step);
    handle(SIGSYS, on_system_call);
    if (thread == 0)
        thread = prepare_thread();
    raiser = thread;
    set_state(true);
}

/* A handler that the program has set meanwhile may have hidden a touch. */
void clg_guards_lower(void)
{
    if (!clg_guards_are_raised)
        return;
    set_state(false);
    if (!handle(SIGSEGV, on_fault))
        report(CLG_ALARM_BLIND);
}

#else

static void set_all_pages(bool are_guarded)
{
    (void)are_guarded;
}

void clg_guards_lower(void)
{
}

void clg_guards_raise(void)
{
    if (clg_n_guards > 0)
        report(CLG_ALARM_BLIND);
}

#endif
