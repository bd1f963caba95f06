/* Programs that wait in a loop while host memory is at stake. Their words say where that memory
 * lies, and what the host does with it after each wait. */
#include "tests/support/usm.h"
#include "tests/trial/simulated-time.h"
#include "tests/trial/subject/subject.h"

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { RARE_ROUND = 29 };

static void on_crash(int number)
{
    _exit(number);
}

static struct {
    sem_t is_asked;
    sem_t has_looked;
    const cl_uint *value;
    cl_uint sum;
} helper;

static void *help(void *unused)
{
    while (sem_wait(&helper.is_asked) == 0) {
        if (helper.value != NULL)
            helper.sum += *helper.value; /* [thread] */
        sem_post(&helper.has_looked);
    }
    return unused;
}

static void ask_helper(const cl_uint *value)
{
    helper.value = value;
    sem_post(&helper.is_asked);
    sem_wait(&helper.has_looked);
}

static void start_helper(void)
{
    sem_init(&helper.is_asked, 0, 0);
    sem_init(&helper.has_looked, 0, 0);
    pthread_create(&(pthread_t){0}, NULL, help, NULL);
}

typedef enum {
    NOTHING,
    FEEDBACK,
    SYSTEM_CALL,
    STREAM,
    ARGUMENT,
    BUFFER,
    THREAD,
    BUSY_THREAD,
    RARE,
    LATE_HANDLER,
    N_USES
} Use;

static Use find_use(void)
{
    static const char *const words[N_USES] = {"",         "feedback",    "write",  "fwrite",
                                              "argument", "buffer",      "thread", "busy-thread",
                                              "rare",     "late-handler"};
    Use use = N_USES - 1;
    while (use > NOTHING && !has_word(words[use]))
        use--;
    return use;
}

static void use_value(const Job *job, Use use, const cl_uint *value, int round, FILE *sink)
{
    static volatile cl_uint seen;
    if (use == FEEDBACK)
        SET_ARG(job->kernel, 2, cl_uint, *value / 7); /* [feedback] */
    else if (use == SYSTEM_CALL)
        seen = (cl_uint)write(fileno(sink), value, sizeof *value); /* [write] */
    else if (use == STREAM)
        seen = (cl_uint)fwrite(value, sizeof *value, 1, sink); /* [fwrite] */
    else if (use == ARGUMENT)
        CHECK(clSetKernelArg(job->kernel, 2, sizeof *value, value)); /* [argument] */
    else if (use == BUFFER)
        CHECK(clReleaseMemObject(clCreateBuffer(/* [buffer] */ job->device.context,
                                                CL_MEM_COPY_HOST_PTR, sizeof *value,
                                                (void *)(uintptr_t)value, NULL)));
    else if (use == THREAD || use == BUSY_THREAD)
        ask_helper(use == THREAD ? value : NULL);
    else if (use == RARE && round == RARE_ROUND)
        seen = *value; /* [rare] */
    else if (use == LATE_HANDLER)
        signal(SIGSEGV, on_crash);
    (void)seen;
}

/* Reads one value each round, into an array on the "stack", in "static" memory, or on the heap. */
static cl_uint gathers(const Job *job)
{
    static cl_uint in_static[MOST_ROUNDS];
    cl_uint on_stack[MOST_ROUNDS];
    cl_uint *on_heap = counting_array(MOST_ROUNDS);
    cl_uint *values = has_word("stack") ? on_stack : has_word("static") ? in_static : on_heap;
    Use use = find_use();
    FILE *sink = fopen("/dev/null", "w");
    if (sink == NULL)
        example_fail("cannot open /dev/null");
    if (has_word("handler"))
        signal(SIGSEGV, on_crash);
    if (use == THREAD || use == BUSY_THREAD)
        start_helper();
    bool prints = has_word("printing");
    int n_rounds = count_rounds();
    for (int round = 0; round < n_rounds; round++) {
        LAUNCH(job->queue, job->kernel);
        READ(job->queue, job->values, 1, &values[round]);
        use_value(job, use, &values[round], round, sink);
        if (prints)
            fprintf(stderr, "round %d\n", round);
    }
    cl_uint sum = checksum(values, (size_t)n_rounds) + helper.sum;
    fclose(sink);
    free(on_heap);
    return sum;
}

/* The same in an inner loop, after which the host looks at the values. */
static cl_uint batches(const Job *job)
{
    enum { BATCHES = 5 };
    cl_uint *values = counting_array(ROUNDS);
    cl_uint sum = 0;
    for (cl_uint batch = 0; batch < BATCHES; batch++) {
        CHECK(clFlush(job->queue)); /* [batch] */
        for (int round = 0; round < ROUNDS; round++) {
            LAUNCH(job->queue, job->kernel);
            READ(job->queue, job->values, 1, &values[round]);
        }
        sum += checksum(values, ROUNDS);
        pass_time(has_word("slowly") ? 4 * LONG_NS : 0);
    }
    free(values);
    return sum;
}

static __attribute__((noinline)) void write_from_frame(const Job *job, cl_mem input, cl_uint value)
{
    cl_uint frame[8192];
    frame[0] = value;
    WRITE(job->queue, input, 1, frame);
}

/* Writes one value each round. Its memory is "refilled", "freed", left with its "frame", or kept.
 */
static cl_uint uploads(const Job *job)
{
    enum { BLOCK = 2048 };
    cl_mem input = counting_buffer(&job->device, ITEMS);
    SET_ARG(job->kernel, 1, cl_mem, input);
    cl_uint *blocks[ROUNDS];
    for (cl_uint round = 0; round < ROUNDS; round++)
        blocks[round] = counting_array(BLOCK);
    bool refills = has_word("refilled");
    bool frees = has_word("freed");
    bool uses_frame = has_word("frame");
    for (cl_uint round = 0; round < ROUNDS; round++) {
        /* The allocator does not touch the middle of a block. */
        cl_uint *source = refills ? blocks[0] : blocks[round] + BLOCK / 2 + round;
        if (refills)
            *source = round; /* [refilled] */
        if (uses_frame)
            write_from_frame(job, input, round);
        else
            WRITE(job->queue, input, 1, source);
        if (frees)
            free(blocks[round]);         /* [freed] */
        LAUNCH(job->queue, job->kernel); /* [frame] */
    }
    CHECK(clFinish(job->queue));
    for (cl_uint round = 0; round < ROUNDS && !frees; round++)
        free(blocks[round]);
    return 0;
}

/* The host can read what the kernel writes, as it is in a "host-pointer" buffer, in one that stays
 * "mapped", in "svm", or anywhere that the kernel may reach. With "peeking", it does. */
static cl_uint shares(const Job *job)
{
    enum { BYTES = ITEMS * sizeof(cl_uint) };
    static cl_uint array[ITEMS];
    cl_uint *shared = array;
    cl_mem buffer = NULL;
    if (has_word("host-pointer")) {
        buffer = example_buffer(&job->device, CL_MEM_USE_HOST_PTR, BYTES, array);
        SET_ARG(job->kernel, 0, cl_mem, buffer);
    } else if (has_word("mapped")) {
        shared = clEnqueueMapBuffer(job->queue, job->values, CL_TRUE, CL_MAP_READ, 0, BYTES, 0,
                                    NULL, NULL, NULL);
    } else if (has_word("svm")) {
        shared = clSVMAlloc(job->device.context, CL_MEM_READ_WRITE, BYTES, 0);
        CHECK(clEnqueueSVMMemFill(job->queue, shared, &(cl_uint){0}, 4, BYTES, 0, NULL, NULL));
        CHECK(clSetKernelArgSVMPointer(job->kernel, 0, shared));
    } else {
        CHECK(clSetKernelExecInfo(job->kernel, CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL,
                                  sizeof(cl_bool), &(cl_bool){CL_TRUE}));
    }
    bool peeks = has_word("peeking");
    volatile cl_uint seen = 0;
    for (int round = count_rounds(); round > 0; round--) {
        LAUNCH(job->queue, job->kernel);
        CHECK(clFinish(job->queue));
        if (peeks)
            seen = shared[1]; /* [peeking] */
    }
    (void)seen;
    if (has_word("svm"))
        CHECK(clEnqueueSVMMap(job->queue, CL_TRUE, CL_MAP_READ, shared, BYTES, 0, NULL, NULL));
    return buffer != NULL ? read_checksum(job->queue, buffer) : 0;
}

const Program memory_programs[] = {
    {"gathers", gathers}, {"batches", batches}, {"uploads", uploads}, {"shares", shares}, {0}};
