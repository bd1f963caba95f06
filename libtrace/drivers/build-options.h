/* The words of an OpenCL program's build options. Needs only libc. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define CLG_NO_OPTIMIZATION "-cl-opt-disable"
#define CLG_SINGLE_CONSTANTS "-cl-single-precision-constant"

/* A piece of a longer text. */
typedef struct {
    const char *first;
    size_t length;
} ClgWord;

/* Takes the next word from `*rest`, with any quotes in it. Its length is 0 after the last. */
ClgWord clg_options_next(const char **rest);

bool clg_word_is(ClgWord word, const char *text);

/* `options` may be NULL. */
bool clg_options_have(const char *options, const char *option);

/* Overwrites the option with spaces. */
void clg_options_blank(char *options, const char *option);
