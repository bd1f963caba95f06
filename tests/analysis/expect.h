/* Assertions about the findings for simulated programs. */
#pragma once

#include "tests/analysis/simulator.h"

/* A simulator with one device of the given type and 4 compute units, and two of each object. */
typedef struct {
    Sim *sim;
    SimDevice device;
    SimQueue queues[2];
    SimBuffer buffers[2];
} Rig;

Rig rig_new(SimDriver driver, ClgDeviceType type);

/* A kernel of one work-group on one of the queues that writes the buffer of the same number. */
SimCommand rig_kernel(const Rig *rig, int lane, ClgTime ns);
SimCommand rig_transfer(const Rig *rig, int lane, ClgCommandKind kind, ClgTime ns, bool blocking);

/* A kernel that fills the device. */
SimCommand rig_wide_kernel(const Rig *rig, int lane, ClgTime ns);

/* A blocking transfer at 4 GB/s, between the start of a buffer and a host array. Arrays count from
 * 1 and lie far apart. Transfers with the same `content` move the same bytes. */
SimCommand rig_move(const Rig *rig, ClgCommandKind kind, SimBuffer buffer, int64_t bytes, int array,
                    uint32_t content);

/* Owns a model and its analysis. */
typedef struct {
    ClgModel *model;
    ClgAnalysis *analysis;
} Run;

Run run_analyse(Sim *sim);
void run_clear(Run *run);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Run, run_clear)

/* The run has exactly these rules, largest saving first: "late-flush busy-polling". */
void expect_rules(const Run *run, const char *rules);
void expect_no_finding(Sim *sim);

/* The run has one finding, which is returned. */
const ClgFinding *expect_finding(const Run *run, const char *rule, uint32_t line, uint32_t count);

/* The same for leads. */
void expect_leads(const Run *run, const char *rules);
const ClgFinding *expect_lead(const Run *run, const char *rule, uint32_t line, uint32_t count);

/* The first finding or lead of a rule, or NULL. */
const ClgFinding *run_find(const Run *run, const char *rule);
void expect_absent(Sim *sim, const char *rule);

/* `words` is NULL for a fix that is safe. */
void expect_condition(const ClgFinding *finding, const char *words);

/* The fixed program has no finding, and is faster by what the slow one's findings predict. */
void expect_prediction(const Run *slow, Sim *fixed);

void expect_words(const char *text, const char *words);
void expect_no_words(const char *text, const char *words);
void expect_evidence(const ClgFinding *finding, const char *words);
void expect_near(ClgTime value, ClgTime expected, double tolerance);
