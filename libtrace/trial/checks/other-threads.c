#include "libtrace/trial/checks/other-threads.h"

#include "libtrace/record/base/linker.h"
#include "libtrace/spool/task-id.h"
#include "libtrace/trial/calls/call.h"

#include <dirent.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <unistd.h>

enum { MOST_DRIVER_THREADS = 4096 };

static CLG_THREAD_LOCAL int n_calls;

/* Threads are known by their CPU clocks. One that does not fit is taken for the program's. */
CLG_PER_PROCESS static pthread_mutex_t lock;
CLG_PER_PROCESS static clockid_t driver_threads[MOST_DRIVER_THREADS];
CLG_PER_PROCESS static uint32_t n_driver_threads;
CLG_PER_PROCESS static _Atomic bool has_program_threads;
CLG_PER_PROCESS static ClgTaskId self;

CLG_PER_PROCESS static struct {
    _Atomic bool is_open;
    bool is_counted;
    clockid_t thread;
    uint64_t others;
} stretch;

/* The kernel's name for the clock of any thread of this process, as pthread_getcpuclockid has it.
 */
static clockid_t clock_of_thread(pid_t thread)
{
    return (clockid_t)(~(unsigned)thread << 3 | 6);
}

static bool is_drivers(clockid_t thread)
{
    for (uint32_t i = 0; i < n_driver_threads; i++) {
        if (driver_threads[i] == thread)
            return true;
    }
    return false;
}

void clg_threads_count_call(int change)
{
    n_calls += change;
}

void clg_threads_note_other_code(void)
{
    if (stretch.is_open)
        clg_plan->found.n_shared_watches++;
}

/* The lock is held until a driver's thread is listed, since that may start others at once. */
CLG_EXPORT int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                              void *(*run)(void *), void *data)
{
    static __typeof__(pthread_create) *_Atomic next;
    if (next == NULL)
        next = clg_real_dlsym(RTLD_NEXT, "pthread_create");
    pthread_mutex_lock(&lock);
    if (n_calls == 0 && !is_drivers(clock_of_thread(clg_thread_id()))) {
        pthread_mutex_unlock(&lock);
        has_program_threads = true;
        clg_threads_note_other_code();
        return next(thread, attributes, run, data);
    }
    int error = next(thread, attributes, run, data);
    if (error == 0 && n_driver_threads < MOST_DRIVER_THREADS &&
        pthread_getcpuclockid(*thread, &driver_threads[n_driver_threads]) == 0)
        n_driver_threads++;
    pthread_mutex_unlock(&lock);
    return error;
}

/* It changes whenever another thread of the program's runs or ends. 0 if that is not known. */
static uint64_t hash_other_threads(void)
{
    DIR *folder = opendir("/proc/self/task");
    if (folder == NULL)
        return 0;
    uint64_t hash = 0;
    if (self.own == 0)
        self = clg_own_task_id();
    pthread_mutex_lock(&lock);
    for (const struct dirent *entry; (entry = readdir(folder)) != NULL;) {
        pid_t tid = clg_thread_id_in(self, (pid_t)strtol(entry->d_name, NULL, 10)).own;
        clockid_t thread = clock_of_thread(tid);
        struct timespec time;
        if (tid != 0 && thread != stretch.thread && !is_drivers(thread) &&
            clock_gettime(thread, &time) == 0)
            hash =
                clg_hash_word(clg_hash_word(hash, (uint64_t)time.tv_sec), (uint64_t)time.tv_nsec);
    }
    pthread_mutex_unlock(&lock);
    closedir(folder);
    return hash | 1;
}

/* A stretch is counted as it begins, so that it also counts if the process dies in it. */
void clg_threads_set_at_stake(bool is_at_stake)
{
    if (atomic_exchange(&stretch.is_open, is_at_stake) == is_at_stake)
        return;
    if (is_at_stake)
        stretch.is_counted = has_program_threads;
    if (!stretch.is_counted)
        return;
    if (is_at_stake) {
        clg_plan->found.n_shared_watches++;
        stretch.thread = clock_of_thread(clg_thread_id());
        stretch.others = hash_other_threads();
    } else if (stretch.others != 0 && stretch.others == hash_other_threads()) {
        clg_plan->found.n_shared_watches--;
    }
}
