/* The interface of libclgantt-oclgrind.so, a plugin by which C code steps through a kernel in
 * Oclgrind. Needs only libc. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    CLG_WORK_NONE, /* a real device needs no instruction for it */
    CLG_WORK_PLAIN,
    CLG_WORK_COSTLY, /* a division, a root or a transcendental function */
    CLG_WORK_ACCESS, /* its cost follows from the memory that it touches */
} ClgWork;

typedef enum {
    CLG_INDEX_FIXED,
    CLG_INDEX_OF_LOOP, /* a compiler that unrolls the loop makes it fixed */
    CLG_INDEX_OF_DATA,
} ClgIndexKind;

typedef struct {
    const char *file; /* has no NUL */
    unsigned file_length;
    unsigned line; /* 0 where unknown */
    ClgWork work;
    unsigned width; /* of its vector, or 1 */
    unsigned flops; /* for each element */
    bool is_double;
    bool widens; /* a float to a double */
    bool moves_doubles;
    bool reads_constants;
    ClgIndexKind index; /* of a load or a store */
} ClgInstructionFacts;

typedef enum { CLG_ITEM_READY, CLG_ITEM_AT_BARRIER, CLG_ITEM_FINISHED } ClgItemState;
typedef enum { CLG_TOUCH_LOAD, CLG_TOUCH_STORE, CLG_TOUCH_ATOMIC } ClgTouchKind;
typedef enum { CLG_SPACE_PRIVATE, CLG_SPACE_GLOBAL, CLG_SPACE_CONSTANT, CLG_SPACE_LOCAL } ClgSpace;

typedef struct {
    ClgTouchKind kind;
    ClgSpace space;
    uint64_t address;
    uint64_t size;
    uint64_t buffer; /* a small number, in global memory */
    uint64_t buffer_size;
} ClgTouch;

/* All but the first and the last act on the work-item that was selected. */
typedef struct {
    bool (*select)(const uint64_t id[3]); /* its global id, without the offset */
    ClgItemState (*state)(void);
    const void *(*next_instruction)(void);
    void (*step)(void);
    void (*pass_barrier)(void); /* with its whole group */
    void (*describe)(const void *instruction, ClgInstructionFacts *facts);
} ClgSimulator;

typedef struct {
    /* Is called in place of the launch, on a thread of Oclgrind's, and must not return. */
    void (*steer)(const ClgSimulator *simulator);
    void (*touch)(const ClgTouch *touch);
    void (*fail)(const char *message); /* Oclgrind cannot go on; it must not return either */
} ClgSimulatorListener;

/* The plugin's one export for us. Call it before Oclgrind has a context. */
typedef void ClgSimulatorAttach(const ClgSimulatorListener *listener);
#define CLG_SIMULATOR_ATTACH "clg_simulator_attach"
