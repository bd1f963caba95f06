/* The program of a captured kernel: what the compiler was given, and where that came from. */
#pragma once

#include "libtrace/capture/exchange/exchange.h"

#include <glib.h>

/* A stretch of a text that is also in a file. */
typedef struct {
    int64_t offset;
    int64_t length;
    int64_t first_line; /* in the file */
    char *path;
} ClgOrigin;

typedef struct {
    char *path; /* by which it is included, or beside which its headers lie; may be NULL */
    char *text;
    GArray *origins; /* ClgOrigin; they do not overlap */
} ClgSourceText;

/* What one call of the compiler gets. */
typedef struct {
    ClgCodeKind kind;
    GBytes *binary;   /* or IL; NULL for source */
    GPtrArray *texts; /* ClgSourceText: the source and then its headers; else empty */
    char *options;
    char *folder; /* the working directory of the build */
} ClgCodeUnit;

typedef struct {
    GPtrArray *units;
    char *link_options; /* NULL if its one unit is built without a link */
} ClgKernelCode;

ClgKernelCode *clg_code_new(void);
ClgKernelCode *clg_code_copy(const ClgKernelCode *code);
void clg_code_free(ClgKernelCode *code);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClgKernelCode, clg_code_free)

ClgCodeUnit *clg_code_add_unit(ClgKernelCode *code, ClgCodeKind kind);

/* Copies both strings. */
ClgSourceText *clg_unit_add_text(ClgCodeUnit *unit, const char *path, const char *text);
void clg_text_add_origin(ClgSourceText *text, ClgOrigin origin);

/* The header's index in `texts`, or 0 if the unit has none of that path. */
guint clg_unit_find_header(const ClgCodeUnit *unit, const char *path);

/* The texts of all units are numbered in order. NULL past the last. */
ClgSourceText *clg_code_text(const ClgKernelCode *code, uint32_t number);

bool clg_code_is_source(const ClgKernelCode *code);
bool clg_code_has_option(const ClgKernelCode *code, const char *option);
void clg_code_add_options(ClgKernelCode *code, const char *options);
void clg_code_remove_option(ClgKernelCode *code, const char *option);

/* NOLINTBEGIN(bugprone-macro-parentheses): a type and a name cannot have them */
#define CLG_FOR_EACH(Type, item, array)                                                            \
    for (Type **item##_at = (Type **)(array)->pdata, *item;                                        \
         (array)->len > 0 && item##_at < (Type **)(array)->pdata + (array)->len &&                 \
         (item = *item##_at) != NULL;                                                              \
         item##_at++)
/* NOLINTEND(bugprone-macro-parentheses) */
