/* What `clgantt capture` and its injected library tell each other. Needs only libc.
 *
 * Both map the file "request" in a private folder. The process that makes the Nth wanted launch
 * writes it to the file "launch-N" there, as a run of records. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#define CLG_CAPTURE_VARIABLE "CLGANTT_CAPTURE"
#define CLG_REQUEST_NAME "request"
#define CLG_LAUNCH_NAME "launch-%u"

#define CLG_LARGEST_CAPTURE_GIB 4

enum {
    CLG_MOST_WANTED = 4,
    CLG_MOST_SAVED_OBJECTS = 4096,
    CLG_LONGEST_KERNEL_NAME = 4096,
    CLG_LARGEST_SOURCE = 64 << 20,
    CLG_NAME_LIST_SIZE = 4 << 20,
};

typedef struct {
    char kernel[CLG_LONGEST_KERNEL_NAME];
    uint64_t global[3]; /* all 0 for any */
    uint64_t number;    /* from 1, among those launches in all processes */

    _Atomic uint64_t n_seen;
    _Atomic bool is_saved;
    char refusal[512]; /* a clause, or empty */
} ClgWantedLaunch;

/* Strings, each with its NUL. Those that do not fit are left out, but count in `size`. */
typedef struct {
    _Atomic uint64_t size;
    char text[CLG_NAME_LIST_SIZE];
} ClgNameList;

typedef struct {
    uint32_t n_wanted;
    ClgWantedLaunch wanted[CLG_MOST_WANTED];
    ClgNameList kernels;      /* that were launched, with repeats */
    ClgNameList opened_files; /* that were opened for reading, of which some may hold the source */
} ClgCaptureRequest;

/* The numbers of these three enums are part of the capture's file format. */
typedef enum {
    CLG_CODE_SOURCE,
    CLG_CODE_IL,
    CLG_CODE_BINARY,
} ClgCodeKind;

typedef enum {
    CLG_SAVED_BUFFER,
    CLG_SAVED_IMAGE,
    CLG_SAVED_ALLOCATION, /* SVM or USM */
} ClgSavedObjectKind;

typedef enum {
    CLG_SAVED_VALUE,
    CLG_SAVED_SIZE, /* local memory, or a null buffer */
    CLG_SAVED_MEMORY,
    CLG_SAVED_SAMPLER,
} ClgSavedArgumentKind;

/* Each number in the next three is a column of the file. */
typedef struct {
    int64_t number;
    int64_t dimensions;
    int64_t offset[3];
    int64_t global[3];
    int64_t local[3];      /* all 0 where the driver chose */
    int64_t device_type;   /* ClgDeviceType */
    int64_t private_bytes; /* -1 where the driver does not tell */
} ClgSavedLaunch;

typedef struct {
    int64_t kind;
    int64_t storage; /* from the library, an address space: objects in one may overlap */
    int64_t offset;  /* in that */
    int64_t size;    /* 0 for an image that is made from a buffer */
    int64_t flags;
    int64_t image_type;
    int64_t channel_order;
    int64_t channel_type;
    int64_t region[3]; /* as for clEnqueueReadImage */
    int64_t row_pitch; /* these two are of an image that is made from a buffer; else 0 and -1 */
    int64_t buffer;
} ClgSavedObject;

typedef struct {
    int64_t kind;
    int64_t size;
    int64_t object;
    int64_t offset; /* of a pointer in its allocation */
    int64_t normalized;
    int64_t addressing;
    int64_t filter;
} ClgSavedArgument;

/* Texts have no NUL. */
typedef enum {
    CLG_PIECE_LAUNCH,
    CLG_PIECE_DEVICE, /* its name; the index is its handle */
    CLG_PIECE_PLATFORM,
    CLG_PIECE_ARGUMENT,
    CLG_PIECE_VALUE, /* of the last argument */
    CLG_PIECE_OBJECT,
    CLG_PIECE_BEFORE, /* the contents of the object with that index */
    CLG_PIECE_AFTER,

    /* The program. A unit is what one call of the compiler gets. */
    CLG_PIECE_UNIT,    /* begins one; the index is a ClgCodeKind */
    CLG_PIECE_CODE,    /* more of its code; the index is the device of a binary, or 0 */
    CLG_PIECE_OPTIONS, /* these two are of the last unit */
    CLG_PIECE_FOLDER,
    CLG_PIECE_HEADER_PATH,
    CLG_PIECE_HEADER,
    CLG_PIECE_LINK, /* with its options */
} ClgPieceKind;

/* `size` bytes follow, with no padding. */
typedef struct {
    uint64_t kind;
    uint64_t index;
    uint64_t size;
} ClgPieceHead;
