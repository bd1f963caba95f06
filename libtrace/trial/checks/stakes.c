#include "libtrace/trial/checks/stakes.h"

#include "libtrace/record/base/process.h"
#include "libtrace/trial/checks/alarm.h"

typedef struct {
    ClgHostRange range;
    ClgGuardKind kind;
    ClgCommandNumber command;
} Stake;

/* The commands whose memory a guard covers. Neighbours are joined, as the elements of an array. */
typedef struct {
    uint32_t queue;
    uint32_t first_count;
    uint32_t last_count;
} Commands;

static Commands commands_of_guards[CLG_MOST_GUARDS];

/* Those that not even the unchanged program has waited for. */
CLG_PER_PROCESS static Stake *pending;
CLG_PER_PROCESS static uint32_t n_pending;
CLG_PER_PROCESS static uint32_t capacity;

static bool holds(ClgHostRange outer, ClgHostRange inner)
{
    return outer.begin <= inner.begin && inner.end <= outer.end;
}

static bool can_join(uint32_t index, const Stake *stake)
{
    const ClgGuard *guard = &clg_guards[index];
    return guard->kind == stake->kind && !guard->is_freed &&
           commands_of_guards[index].queue == stake->command.queue &&
           guard->range.begin <= stake->range.end && stake->range.begin <= guard->range.end;
}

static void guard_stake(const Stake *stake)
{
    uint32_t index = 0;
    while (index < clg_n_guards && !can_join(index, stake))
        index++;
    if (index == CLG_MOST_GUARDS || stake->range.begin == 0)
        clg_alarm_at_site(CLG_ALARM_BLIND, 0);
    ClgGuard *guard = &clg_guards[index];
    ClgCommandNumber command = stake->command;
    bool is_new = index == clg_n_guards;
    clg_n_guards += is_new;
    if (is_new || holds(stake->range, guard->range)) {
        *guard = (ClgGuard){.range = stake->range, .kind = stake->kind};
        commands_of_guards[index] = (Commands){command.queue, command.count, command.count};
    } else {
        guard->range = clg_range_union(guard->range, stake->range);
        commands_of_guards[index].last_count = command.count;
    }
}

void clg_stakes_add(ClgHostRange range, ClgGuardKind kind, ClgCommandNumber command)
{
    Stake stake = {range, kind, command};
    if (kind == CLG_GUARD_STALE) {
        guard_stake(&stake);
        return;
    }
    if (n_pending == capacity) {
        capacity = 2 * capacity + 64;
        pending = clg_allocate(pending, capacity * sizeof *pending);
        if (pending == NULL)
            clg_alarm_at_site(CLG_ALARM_BLIND, 0);
    }
    pending[n_pending++] = stake;
}

static void remove_guard(uint32_t index)
{
    clg_n_guards--;
    clg_guards[index] = clg_guards[clg_n_guards];
    commands_of_guards[index] = commands_of_guards[clg_n_guards];
}

void clg_stakes_refresh(ClgHostRange range)
{
    for (uint32_t i = clg_n_guards; i-- > 0;) {
        ClgGuard *guard = &clg_guards[i];
        if (guard->kind != CLG_GUARD_STALE)
            continue;
        guard->is_too_wide |= range.begin < guard->range.end && guard->range.begin < range.end;
        if (holds(range, guard->range))
            remove_guard(i);
    }
}

void clg_stakes_review(const ClgQueueClock *known, const ClgQueueClock *known_if_patched)
{
    for (uint32_t i = clg_n_guards; i-- > 0;) {
        const Commands *commands = &commands_of_guards[i];
        uint32_t n_ended =
            clg_guards[i].kind != CLG_GUARD_STALE ? known_if_patched->counts[commands->queue] : 0;
        clg_guards[i].is_too_wide |= commands->first_count <= n_ended;
        if (commands->last_count <= n_ended || clg_guards[i].is_freed)
            remove_guard(i);
    }
    uint32_t n_left = 0;
    for (const Stake *stake = pending; stake < pending + n_pending; stake++) {
        ClgCommandNumber command = stake->command;
        if (command.count > known->counts[command.queue])
            pending[n_left++] = *stake;
        else if (command.count > known_if_patched->counts[command.queue])
            guard_stake(stake);
    }
    n_pending = n_left;
}

bool clg_stakes_exist(void)
{
    return n_pending > 0 || clg_n_guards > 0;
}
