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

/* The fixed program has no finding, and is faster by what the slow one's findings predict. */
void expect_prediction(const Run *slow, Sim *fixed);

void expect_words(const char *text, const char *words);
void expect_evidence(const ClgFinding *finding, const char *words);
void expect_near(ClgTime value, ClgTime expected, double tolerance);
