/* The tables of a capture's file, whose schema is in save.c. A row is named by its
 * place in its table, from 0. */
#pragma once

#include "libtrace/kernel/file/capture.h"
#include "libtrace/store/store.h"

/* A row of `contents` holds at most this much. */
enum { CLG_CHUNK_BYTES = 1 << 20 };

/* Each list has a column for every number in its struct, in order. */
#define CLG_LAUNCH_COLUMNS                                                                         \
    "number, dimensions, offset_x, offset_y, offset_z, global_x, global_y, global_z, local_x, "    \
    "local_y, local_z, device_type, private_bytes"
#define CLG_OBJECT_COLUMNS                                                                         \
    "kind, storage, offset, size, flags, image_type, channel_order, channel_type, width, height, " \
    "depth, row_pitch, buffer"
#define CLG_ARGUMENT_COLUMNS "kind, size, object, offset, normalized, addressing, filter"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3_stmt, sqlite3_finalize)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3, sqlite3_close)
