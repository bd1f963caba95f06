/* The client's side of NVTX's injection, with its two tables of functions. */
#pragma once

#include "kernels/example.h"

#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>

static void *functions[2][16];

static int get_module(int module, void ****slots, unsigned *count)
{
    static void **pointers[2][16];
    for (int i = 1; i < 16; i++)
        pointers[module == 5][i] = &functions[module == 5][i];
    *slots = pointers[module == 5];
    *count = 16;
    return 1;
}

static const void *get_table(uint32_t id)
{
    static const struct {
        size_t size;
        void *get_module;
    } callbacks = {16, (void *)get_module};
    return id == 1 ? &callbacks : NULL;
}

/* NOLINTNEXTLINE(bugprone-macro-parentheses): they are parts of a type */
#define NVTX(table, number, Result, parameters) ((Result(*) parameters)functions[table][number])

static void start_nvtx(void)
{
    void *library = dlopen(getenv("NVTX_INJECTION64_PATH"), RTLD_LAZY);
    int (*start)(const void *(*)(uint32_t)) =
        (int (*)(const void *(*)(uint32_t)))dlsym(library, "InitializeInjectionNvtx2");
    if (!start(get_table))
        example_fail("NVTX was refused");
}
