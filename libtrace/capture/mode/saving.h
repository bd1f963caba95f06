/* A launch on its way into its file. After the first refusal, all further steps do nothing. */
#pragma once

#include "libtrace/capture/exchange/exchange.h"
#include "libtrace/record/dispatch/mode.h"

typedef struct {
    const void *handle; /* a cl_mem, or the start of an allocation */
    ClgMemoryKind kind;
    ClgSavedObject saved;
} ClgObjectToSave;

typedef struct {
    ClgWantedLaunch *wanted;
    ClgRoute route;
    int file;
    uint64_t file_size;
    cl_context context;
    cl_device_id device;
    cl_command_queue queue; /* our own, so that the program's gets no reads */
    cl_event own_event;     /* that of the launch, if the program asks for none */
    uint64_t memory_bytes;
    uint32_t n_objects;
    ClgObjectToSave objects[CLG_MOST_SAVED_OBJECTS];
} ClgSavingLaunch;

static inline bool clg_saving_goes_on(const ClgSavingLaunch *saving)
{
    return saving->wanted->refusal[0] == '\0';
}

/* The reason is a clause about the launch: "its argument 2 is a pipe". */
void clg_saving_refuse(ClgSavingLaunch *saving, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

void clg_saving_write(ClgSavingLaunch *saving, const void *bytes, size_t size);
void clg_saving_add(ClgSavingLaunch *saving, ClgPieceKind kind, uint64_t index, const void *bytes,
                    size_t size);

/* In objects.c. These two give an object's index, and add it if it is new. */
int64_t clg_saving_add_memory(ClgSavingLaunch *saving, cl_mem memory);
int64_t clg_saving_add_allocation(ClgSavingLaunch *saving, ClgMemoryView allocation);

/* Adds the allocations that any aligned word of the bytes points into. */
void clg_saving_follow_pointers(ClgSavingLaunch *saving, const void *bytes, size_t size);

/* Writes what all objects hold now. With CLG_PIECE_BEFORE it first writes each object, and also
 * adds those that they point to. */
void clg_saving_add_contents(ClgSavingLaunch *saving, ClgPieceKind when);

/* In arguments.c. */
void clg_saving_add_arguments(ClgSavingLaunch *saving, const ClgEnqueue *enqueue);
