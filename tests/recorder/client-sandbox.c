/* Scenarios in which the program restricts its own system calls. */
#include "tests/recorder/client.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

enum { MOST_LISTED = 64 };

static void restrict_calls(const unsigned *listed, size_t count, unsigned if_listed,
                           unsigned otherwise)
{
    struct sock_filter filter[2 * MOST_LISTED + 2] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0)};
    unsigned short length = 1;
    for (size_t i = 0; i < count; i++) {
        filter[length++] = (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ, listed[i], 0, 1);
        filter[length++] = (struct sock_filter)BPF_STMT(BPF_RET, if_listed);
    }
    filter[length++] = (struct sock_filter)BPF_STMT(BPF_RET, otherwise);
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){length, filter}) != 0)
        example_fail("cannot install a seccomp filter");
}

/* The manual lists these as all that the recorder needs once OpenCL is set up. */
static void allow_only_ordinary_calls(void)
{
    static const unsigned allowed[] = {
        SYS_openat, SYS_close, SYS_read, SYS_pread64, SYS_write, SYS_fstat, SYS_newfstatat,
        SYS_getdents64, SYS_readlinkat, SYS_fallocate, SYS_flock, SYS_brk, SYS_mmap, SYS_munmap,
        SYS_mremap, SYS_mprotect, SYS_madvise, SYS_futex, SYS_getpid, SYS_gettid, SYS_prlimit64,
        SYS_sched_getaffinity, SYS_sigaltstack, SYS_rt_sigprocmask, SYS_clock_gettime,
        SYS_clock_nanosleep,
#ifdef SYS_readlink
        SYS_readlink, SYS_stat, SYS_lstat,
#endif
        /* These are for the program itself. */
        SYS_getrandom, SYS_exit, SYS_exit_group};
    restrict_calls(allowed, sizeof allowed / sizeof *allowed, SECCOMP_RET_ALLOW,
                   SECCOMP_RET_KILL_PROCESS);
}

/* Meets each part of the recorder for the first time, on a thread that is new to it. */
static void *work_in_sandbox(void *data)
{
    enum { LARGE = 2 << 20 };
    const Job *job = data;
    allow_only_ordinary_calls();
    cl_mem buffer = example_buffer(&job->device, CL_MEM_READ_WRITE, LARGE, NULL);
    char *host = calloc(1, LARGE);
    CHECK(clEnqueueWriteBuffer(job->queue, buffer, CL_TRUE, 0, LARGE, host, 0, NULL, NULL));
    /* Unrolled, these would be four call sites, none of which repeats a transfer. */
    for (volatile int i = 0; i < 4; i++) {
        CHECK(clEnqueueReadBuffer(job->queue, buffer, CL_FALSE, 0, LARGE, host, 0, NULL, NULL));
        CHECK(clFinish(job->queue));
    }
    job_run(job, 3000);
    cl_event event;
    job_launch(job, 0, NULL, &event);
    while (status_of(event) > CL_COMPLETE)
        usleep(100);
    free(host);
    return NULL;
}

void scenario_sandboxed(const char *argument)
{
    (void)argument;
    Job job = job_open(0);
    job_run(&job, 1);
    pthread_t thread;
    pthread_create(&thread, NULL, work_in_sandbox, &job);
    pthread_join(thread, NULL);
    allow_only_ordinary_calls();
}

/* Forbids what starting a process takes, before its first OpenCL call. */
void scenario_sandboxed_first(const char *argument)
{
    restrict_calls((const unsigned[]){SYS_wait4, SYS_execve}, 2, SECCOMP_RET_KILL_PROCESS,
                   SECCOMP_RET_ALLOW);
    scenario_run(argument);
}
