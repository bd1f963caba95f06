/* A fix, as the changes that a programmer would make at the program's call sites. The replay
 * predicts what they gain (replay/fix.c), and a trial can apply them to the running program. */
#pragma once

#include "libtrace/model/model.h"

/* Where a rule chooses between kinds for one line, the later one is the more cautious. */
typedef enum {
    CLG_REMEDY_UNKNOWN, /* for an instance whose rule names its remedies later */

    /* At a wait, or at a blocking enqueue, which is then asked not to block. */
    CLG_REMEDY_DROP_WAIT,
    CLG_REMEDY_WAIT_LESS_OFTEN, /* the same, where the wait brings data */
    CLG_REMEDY_DO_NOT_BLOCK,
    CLG_REMEDY_GATHER_ON_DEVICE,     /* and transfer once, as the driver would block anyway */
    CLG_REMEDY_WAIT_AFTER_HOST_WORK, /* flush here, and wait before the thread's next enqueue */
    CLG_REMEDY_DOUBLE_BUFFER,        /* enqueue the next round before handling this one's data */
    CLG_REMEDY_DEFER_WAIT,           /* flush here, and wait after the enqueue at `other_site` */
    CLG_REMEDY_WAIT_BEFORE_REUSE, /* of two queues, wait for one only when its arrays are needed */
    CLG_REMEDY_STEP_ON_DEVICE,    /* a kernel replaces these reads, writes and waits */
    CLG_REMEDY_SLEEP_BEFORE_WAIT,
    CLG_REMEDY_SLEEP_BETWEEN_POLLS,
    CLG_REMEDY_END_POLLING, /* of an event that cannot complete */

    /* At an enqueue. */
    CLG_REMEDY_FLUSH,        /* after it */
    CLG_REMEDY_DROP_EVENT,   /* that of the enqueue at `other_site`, from its wait list */
    CLG_REMEDY_OWN_QUEUE,    /* it need not follow the commands before it in its queue */
    CLG_REMEDY_THREAD_QUEUE, /* likewise, as all its thread's commands go to a queue of theirs */
    CLG_REMEDY_ALTERNATE_QUEUES, /* it and those behind it go to the other of two queues */
    CLG_REMEDY_OWN_BUFFERS,      /* each of those two queues has its own buffers and arrays */
    CLG_REMEDY_OWN_CONTEXT,      /* for its queue */
    CLG_REMEDY_ENQUEUE_ON_THREAD,
    CLG_REMEDY_LOCAL_SIZE, /* `group_size` work-items in all */
    CLG_REMEDY_MORE_WORK_ITEMS,
    CLG_REMEDY_OPTIMIZE_BUILD, /* that of its kernel's program */
    CLG_REMEDY_CHANGE_KERNEL,
    CLG_REMEDY_FUSE_KERNELS, /* the next launch that stays does its work */
    CLG_REMEDY_REBALANCE,    /* give its device less of the work */

    /* At a transfer. */
    CLG_REMEDY_SKIP_TRANSFER,
    CLG_REMEDY_COPY_ON_DEVICE,  /* the read goes; the write copies what `other_site` read */
    CLG_REMEDY_MERGE_TRANSFERS, /* the next one that stays moves its bytes */
    CLG_REMEDY_REUSE_HOST_MEMORY,
    CLG_REMEDY_PIN_MEMORY,
    CLG_REMEDY_FILL_PINNED_MEMORY, /* for one transfer: produce or use the data there, uncopied */
    CLG_REMEDY_WARM_UP_BUFFERS,    /* use the command's buffers once beforehand; kernels too */

    /* At the calls that make, build or release an object. They go, and an earlier object serves. */
    CLG_REMEDY_REUSE_PROGRAM,
    CLG_REMEDY_REUSE_KERNEL,
    CLG_REMEDY_REUSE_QUEUE,
    CLG_REMEDY_REUSE_CONTEXT, /* with its queues, programs and kernels */
    CLG_REMEDY_REUSE_BUFFER,
    CLG_REMEDY_REFILL_BUFFER, /* the same, and the host's data is written into it */

    /* At the call that makes an object. */
    CLG_REMEDY_BUFFER_FLAGS, /* with `added_flags`, and without `removed_flags` */
    CLG_REMEDY_OWN_PAGES,    /* for the buffer's host memory */
    CLG_REMEDY_KEEP_BINARY,
    CLG_REMEDY_RELEASE_OBJECT, /* after its last use */
    CLG_REMEDY_RELEASE_EVENT,

    /* At any call. */
    CLG_REMEDY_RELEASE_LATER, /* after the wait for the commands that use the object */
    CLG_REMEDY_CALL_EARLIER,  /* before the device is given work */
    CLG_REMEDY_SPEED_UP_HOST, /* the code that runs before it, or in teardown after it */
    CLG_N_REMEDY_KINDS,
} ClgRemedyKind;

/* What the clauses of a finding's condition are about, and so what could settle them. */
typedef enum {
    CLG_CONDITION_HOST_MEMORY = 1 << 0, /* what the host does with data meanwhile */
    CLG_CONDITION_CONTENTS = 1 << 1,    /* equal results settle it, for the same input */
    CLG_CONDITION_ORDER =
        1 << 2, /* a race that the trace cannot see; equal results do not settle it */
    CLG_CONDITION_FAILURES = 1 << 3, /* what the program does when a command fails */
    CLG_CONDITION_GAIN = 1 << 4, /* whether the fix saves time; the result is the same either way */
} ClgConditionKinds;

/* One change at one site. The site's `key` finds it in another run. Each thread has sites of its
 * own, so several remedies of a finding may have the same key. */
typedef struct {
    ClgRemedyKind kind;
    ClgIndex site;
    ClgIndex *calls; /* those of the site that change, in order; at least one */
    uint32_t n_calls;

    /* The remedies with option 0 are together the fix that was replayed. Where the trace cannot
     * tell which change is the cure, each has an option from 1 on, the likeliest first. The
     * remedies of one option are applied together, and without those of other options. */
    uint32_t option;

    /* The waits that change also kept commands in order that share memory, on different queues or
     * on an out-of-order one. Events must take that over. */
    bool needs_events;

    /* Each parameter is set for the kinds that name it above. */
    ClgIndex other_site;
    uint32_t group_size;
    uint64_t added_flags; /* cl_mem_flags */
    uint64_t removed_flags;
} ClgRemedy;

/* Appends a copy of `pattern` to an array of ClgRemedy for each site of the calls, which are given
 * as a bit for each call of the model. */
void clg_remedies_add(GArray *remedies, const ClgModel *model, ClgRemedy pattern,
                      const uint8_t *calls);
GArray *clg_remedies_new(void);

/* The calls of the remedy's site that stay as they are, such as a loop's last wait. Each is given
 * as a uint32_t: how many calls the site had made before it. Takes a pass over the model's calls.
 */
GArray *clg_remedy_list_spared(const ClgModel *model, const ClgRemedy *remedy);

/* Why it cannot be applied to a program from outside, as a sentence; NULL if it can. */
const char *clg_remedy_obstacle(ClgRemedyKind kind);

#define CLG_FOR_REMEDIES(remedy, finding)                                                          \
    for (ClgRemedy * (remedy) = (ClgRemedy *)(void *)(finding)->remedies->data;                    \
         (remedy) != NULL &&                                                                       \
         (remedy) < (ClgRemedy *)(void *)(finding)->remedies->data + (finding)->remedies->len;     \
         (remedy)++)
