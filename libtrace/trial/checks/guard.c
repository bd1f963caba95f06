#include "libtrace/trial/checks/guard.h"

#include "libtrace/record/base/attributes.h"
#include "libtrace/trial/checks/alarm.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MOST_OPEN_PAGES = 4 };

static const ClgGuardedRange *ranges;
static uint32_t n_ranges;
static volatile bool are_raised;

static bool is_forbidden(uintptr_t begin, size_t size, bool writes)
{
    for (const ClgGuardedRange *range = ranges; range < ranges + n_ranges && size > 0; range++) {
        if (begin < range->end && range->begin < begin + size && (writes || !range->may_be_read))
            return true;
    }
    return false;
}

static void report(ClgAlarm access)
{
    clg_guard_lower();
    clg_alarm_at_touch(access);
}

void clg_guard_check_read(const void *pointer, size_t size)
{
    if (pointer != NULL && is_forbidden((uintptr_t)pointer, size, false))
        report(CLG_ALARM_READ);
}

void clg_guard_check_release(const void *pointer, size_t size)
{
    if (is_forbidden((uintptr_t)pointer, size, true))
        report(CLG_ALARM_RELEASE);
}

#ifdef __x86_64__

enum { PAGE = 4096, TRAP_FLAG = 0x100, FAULT_WAS_WRITE = 2, HANDLER_STACK = 256 << 10 };

/* The handlers must not touch errno, which may lie on a guarded page. And the filter lets a system
 * call through if it is made from outside the C library. */
static long call_system(long number, long a, long b, long c, long d, long e, long f)
{
    register long r10 __asm__("r10") = d;
    register long r8 __asm__("r8") = e;
    register long r9 __asm__("r9") = f;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
    return number;
}

static uintptr_t page_of(uintptr_t address)
{
    return address & ~(uintptr_t)(PAGE - 1);
}

static bool protect(uintptr_t begin, uintptr_t end, int protection)
{
    uintptr_t first = page_of(begin);
    return call_system(SYS_mprotect, (long)first, (long)(end - first), protection, 0, 0, 0) == 0;
}

/* What the guards allow on a page. */
static int protection_of(uintptr_t page)
{
    if (is_forbidden(page, PAGE, false))
        return PROT_NONE;
    return is_forbidden(page, PAGE, true) ? PROT_READ : PROT_READ | PROT_WRITE;
}

void clg_guard_lower(void)
{
    for (uint32_t i = 0; are_raised && i < n_ranges; i++)
        protect(ranges[i].begin, ranges[i].end, PROT_READ | PROT_WRITE);
    are_raised = false;
}

/* The stricter ranges come last, as they may share a page with the others. */
static void protect_all(void)
{
    are_raised = true;
    for (int may_be_read = 1; may_be_read >= 0; may_be_read--) {
        for (const ClgGuardedRange *range = ranges; range < ranges + n_ranges; range++) {
            if (range->may_be_read == may_be_read &&
                !protect(range->begin, range->end, may_be_read ? PROT_READ : PROT_NONE))
                report(CLG_ALARM_BLIND);
        }
    }
}

/* An upper bound on how many bytes an instruction reads or writes at one address. */
static size_t widest_access(const uint8_t *code)
{
    size_t width = 4;
    for (;; code++) {
        switch (*code) {
        case 0x26:
        case 0x2E:
        case 0x36:
        case 0x3E:
        case 0x64:
        case 0x65: /* segments */
        case 0x66:
        case 0x67:
        case 0xF0:
        case 0xF2:
        case 0xF3: /* sizes, lock, repeat */
            continue;
        case 0x0F: /* SSE, and the x87 below */
        case 0xD8:
        case 0xD9:
        case 0xDA:
        case 0xDB:
        case 0xDC:
        case 0xDD:
        case 0xDE:
        case 0xDF:
            return 16;
        case 0xC4:
        case 0xC5: /* AVX */
            return 32;
        case 0x62: /* AVX-512 */
            return 64;
        default:
            if ((*code & 0xF0) != 0x40) /* REX */
                return width;
            width = *code & 0x08 ? 8 : 4;
        }
    }
}

static uintptr_t open_pages[MOST_OPEN_PAGES];
static uint32_t n_open_pages;

static void on_fault(int number, siginfo_t *info, void *context)
{
    (void)number;
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    uintptr_t address = (uintptr_t)info->si_addr;
    bool writes = registers[REG_ERR] & FAULT_WAS_WRITE;
    if (!is_forbidden(page_of(address), PAGE, true))
        report(CLG_ALARM_BLIND); /* The fault is the program's own. */
    if (!are_raised)
        return;
    if (is_forbidden(address, 1, writes))
        report(writes ? CLG_ALARM_WRITE : CLG_ALARM_READ);
    if (is_forbidden(address, widest_access((const uint8_t *)registers[REG_RIP]), writes))
        report(CLG_ALARM_NEARBY);
    uint32_t slot = __atomic_fetch_add(&n_open_pages, 1, __ATOMIC_RELAXED);
    open_pages[slot % MOST_OPEN_PAGES] = page_of(address);
    protect(address, address + 1, PROT_READ | PROT_WRITE);
    registers[REG_EFL] |= TRAP_FLAG;
}

static void on_step(int number, siginfo_t *info, void *context)
{
    (void)number, (void)info;
    ((ucontext_t *)context)->uc_mcontext.gregs[REG_EFL] &= ~TRAP_FLAG;
    uint32_t count = __atomic_exchange_n(&n_open_pages, 0, __ATOMIC_RELAXED);
    if (count > MOST_OPEN_PAGES)
        report(CLG_ALARM_BLIND);
    for (uint32_t i = 0; i < count && are_raised; i++)
        protect(open_pages[i], open_pages[i] + 1, protection_of(open_pages[i]));
}

typedef enum { PLAIN, VECTOR, MESSAGE, UNMAPS } Operands;

static const struct {
    uint32_t number;
    Operands operands;
    bool writes; /* to the program's memory */
} trapped[] = {
    {SYS_write, PLAIN, false},
    {SYS_pwrite64, PLAIN, false},
    {SYS_sendto, PLAIN, false},
    {SYS_read, PLAIN, true},
    {SYS_pread64, PLAIN, true},
    {SYS_recvfrom, PLAIN, true},
    {SYS_writev, VECTOR, false},
    {SYS_pwritev, VECTOR, false},
    {SYS_pwritev2, VECTOR, false},
    {SYS_vmsplice, VECTOR, false},
    {SYS_process_vm_writev, VECTOR, false},
    {SYS_readv, VECTOR, true},
    {SYS_preadv, VECTOR, true},
    {SYS_preadv2, VECTOR, true},
    {SYS_process_vm_readv, VECTOR, true},
    {SYS_sendmsg, MESSAGE, false},
    {SYS_recvmsg, MESSAGE, true},
    {SYS_munmap, UNMAPS, true},
    {SYS_mremap, UNMAPS, true},
};
enum { N_TRAPPED = sizeof trapped / sizeof *trapped };

static void check_operands(size_t row, const greg_t *registers)
{
    bool unmaps = trapped[row].operands == UNMAPS;
    const struct iovec *vector = &(struct iovec){(void *)registers[unmaps ? REG_RDI : REG_RSI],
                                                 (size_t)registers[unmaps ? REG_RSI : REG_RDX]};
    size_t count = 1;
    if (trapped[row].operands == MESSAGE) {
        const struct msghdr *message = vector->iov_base;
        count = message->msg_iovlen;
        vector = message->msg_iov;
    } else if (trapped[row].operands == VECTOR) {
        count = vector->iov_len;
        vector = vector->iov_base;
    }
    ClgAlarm access = trapped[row].writes ? CLG_ALARM_WRITE : CLG_ALARM_READ;
    for (size_t i = 0; i < count; i++) {
        if (is_forbidden((uintptr_t)vector[i].iov_base, vector[i].iov_len, trapped[row].writes))
            report(unmaps ? CLG_ALARM_RELEASE : access);
    }
}

/* The program waits in the call, so the guards can be down meanwhile. */
static void on_system_call(int number, siginfo_t *info, void *context)
{
    (void)number;
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    bool were_raised = are_raised;
    clg_guard_lower();
    for (size_t row = 0; were_raised && row < N_TRAPPED; row++) {
        if ((int)trapped[row].number == info->si_syscall)
            check_operands(row, registers);
    }
    registers[REG_RAX] =
        call_system(info->si_syscall, registers[REG_RDI], registers[REG_RSI], registers[REG_RDX],
                    registers[REG_R10], registers[REG_R8], registers[REG_R9]);
    if (were_raised)
        protect_all();
}

/* A filter outlives exec, where the handler does not. So it traps only calls from where this
 * process has the C library, which is elsewhere in a new program. */
static bool trap_system_calls(void)
{
    enum { LIBRARY_REACH = 1 << 20, FIRST_TEST = 6, ALLOW = FIRST_TEST + N_TRAPPED };
    uint64_t library = (uintptr_t)syscall;
    uint32_t low = (uint32_t)library;
    if (low < LIBRARY_REACH || low > UINT32_MAX - LIBRARY_REACH)
        return false;
    uint32_t caller = offsetof(struct seccomp_data, instruction_pointer);
    struct sock_filter steps[ALLOW + 2] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, caller + sizeof low),
        BPF_JUMP(BPF_JMP | BPF_JEQ, (uint32_t)(library >> 32), 0, ALLOW - 2),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, caller),
        BPF_JUMP(BPF_JMP | BPF_JGE, low - LIBRARY_REACH, 0, ALLOW - 4),
        BPF_JUMP(BPF_JMP | BPF_JGE, low + LIBRARY_REACH, ALLOW - 5, 0),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        [ALLOW] = BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW),
        BPF_STMT(BPF_RET, SECCOMP_RET_TRAP),
    };
    for (uint8_t i = 0; i < N_TRAPPED; i++)
        steps[FIRST_TEST + i] =
            (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ, trapped[i].number, N_TRAPPED - i, 0);
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){ALLOW + 2, steps}) == 0;
}

static bool handle(int number, void (*handler)(int, siginfo_t *, void *))
{
    struct sigaction action = {.sa_sigaction = handler,
                               .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER};
    return sigaction(number, &action, NULL) == 0;
}

/* The handlers need a stack that is never guarded. */
static bool prepare_thread(void)
{
    void *stack =
        mmap(NULL, HANDLER_STACK, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return stack != MAP_FAILED &&
           sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = HANDLER_STACK}, NULL) == 0 &&
           trap_system_calls();
}

/* The handlers are set each time, since a driver's compiler puts its own in their place. */
void clg_guard_raise(const ClgGuardedRange *guarded, uint32_t count)
{
    static CLG_THREAD_LOCAL bool is_prepared;
    ranges = guarded;
    n_ranges = count;
    if (count == 0)
        return;
    if (!handle(SIGSEGV, on_fault) || !handle(SIGTRAP, on_step) ||
        !handle(SIGSYS, on_system_call) || (!is_prepared && !prepare_thread()))
        report(CLG_ALARM_BLIND);
    is_prepared = true;
    protect_all();
}

#else

void clg_guard_lower(void)
{
}

void clg_guard_raise(const ClgGuardedRange *guarded, uint32_t count)
{
    (void)guarded;
    if (count > 0)
        report(CLG_ALARM_BLIND);
}

#endif
