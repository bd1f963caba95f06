#include "libtrace/trial/checks/system-calls.h"

#ifdef __x86_64__

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

typedef enum { PLAIN, VECTOR, MESSAGE, MAPPING } Operands;

static const struct {
    uint32_t number;
    Operands operands;
    ClgAlarm access;
} trapped[] = {
    {SYS_write, PLAIN, CLG_ALARM_READ},
    {SYS_pwrite64, PLAIN, CLG_ALARM_READ},
    {SYS_sendto, PLAIN, CLG_ALARM_READ},
    {SYS_read, PLAIN, CLG_ALARM_WRITE},
    {SYS_pread64, PLAIN, CLG_ALARM_WRITE},
    {SYS_recvfrom, PLAIN, CLG_ALARM_WRITE},
    {SYS_writev, VECTOR, CLG_ALARM_READ},
    {SYS_pwritev, VECTOR, CLG_ALARM_READ},
    {SYS_pwritev2, VECTOR, CLG_ALARM_READ},
    {SYS_vmsplice, VECTOR, CLG_ALARM_READ},
    {SYS_process_vm_writev, VECTOR, CLG_ALARM_READ},
    {SYS_readv, VECTOR, CLG_ALARM_WRITE},
    {SYS_preadv, VECTOR, CLG_ALARM_WRITE},
    {SYS_preadv2, VECTOR, CLG_ALARM_WRITE},
    {SYS_process_vm_readv, VECTOR, CLG_ALARM_WRITE},
    {SYS_sendmsg, MESSAGE, CLG_ALARM_READ},
    {SYS_recvmsg, MESSAGE, CLG_ALARM_WRITE},
    {SYS_munmap, MAPPING, CLG_ALARM_RELEASE},
    {SYS_mremap, MAPPING, CLG_ALARM_RELEASE},
};
enum { N_TRAPPED = sizeof trapped / sizeof *trapped };

long clg_call_system(long number, const long arguments[6])
{
    register long r10 __asm__("r10") = arguments[3];
    register long r8 __asm__("r8") = arguments[4];
    register long r9 __asm__("r9") = arguments[5];
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(arguments[0]), "S"(arguments[1]), "d"(arguments[2]), "r"(r10), "r"(r8),
                       "r"(r9)
                     : "rcx", "r11", "memory");
    return number;
}

void clg_system_call_make(const siginfo_t *info, ucontext_t *context)
{
    greg_t *registers = context->uc_mcontext.gregs;
    registers[REG_RAX] = clg_call_system(
        info->si_syscall, (const long[]){registers[REG_RDI], registers[REG_RSI], registers[REG_RDX],
                                         registers[REG_R10], registers[REG_R8], registers[REG_R9]});
}

void clg_system_call_list_accesses(const siginfo_t *info, const ucontext_t *context,
                                   ClgAccessVisitor visit)
{
    size_t row = 0;
    while (row < N_TRAPPED && (int)trapped[row].number != info->si_syscall)
        row++;
    if (row == N_TRAPPED)
        return;
    const greg_t *registers = context->uc_mcontext.gregs;
    bool unmaps = trapped[row].operands == MAPPING;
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
    for (size_t i = 0; i < count; i++)
        visit(trapped[row].access, vector[i].iov_base, vector[i].iov_len);
}

/* A filter compares 32 bits at a time, so the two addresses must agree in their upper halves. */
static bool trap_calls_from(uint64_t first, uint64_t last)
{
    enum { FIRST_TEST = 6, ALLOW = FIRST_TEST + N_TRAPPED };
    uint32_t caller = offsetof(struct seccomp_data, instruction_pointer);
    struct sock_filter steps[ALLOW + 2] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, caller + sizeof(uint32_t)),
        BPF_JUMP(BPF_JMP | BPF_JEQ, (uint32_t)(first >> 32), 0, ALLOW - 2),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, caller),
        BPF_JUMP(BPF_JMP | BPF_JGE, (uint32_t)first, 0, ALLOW - 4),
        BPF_JUMP(BPF_JMP | BPF_JGT, (uint32_t)last, ALLOW - 5, 0),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        [ALLOW] = BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW),
        BPF_STMT(BPF_RET, SECCOMP_RET_TRAP),
    };
    for (int i = 0; i < N_TRAPPED; i++)
        steps[FIRST_TEST + i] = (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ, trapped[i].number,
                                                             (uint8_t)(N_TRAPPED - i), 0);
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){ALLOW + 2, steps}) == 0;
}

/* A filter outlives exec, where the handler does not. So it traps only calls from where this
 * process has the C library, which is elsewhere in a new program. */
bool clg_system_calls_trap(void)
{
    enum { LIBRARY_REACH = 1 << 20 };
    uint64_t first = (uintptr_t)syscall - LIBRARY_REACH;
    uint64_t last = (uintptr_t)syscall + LIBRARY_REACH - 1;
    uint64_t border = last >> 32 << 32;
    if (border <= first)
        return trap_calls_from(first, last);
    return trap_calls_from(first, border - 1) && trap_calls_from(border, last);
}

#endif
