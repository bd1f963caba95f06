/* The words for what the host did, the same in every front end. */
#pragma once

#include "libtrace/summary/steps.h"

/* "load at main.py:12", "between main.c:10 and main.c:14", or "save at io.c:9 (teardown)". */
const char *clg_phrase_idle_code(const ClgModel *model, const ClgIdleCode *code);

/* Whether a line is worth showing: it takes over 1/`part` of the working time. In start-up and
 * teardown it must take that much of the run, and be known by a stack. */
bool clg_idle_code_matters(const ClgAnalysis *analysis, const ClgIdleCode *code, int part);

/* The function that takes most of start-up, host work or teardown: "2.00 s in save". NULL if no
 * stack shows one that takes a large share. */
const char *clg_phrase_hot_spot(const ClgAnalysis *analysis, ClgPart part);

/* "main at main.py:21" */
const char *clg_phrase_loop(const ClgModel *model, const ClgLoop *loop);

/* "200 steps of 5.00 ms (median; 95% within 6.00 ms) from main at main.py:21" */
const char *clg_phrase_steps(const ClgModel *model, const ClgLoop *loop);

/* "5.00 ms = running 60%, waiting for the device 40%; it enqueues ..." */
const char *clg_phrase_step(const ClgModel *model, const ClgStepProfile *profile);

/* "main.py:8 (+20.0 ms, 150 more calls), ...", of an excess; NULL if nothing stands out. */
const char *clg_phrase_excess(const ClgModel *model, const ClgStepProfile *excess);

/* "3 slow steps, from 31.0 s to 34.0 s, take 20.0 ms more: ..."; NULL if none is slow. */
const char *clg_phrase_slow_steps(const ClgModel *model, const ClgLoop *loop);

/* What fills a span of a thread, or of one that it waits for: "load at main.py:12 (running, 90%)".
 */
const char *clg_phrase_filling(const ClgHost *host, ClgIndex thread, ClgSpan span);

/* The longest idle stretch of a device with one cause, within a span; NULL if there is none. */
const ClgGap *clg_find_largest_gap(const ClgAnalysis *analysis, ClgSpan span);

/* "12.0 ms at 1.20 s: the host was sleeping, in ..." */
const char *clg_phrase_gap(const ClgAnalysis *analysis, const ClgGap *gap);

/* Of a model that is a window: "1.00 s of the trace, from 2.00 s to 3.00 s." */
const char *clg_phrase_window(const ClgModel *model);

/* What the trace holds of a longer run, in sentences; NULL if it holds all. */
const char *clg_phrase_extent(const ClgAnalysis *analysis);
