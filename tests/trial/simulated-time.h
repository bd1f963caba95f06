/* The clock that tests/fake-icd/time-shim.c gives all processes of a test. While it stands still,
 * nanosleep moves it on in a program that has this. */
#pragma once

#include <stdint.h>

void pass_time(int64_t ns);
int64_t read_time(void);
