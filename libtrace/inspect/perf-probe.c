#include "libtrace/inspect/perf-probe.h"

#include "libtrace/inspect/descriptors.h"
#include "libtrace/model/model.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
    RING_SIZE = 64 * 1024,
    COPIED_STACK_SIZE = 32 * 1024,
    DELAY_NS = 50000,
    /* Most users get no copy while the thread is in the kernel, and the timer then repeats. */
    LONG_DELAY_NS = 1000000,
};

/* perf's bits for the registers that are copied, and DWARF's number for each in that order. */
#ifdef __x86_64__
#define COPIED_REGISTERS 0xff01ff

static unsigned dwarf_number(unsigned index)
{
    static const uint8_t numbers[CLG_N_REGISTERS] = {0, 3, 2,  1,  4,  5,  6,  7, 16,
                                                     8, 9, 10, 11, 12, 13, 14, 15};
    return numbers[index];
}
#else
#define COPIED_REGISTERS (((uint64_t)1 << CLG_N_REGISTERS) - 1)

static unsigned dwarf_number(unsigned index)
{
    return index;
}
#endif

typedef struct {
    struct perf_event_header header;
    uint64_t time;
    uint64_t abi;
    uint64_t registers[CLG_N_REGISTERS];
    uint64_t stack_size;
    char stack[COPIED_STACK_SIZE];
    uint64_t filled_size;
} Sample;

struct ClgPerfProbe {
    int fd;
    struct perf_event_mmap_page *ring;
    bool is_requested;
    uint64_t delay_ns;
};

static size_t mapping_size(void)
{
    return (size_t)getpagesize() + RING_SIZE;
}

ClgPerfProbe *clg_perf_probe_open(pid_t tid)
{
    struct perf_event_attr event = {
        .type = PERF_TYPE_SOFTWARE,
        .size = sizeof event,
        .config = PERF_COUNT_SW_CPU_CLOCK,
        .sample_period = DELAY_NS,
        .sample_type = PERF_SAMPLE_TIME | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER,
        .disabled = 1,
        .use_clockid = 1,
        .clockid = CLOCK_MONOTONIC_RAW,
        .sample_stack_user = COPIED_STACK_SIZE,
        .sample_regs_user = COPIED_REGISTERS,
    };
    errno = ENOTSUP;
    if (CLG_MACHINE == EM_NONE)
        return NULL;
    int fd = (int)syscall(SYS_perf_event_open, &event, tid, -1, -1, PERF_FLAG_FD_CLOEXEC);
    event.exclude_kernel = event.exclude_hv = 1;
    if (fd < 0)
        fd = (int)syscall(SYS_perf_event_open, &event, tid, -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (fd < 0)
        return NULL;
    void *ring = clg_descriptor_leaves_any_room(fd)
                     ? mmap(NULL, mapping_size(), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0)
                     : MAP_FAILED;
    if (ring == MAP_FAILED) {
        close(fd);
        errno = EMFILE;
        return NULL;
    }
    return clg_duplicate(&(ClgPerfProbe){fd, ring, false, DELAY_NS}, sizeof(ClgPerfProbe));
}

void clg_perf_probe_close(ClgPerfProbe *probe)
{
    munmap(probe->ring, mapping_size());
    close(probe->fd);
    g_free(probe);
}

void clg_perf_probe_request(ClgPerfProbe *probe)
{
    uint64_t delay_ns = probe->is_requested ? LONG_DELAY_NS : DELAY_NS;
    if (delay_ns != probe->delay_ns)
        ioctl(probe->fd, PERF_EVENT_IOC_PERIOD, &delay_ns);
    probe->delay_ns = delay_ns;
    /* The kernel switches the event off a little after its copy, which can undo the next request.
     */
    if (probe->is_requested)
        ioctl(probe->fd, PERF_EVENT_IOC_ENABLE, 0);
    else
        probe->is_requested = ioctl(probe->fd, PERF_EVENT_IOC_REFRESH, 1) == 0;
}

static void read_ring(const ClgPerfProbe *probe, uint64_t position, void *bytes, size_t size)
{
    const char *data = (const char *)probe->ring + probe->ring->data_offset;
    size_t before_end = MIN(size, RING_SIZE - position % RING_SIZE);
    memcpy(bytes, data + position % RING_SIZE, before_end);
    memcpy((char *)bytes + before_end, data, size - before_end);
}

static void read_sample(const ClgPerfProbe *probe, uint64_t position, ClgStackCopy *copy,
                        int64_t *at_ns)
{
    static Sample sample;
    read_ring(probe, position + offsetof(Sample, filled_size), &sample.filled_size,
              sizeof sample.filled_size);
    size_t size = MIN(sample.filled_size, sizeof sample.stack);
    read_ring(probe, position, &sample, offsetof(Sample, stack) + size);
    *copy = (ClgStackCopy){.stack = sample.stack, .stack_size = size};
    for (unsigned i = 0; i < CLG_N_REGISTERS; i++)
        clg_stack_copy_set(copy, dwarf_number(i), sample.registers[i]);
    *at_ns = (int64_t)sample.time;
}

bool clg_perf_probe_take(ClgPerfProbe *probe, ClgStackCopy *copy, int64_t *at_ns)
{
    bool found = false;
    uint64_t head = __atomic_load_n(&probe->ring->data_head, __ATOMIC_ACQUIRE);
    struct perf_event_header header;
    for (uint64_t tail = probe->ring->data_tail; tail < head; tail += header.size) {
        read_ring(probe, tail, &header, sizeof header);
        probe->is_requested &= header.type != PERF_RECORD_SAMPLE;
        if (!found && header.type == PERF_RECORD_SAMPLE && header.size == sizeof(Sample)) {
            read_sample(probe, tail, copy, at_ns);
            found = true;
        }
    }
    __atomic_store_n(&probe->ring->data_tail, head, __ATOMIC_RELEASE);
    /* If the copy came just before a repeated request, the event now runs without a limit. */
    if (found && probe->delay_ns == LONG_DELAY_NS)
        ioctl(probe->fd, PERF_EVENT_IOC_DISABLE, 0);
    return found;
}
