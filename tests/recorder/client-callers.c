/* Scenarios that call from odd places: small stacks, generated code and signal handlers. */
#include "tests/recorder/client.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <ucontext.h>

enum { PAGE = 4096, LARGE_STACK = 256 * 1024, PAINT = 0x5a };

static Job job;

/* Enough calls to fill a chunk of the spool, and one with many arguments. */
static void work(void)
{
    for (int i = 0; i < 1000; i++) {
        job_launch(&job, 0, NULL, NULL);
        CHECK(clFinish(job.queue)); /* on the odd stack */
    }
    const size_t origin[3] = {0};
    const size_t region[3] = {sizeof(cl_int), 1, 1};
    cl_int count = 0;
    cl_event event = NULL;
    CHECK(clEnqueueReadBufferRect(job.queue, job.counter, CL_TRUE, origin, origin, region, 0, 0, 0,
                                  0, &count, 0, NULL, &event));
    if (count != 1001 || event == NULL)
        abort();
}

static void open_warm_job(void)
{
    job = job_open(0);
    job_run(&job, 1);
}

/* Lies above a page that may not be touched. */
static char *guarded_stack(size_t size)
{
    char *pages =
        mmap(NULL, PAGE + size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED || mprotect(pages, PAGE, PROT_NONE) != 0)
        example_fail("cannot map a stack");
    return pages + PAGE;
}

static ucontext_t home;
static ucontext_t coroutines[2];

static void start_coroutine(ucontext_t *coroutine, void (*body)(void), char *stack, size_t size)
{
    getcontext(coroutine);
    coroutine->uc_stack = (stack_t){.ss_sp = stack, .ss_size = size};
    coroutine->uc_link = &home;
    makecontext(coroutine, body, 0);
    swapcontext(&home, coroutine);
}

/* Prints how many bytes of stack the work takes. */
void scenario_stack_depth(const char *argument)
{
    (void)argument;
    open_warm_job();
    char *stack = memset(guarded_stack(LARGE_STACK), PAINT, LARGE_STACK);
    start_coroutine(&coroutines[0], work, stack, LARGE_STACK);
    size_t untouched = 0;
    while (stack[untouched] == PAINT)
        untouched++;
    printf("%zu\n", LARGE_STACK - untouched);
}

void scenario_small_coroutine(const char *argument)
{
    size_t size = strtoul(argument, NULL, 10);
    open_warm_job();
    start_coroutine(&coroutines[0], work, guarded_stack(size), size);
}

static void *work_near_the_end(void *room)
{
    pthread_attr_t attributes;
    void *end;
    size_t size;
    pthread_getattr_np(pthread_self(), &attributes);
    pthread_attr_getstack(&attributes, &end, &size);
    pthread_attr_destroy(&attributes);
    CHECK(clFlush(job.queue));
    size_t left = (size_t)((char *)__builtin_frame_address(0) - (char *)end);
    volatile char *filler = __builtin_alloca(left - *(size_t *)room);
    work();
    *filler = 0;
    return NULL;
}

/* Works with only so many bytes of a thread's stack left. */
void scenario_small_thread(const char *argument)
{
    size_t room = strtoul(argument, NULL, 10);
    open_warm_job();
    pthread_t thread;
    pthread_create(&thread, NULL, work_near_the_end, &room);
    pthread_join(thread, NULL);
}

static int running;

static void CL_CALLBACK yield_from_callback(cl_event event, cl_int status, void *data)
{
    (void)event, (void)status, (void)data;
    swapcontext(&coroutines[running], &home);
    job_run(&job, 1);
}

static void set_off_callback(void)
{
    cl_event event = job_user_event(&job);
    CHECK(clSetEventCallback(event, CL_COMPLETE, yield_from_callback, NULL));
    CHECK(clSetUserEventStatus(event, CL_COMPLETE));
}

/* Two coroutines are inside a call at once, and the first to enter is the first to leave. */
void scenario_yielding_callback(const char *argument)
{
    (void)argument;
    open_warm_job();
    for (running = 0; running < 2; running++)
        start_coroutine(&coroutines[running], set_off_callback, guarded_stack(LARGE_STACK),
                        LARGE_STACK);
    for (running = 0; running < 2; running++)
        swapcontext(&home, &coroutines[running]);
}

static void finish_job(void)
{
    job_run(&job, 1); /* under the bare frame */
}

/* Calls by way of x86-64 code that has no unwind information and cannot be read. Then the same with
 * a return address that leads nowhere, as under the first frame of some coroutines. */
void scenario_bare_frames(const char *argument)
{
    (void)argument;
    open_warm_job();
#ifdef __x86_64__
    static const uint8_t code[] = {
        0x50,       /* push %rax */
        0xff, 0xd7, /* call *%rdi */
        0x58,       /* pop %rax */
        0xc3,       /* ret */
    };
    void *page = memcpy(guarded_stack(PAGE), code, sizeof code);
    if (mprotect(page, PAGE, PROT_EXEC) != 0)
        example_fail("cannot make code");
    ((void (*)(void (*)(void)))page)(finish_job);

    void *volatile *slot = (void **)__builtin_frame_address(0) + 1;
    void *caller = *slot;
    *slot = (void *)16;
    finish_job();
    *slot = caller;
#else
    finish_job();
    finish_job();
#endif
}

/* The loader refuses these by itself, with no lock and no allocation. */
static void make_harmless_calls(void)
{
    cl_int status;
    cl_uint count;
    if (clFlush(NULL) == CL_SUCCESS || clRetainEvent(NULL) == CL_SUCCESS ||
        clReleaseEvent(NULL) == CL_SUCCESS ||
        clGetEventInfo(NULL, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL) ==
            CL_SUCCESS ||
        clGetPlatformIDs(0, NULL, &count) != CL_SUCCESS)
        abort();
}

static _Atomic int n_signals;

/* Each time from another depth, so that no stack is known already. */
static void call_from_handler(int number)
{
    (void)number;
    volatile char *filler = __builtin_alloca(16 * (size_t)(++n_signals % 512) + 1);
    make_harmless_calls();
    *filler = 0;
}

static void *allocate_until_stopped(void *limit)
{
    while (n_signals < *(int *)limit) {
        void *volatile block = malloc(5000);
        free(block);
    }
    return NULL;
}

/* Signals strike a thread that is in malloc and has never called OpenCL, then one that has, and
 * then one that is in the recorder. */
void scenario_signal_storm(const char *argument)
{
    (void)argument;
    open_warm_job();
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = call_from_handler}, NULL);
    pthread_t thread;
    int limit = 20;
    pthread_create(&thread, NULL, allocate_until_stopped, &limit);
    for (; n_signals < limit; usleep(100))
        pthread_kill(thread, SIGUSR1);
    pthread_join(thread, NULL);

    timer_t timer;
    struct sigevent to_this_thread = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGUSR1};
    to_this_thread._sigev_un._tid = (pid_t)syscall(SYS_gettid);
    timer_create(CLOCK_MONOTONIC, &to_this_thread, &timer);
    timer_settime(timer, 0, &(struct itimerspec){{0, 200000}, {0, 200000}}, NULL);
    allocate_until_stopped(&(int){250});
    long rounds = 0;
    for (; n_signals < 500; rounds++)
        make_harmless_calls();
    timer_delete(timer);
    job_run(&job, 1);
    printf("%ld\n", rounds);
}

static void finish_from_handler(int number)
{
    (void)number;
    job_run(&job, 1);
}

/* A handler runs a command, on the thread's stack and then on a signal stack. */
void scenario_signal_stack(const char *argument)
{
    (void)argument;
    open_warm_job();
    stack_t usual;
    sigaltstack(&(stack_t){.ss_sp = guarded_stack(LARGE_STACK), .ss_size = LARGE_STACK}, &usual);
    for (int flags = 0; flags <= SA_ONSTACK; flags += SA_ONSTACK) {
        sigaction(SIGUSR1,
                  &(struct sigaction){.sa_handler = finish_from_handler, .sa_flags = flags}, NULL);
        raise(SIGUSR1);
    }
    sigaltstack(&usual, NULL);
    job_run(&job, 1);
    cl_int count;
    CHECK(clEnqueueReadBuffer(job.queue, job.counter, CL_TRUE, 0, sizeof count, &count, 0, NULL,
                              NULL));
    printf("%d\n", count);
}

/* The named file becomes descriptor 2 before OpenCL is loaded, and then descriptors run out. */
void scenario_reuse_stderr(const char *argument)
{
    close(STDERR_FILENO);
    if (open(argument, O_WRONLY | O_CREAT | O_TRUNC, 0666) != STDERR_FILENO ||
        write(STDERR_FILENO, "data\n", 5) != 5)
        exit(1);
    open_warm_job();
    struct rlimit usual;
    getrlimit(RLIMIT_NOFILE, &usual);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){3, usual.rlim_max});
    job_run(&job, 2000);
    setrlimit(RLIMIT_NOFILE, &usual);
}
