/* A thread-safe map from a handle to a small value. Never call the driver while a slot is held:
 * the driver may be running a callback that needs it. */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum { CLG_TABLE_SHARDS = 32, CLG_TABLE_VALUE_SIZE = 56 };

typedef struct ClgTableEntry ClgTableEntry;

typedef struct {
    _Alignas(64) pthread_mutex_t lock;
    ClgTableEntry *entries;
    uint32_t capacity;
    uint32_t count;
} ClgTableShard;

/* All zeros is an empty table. */
typedef struct {
    ClgTableShard shards[CLG_TABLE_SHARDS];
} ClgTable;

typedef struct {
    ClgTableShard *shard;
    void *value; /* NULL if the key is absent, and then nothing is held */
} ClgSlot;

ClgSlot clg_table_find(ClgTable *table, const void *key);

/* As clg_table_find, but adds a value of zeros if there is none. If memory runs out, the mode
 * stops and the value is NULL. */
ClgSlot clg_table_add(ClgTable *table, const void *key);

static inline void clg_slot_unlock(ClgSlot slot)
{
    if (slot.shard != NULL)
        pthread_mutex_unlock(&slot.shard->lock);
}

void clg_slot_remove(ClgSlot slot); /* and unlock */

/* Copies a value out, and returns whether there was one. */
static inline bool clg_table_get(ClgTable *table, const void *key, void *value, size_t size)
{
    ClgSlot slot = clg_table_find(table, key);
    if (slot.value != NULL)
        memcpy(value, slot.value, size);
    clg_slot_unlock(slot);
    return slot.value != NULL;
}

static inline void clg_table_set(ClgTable *table, const void *key, const void *value, size_t size)
{
    ClgSlot slot = clg_table_add(table, key);
    if (slot.value != NULL)
        memcpy(slot.value, value, size);
    clg_slot_unlock(slot);
}

/* A key for a hash. It is never NULL. */
static inline const void *clg_hash_key(uint64_t hash)
{
    return (const void *)(uintptr_t)(hash | 1);
}

/* A key for a number other than 0. */
static inline const void *clg_number_key(uint32_t number)
{
    return (const void *)(uintptr_t)number;
}

static inline uint64_t clg_hash_word(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0x9e3779b97f4a7c15;
    return hash ^ (hash >> 32);
}

uint64_t clg_hash_bytes(uint64_t hash, const void *bytes, size_t size);
