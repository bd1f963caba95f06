#include "libtrace/record/routes/spare-stack.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>
#include <sys/mman.h>

/* The driver runs on it too, so it is as large as a thread's. Only the pages in use take memory. */
enum { STACK_SIZE = 8 << 20, N_KEPT = 64 };

/* Each call takes its own, since a callback may yield to another coroutine that calls in. */
static void *_Atomic kept[N_KEPT];

/* A stack is named by its top. Above that is a margin, and at its bottom a guard. */
static char *mapping_of(void *stack)
{
    return (char *)stack + CLG_STACK_MARGIN - STACK_SIZE;
}

void clg_spare_stack_release(void *stack)
{
    for (size_t i = 0; i < N_KEPT; i++) {
        void *empty = NULL;
        if (atomic_compare_exchange_strong(&kept[i], &empty, stack))
            return;
    }
    munmap(mapping_of(stack), STACK_SIZE);
}

#if defined __x86_64__ || defined __aarch64__

static void *take_stack(void)
{
    for (size_t i = 0; i < N_KEPT; i++) {
        void *stack = kept[i] != NULL ? atomic_exchange(&kept[i], NULL) : NULL;
        if (stack != NULL)
            return stack;
    }
    char *mapping = mmap(NULL, STACK_SIZE, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (mapping == MAP_FAILED)
        return NULL;
    mprotect(mapping, CLG_STACK_MARGIN, PROT_NONE);
    return mapping + STACK_SIZE - CLG_STACK_MARGIN;
}

/* Calls to->function on to->stack, with its own arguments, and returns what that returns. */
void clg_switch_stack(ClgStackSwitch *to);

__asm__(".pushsection .text\n"
        ".balign 16\n"
        ".globl clg_switch_stack\n"
        ".hidden clg_switch_stack\n"
        ".type clg_switch_stack, %function\n"
        "clg_switch_stack:\n"
        ".cfi_startproc\n"
#ifdef __x86_64__
        "endbr64\n"
        "pushq %rbp\n"
        ".cfi_def_cfa_offset 16\n"
        ".cfi_offset %rbp, -16\n"
        "movq %rsp, %rbp\n"
        ".cfi_def_cfa_register %rbp\n"
        "movq (%rdi), %rsp\n"
        ".irp offset, 88, 80, 72, 64, 56, 48, 40, 32, 24, 16\n"
        "pushq \\offset(%rbp)\n"
        ".endr\n"
        "call *8(%rdi)\n"
        "leave\n"
        ".cfi_def_cfa %rsp, 8\n"
#else
        "hint 34\n" /* bti c, as older assemblers know it */
        "stp x29, x30, [sp, -16]!\n"
        ".cfi_def_cfa_offset 16\n"
        ".cfi_offset x29, -16\n"
        ".cfi_offset x30, -8\n"
        "mov x29, sp\n"
        ".cfi_def_cfa_register x29\n"
        "ldp x9, x16, [x0]\n"
        "mov sp, x9\n"
        ".irp offset, 80, 64, 48, 32, 16\n"
        "ldp x9, x10, [x29, \\offset]\n"
        "stp x9, x10, [sp, -16]!\n"
        ".endr\n"
        "blr x16\n"
        "mov sp, x29\n"
        "ldp x29, x30, [sp], 16\n"
        ".cfi_restore x29\n"
        ".cfi_restore x30\n"
        ".cfi_def_cfa sp, 0\n"
#endif
        "ret\n"
        ".cfi_endproc\n"
        ".size clg_switch_stack, .-clg_switch_stack\n"
        ".popsection\n");

static CLG_THREAD_LOCAL bool looked_up;

/* This allocates, and so must wait for a call that is not a signal handler's. */
static void look_up_thread_stack(ClgStackSwitch *to)
{
    (void)to;
    if (clg_unwind_finds_signal())
        return;
    looked_up = true;
    pthread_attr_t attributes;
    void *low = NULL;
    size_t size = SIZE_MAX;
    if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &low, &size);
        pthread_attr_destroy(&attributes);
    }
    if (size > CLG_STACK_MARGIN)
        clg_roomy_stack =
            (ClgStackRange){(uintptr_t)low + CLG_STACK_MARGIN, size - CLG_STACK_MARGIN};
}

void *clg_spare_stack_choose(ClgStackSwitch *to, void *function, const void *frame)
{
    /* Once the thread had left its signal stack, the next signal would overwrite what is on it. */
    stack_t signal_stack;
    if (sigaltstack(NULL, &signal_stack) == 0 && (signal_stack.ss_flags & SS_ONSTACK))
        return NULL;
    to->stack = take_stack();
    if (to->stack == NULL)
        return NULL;
    if (!looked_up) {
        to->function = (void *)look_up_thread_stack;
        clg_switch_stack(to);
    }
    to->function = function;
    return clg_stack_has_room(frame) ? function : (void *)clg_switch_stack;
}

#else

void *clg_spare_stack_choose(ClgStackSwitch *to, void *function, const void *frame)
{
    (void)to, (void)frame;
    clg_roomy_stack = (ClgStackRange){0, UINTPTR_MAX};
    return function;
}

#endif
