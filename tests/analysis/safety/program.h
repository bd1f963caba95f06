/* Made-up programs that compute a result, so that a fix can be seen to change it. Threads take
 * turns, handing over in a way that no trace shows. */
#pragma once

#include "tests/analysis/simulator.h"

/* A program has a loop, and a round before and after it. Memory has a piece for each round. */
enum { N_ROUNDS = 12, N_PIECES = N_ROUNDS, MOST_QUEUES = 3, MOST_OPERATIONS = 768 };

enum {
    NO_MEMORY,
    FIRST_BUFFER,
    IN_PLACE = FIRST_BUFFER + 4,     /* a buffer that the host uses with no transfer */
    FIRST_ARRAY,                     /* of the host */
    FIRST_MAPPING = FIRST_ARRAY + 3, /* one for each ordinary buffer */
    PENDING = FIRST_MAPPING + IN_PLACE -
              FIRST_BUFFER, /* changes while a command buffer runs that may not be pending twice */
    STATE,                  /* all that the host has computed */
    FIRST_SCRATCH,          /* a buffer for each round */
    FIRST_GLOBALS = FIRST_SCRATCH + N_ROUNDS, /* the variables of each round's program */
    N_MEMORIES = FIRST_GLOBALS + N_ROUNDS,
};

typedef struct {
    int memory;
    int first; /* pieces */
    int count;
} Place;

typedef enum {
    OP_NOTHING,
    OP_HOST, /* computes `to` from `from` */
    OP_COMMAND,
    OP_FINISH,
    OP_WAIT,
    OP_POLL,
    OP_CREATE,  /* `to` */
    OP_RELEASE, /* `from`, and spoils `to` */
    OP_BUILD,   /* zeroes `to` */
} OperationKind;

typedef struct {
    OperationKind kind;
    uint32_t line;
    int thread;
    int queue;
    int event; /* the earlier command that it waits for, plus one */
    ClgTime ns;
    Place from;
    Place to;
    bool updates; /* the new value of `to` depends on the old */

    /* Of a command. */
    ClgCommandKind command;
    bool blocking;
    Place hidden;     /* which it updates out of the trace's sight */
    bool takes_state; /* as a plain argument */
    bool from_is_writable;

    /* What a fix makes of a command. */
    bool is_dropped;   /* it does nothing, and its event orders nothing */
    int merged_into;   /* the later command that does its work, plus one */
    bool leaves_queue; /* it does not follow those before it */
} Operation;

typedef enum {
    ORDER_AS_WRITTEN,
    ORDER_LISTED_MEMORY, /* which the trace shows */
    ORDER_ALL_MEMORY,    /* but only among the commands of one thread */
} AddedOrder;

typedef enum { IN_PLACE_HOST_POINTER, IN_PLACE_SVM, IN_PLACE_MAPPED } InPlace;

typedef struct {
    Operation operations[MOST_OPERATIONS];
    int n_operations;
    int n_queues;
    bool out_of_order[MOST_QUEUES];
    InPlace in_place;
    bool scratch_is_usm;
    bool compares_all; /* else the recorder leaves out the contents of some transfers */
    SimDriver driver;
    ClgDeviceType device_type;
    AddedOrder added_order; /* events that a fix puts between commands that share memory */
} Program;

typedef struct {
    uint64_t words[MOST_OPERATIONS / 64];
} Commands;

/* For each operation: the commands that have surely ended before the host makes it, and before its
 * own command starts. */
typedef struct {
    Commands before_call[MOST_OPERATIONS];
    Commands before_start[MOST_OPERATIONS];
} Order;

/* What an operation had to work with, as digests. */
typedef struct {
    uint64_t all;
    uint64_t first_piece;
    uint64_t argument;
} Input;

/* A correct program: its result is the same however its commands are scheduled. */
Program *program_generate(guint32 seed);

/* With `awaited`, the host also waits for all that it waits for in that order. */
Order *program_order(const Program *program, const Order *awaited);

/* Finds a command and a later operation that share memory and that nothing orders. */
bool program_find_race(const Program *program, const Order *order, int *command, int *later);

/* Runs each command as soon as it is enqueued. `inputs` is NULL, or gets one for each operation. */
uint64_t program_run(const Program *program, Input *inputs);

/* Whether it has that result in schedules that swap every pair of things that may be swapped. */
bool program_always_gives(const Program *program, const Order *order, uint64_t result);

/* `operations` gets the operation of each call, or -1. */
ClgModel *program_trace(const Program *program, GArray *operations);

void program_print(const Program *program);
