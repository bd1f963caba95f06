#include "libtrace/record/base/table.h"

#include "libtrace/record/base/process.h"

#include <stdlib.h>
#include <string.h>

struct ClgTableEntry {
    uint64_t value[CLG_TABLE_VALUE_SIZE / sizeof(uint64_t)];
    const void *key; /* NULL where empty */
};

uint64_t clg_hash_bytes(uint64_t hash, const void *bytes, size_t size)
{
    const char *at = bytes;
    uint64_t word;
    for (; size >= sizeof word; size -= sizeof word, at += sizeof word) {
        memcpy(&word, at, sizeof word);
        hash = clg_hash_word(hash, word);
    }
    for (word = size; size > 0; size--)
        word = word << 8 | (uint8_t)*at++;
    return clg_hash_word(hash, word);
}

static uint64_t hash_of(const void *key)
{
    return clg_hash_word(0, (uintptr_t)key);
}

static ClgTableShard *lock_shard(ClgTable *table, const void *key)
{
    ClgTableShard *shard = &table->shards[(hash_of(key) >> 56) % CLG_TABLE_SHARDS];
    pthread_mutex_lock(&shard->lock);
    return shard;
}

/* The key's entry, or the empty one where it belongs. */
static ClgTableEntry *probe(const ClgTableShard *shard, const void *key)
{
    uint32_t mask = shard->capacity - 1;
    uint32_t at = (uint32_t)hash_of(key) & mask;
    while (shard->entries[at].key != NULL && shard->entries[at].key != key)
        at = (at + 1) & mask;
    return &shard->entries[at];
}

static bool grow(ClgTableShard *shard)
{
    ClgTableEntry *old = shard->entries;
    uint32_t old_capacity = shard->capacity;
    uint32_t capacity = old_capacity == 0 ? 8 : old_capacity * 2;
    ClgTableEntry *entries = clg_allocate(NULL, capacity * sizeof *entries);
    if (entries == NULL)
        return false;
    shard->entries = entries;
    shard->capacity = capacity;
    for (uint32_t i = 0; i < old_capacity; i++) {
        if (old[i].key != NULL)
            *probe(shard, old[i].key) = old[i];
    }
    free(old);
    return true;
}

ClgSlot clg_table_find(ClgTable *table, const void *key)
{
    ClgTableShard *shard = lock_shard(table, key);
    ClgTableEntry *entry = shard->count > 0 ? probe(shard, key) : NULL;
    if (entry != NULL && entry->key != NULL)
        return (ClgSlot){shard, entry};
    pthread_mutex_unlock(&shard->lock);
    return (ClgSlot){0};
}

ClgSlot clg_table_add(ClgTable *table, const void *key)
{
    ClgTableShard *shard = lock_shard(table, key);
    if (key == NULL || (shard->count >= shard->capacity / 2 && !grow(shard))) {
        pthread_mutex_unlock(&shard->lock);
        return (ClgSlot){0};
    }
    ClgTableEntry *entry = probe(shard, key);
    if (entry->key == NULL) {
        *entry = (ClgTableEntry){.key = key};
        shard->count++;
    }
    return (ClgSlot){shard, entry};
}

/* Moves later entries back over the hole, so that no tombstones pile up. */
void clg_slot_remove(ClgSlot slot)
{
    ClgTableShard *shard = slot.shard;
    ClgTableEntry *entries = shard->entries;
    uint32_t mask = shard->capacity - 1;
    uint32_t hole = (uint32_t)((ClgTableEntry *)slot.value - entries);
    for (uint32_t at = (hole + 1) & mask; entries[at].key != NULL; at = (at + 1) & mask) {
        uint32_t home = (uint32_t)hash_of(entries[at].key) & mask;
        if (((at - home) & mask) >= ((at - hole) & mask)) {
            entries[hole] = entries[at];
            hole = at;
        }
    }
    entries[hole].key = NULL;
    shard->count--;
    clg_slot_unlock(slot);
}
