/* Turns the accesses of a team's work-items into requests, and tallies those. */
#pragma once

#include "libtrace/kernel/lines/simulator.h"
#include "libtrace/kernel/lines/tally.h"

/* An instruction of the kernel. */
typedef struct {
    ClgInstructionFacts facts;
    ClgLineTally *line;
    uint32_t number;  /* in the order in which they were met */
    uint32_t in_item; /* how often the running work-item has executed it since the last barrier */
    uint32_t in_team; /* the most that one of its team has */
} ClgInstruction;

typedef struct ClgRequests ClgRequests;

ClgRequests *clg_requests_new(void);

/* `item` is the work-item's number in its group. */
void clg_requests_add(ClgRequests *requests, const ClgInstruction *instruction, uint32_t item,
                      const ClgTouch *touch);

/* Call it when a team has reached a barrier or its end. */
void clg_requests_end_team(ClgRequests *requests);
void clg_requests_end_group(ClgRequests *requests);

/* The bytes that so many times the work so far would read and write, each counted once. */
int64_t clg_requests_least_bytes(const ClgRequests *requests, double factor);
