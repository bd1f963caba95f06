/* The small files in which the kernel describes a process. */
#pragma once

#include <stddef.h>

/* Reads the start of a file, and returns how many bytes it got; 0 if it cannot. */
size_t clg_read_proc_file(const char *path, char *buffer, size_t capacity);

/* A number that grows whenever this thread gets another seccomp filter. */
long clg_count_seccomp_filters(void);
