/* With x a reading and y = host time - reading, each command gives a point that the line must pass
 * above and up to two that it must pass below. The room between the highest and lowest of them is
 * concave in the line's slope, so its best slope is found by intersecting tangents. */
#include "libtrace/ingest/clock-fit.h"

#include "libtrace/model/tasks.h"

#include <math.h>

#define LARGEST_DRIFT 1e-3
#define UNSEEN_DRIFT                                                                               \
    1e-4 /* how far the true drift is taken to lie from the fitted one, at most                    \
          */
#define PPB 1e9

enum { MAX_SEARCH_STEPS = 40, ERROR_BUCKETS = 32 };

typedef struct {
    double x, y;
} Point;

/* The points that bind a line of some slope. */
typedef struct {
    double slope;
    Point floor, ceiling;
} Corridor;

typedef struct {
    const ClgBrackets *brackets;
    const ClgIndex *commands;
    uint32_t count;
    int64_t origin_raw; /* points count from here, which keeps them exact as doubles */
    ClgTime origin_ns;
} Problem;

static double height(Point point, double slope)
{
    return point.y - slope * point.x;
}

static double room(const Corridor *corridor)
{
    return height(corridor->ceiling, corridor->slope) - height(corridor->floor, corridor->slope);
}

static double room_gradient(const Corridor *corridor)
{
    return corridor->floor.x - corridor->ceiling.x;
}

static Corridor open_corridor(double slope)
{
    return (Corridor){slope, {0, -INFINITY}, {0, INFINITY}};
}

static void raise_floor(Corridor *corridor, Point point)
{
    if (height(point, corridor->slope) > height(corridor->floor, corridor->slope))
        corridor->floor = point;
}

static void lower_ceiling(Corridor *corridor, Point point)
{
    if (height(point, corridor->slope) < height(corridor->ceiling, corridor->slope))
        corridor->ceiling = point;
}

static Point point_of(const Problem *problem, int64_t reading, ClgTime host_ns)
{
    int64_t x = reading - problem->origin_raw;
    return (Point){(double)x, (double)(host_ns - problem->origin_ns - x)};
}

static int64_t first_reading(const ClgCommand *command)
{
    return command->queued_ns != CLG_NO_TIME ? command->queued_ns : command->start_ns;
}

static Corridor corridor_of(const Problem *problem, uint32_t first, uint32_t end, double slope)
{
    const ClgBrackets *brackets = problem->brackets;
    Corridor corridor = open_corridor(slope);
    for (uint32_t i = first; i < end; i++) {
        ClgIndex index = problem->commands[i];
        const ClgCommand *command = &brackets->model->commands[index];
        const ClgCall *call = &brackets->model->calls[command->call];
        ClgTime over_ns = MIN(brackets->covered_ns[index], brackets->process_end_ns);
        raise_floor(&corridor, point_of(problem, first_reading(command), call->begin_ns));
        lower_ceiling(&corridor,
                      point_of(problem, command->end_ns, over_ns + brackets->end_slack_ns));
        if (brackets->queued_in_call && command->queued_ns != CLG_NO_TIME &&
            call->end_ns != CLG_NO_TIME)
            lower_ceiling(&corridor, point_of(problem, command->queued_ns,
                                              call->end_ns + brackets->resolution_ns));
    }
    return corridor;
}

static Corridor corridor_through(const Corridor *parts, uint32_t count, double slope)
{
    Corridor corridor = open_corridor(slope);
    for (uint32_t i = 0; i < count; i++) {
        raise_floor(&corridor, parts[i].floor);
        lower_ceiling(&corridor, parts[i].ceiling);
    }
    return corridor;
}

typedef struct {
    const Problem *problem;
    Corridor of_share[CLG_MOST_SHARES];
} Survey;

static void survey_share(ClgShare share)
{
    Survey *survey = share.data;
    Corridor *own = &survey->of_share[share.number];
    *own = corridor_of(survey->problem, share.first, share.past, own->slope);
}

static Corridor corridor_of_all(const Problem *problem, double slope)
{
    Survey survey = {.problem = problem};
    for (int i = 0; i < CLG_MOST_SHARES; i++)
        survey.of_share[i] = open_corridor(slope);
    clg_work_in_shares(problem->count, survey_share, &survey);
    return corridor_through(survey.of_share, CLG_MOST_SHARES, slope);
}

/* Drift is stored in whole parts per billion, so only such slopes are tried. */
static Corridor widest_corridor(const Problem *problem, Corridor level)
{
    if (room_gradient(&level) == 0)
        return level;
    double limit = copysign(LARGEST_DRIFT, room_gradient(&level));
    Corridor near = level;
    Corridor far = corridor_of_all(problem, limit);
    for (int step = 0; step < MAX_SEARCH_STEPS && room_gradient(&far) * limit < 0; step++) {
        double meeting = (room(&far) - room(&near) + room_gradient(&near) * near.slope -
                          room_gradient(&far) * far.slope) /
                         (room_gradient(&near) - room_gradient(&far));
        meeting = round(meeting * PPB) / PPB;
        if (!((meeting - near.slope) * (far.slope - meeting) > 0))
            break;
        Corridor middle = corridor_of_all(problem, meeting);
        *(room_gradient(&middle) * limit > 0 ? &near : &far) = middle;
    }
    return room(&near) >= room(&far) ? near : far;
}

/* The corridor of the slope nearest to `far` that still leaves room. */
static Corridor steepest_corridor(const Corridor *buckets, double near, double far)
{
    for (int step = 0; step < MAX_SEARCH_STEPS; step++) {
        Corridor middle = corridor_through(buckets, ERROR_BUCKETS, (near + far) / 2);
        *(room(&middle) >= 0 ? &near : &far) = middle.slope;
    }
    return corridor_through(buckets, ERROR_BUCKETS, near);
}

/* How far any other line that fits strays from the chosen one, which it does most at the ends.
 * Using only the tightest points of each stretch can make this too large, never too small. */
static double error_of(const Problem *problem, double slope, double offset)
{
    Corridor buckets[ERROR_BUCKETS];
    for (uint64_t i = 0; i < ERROR_BUCKETS; i++)
        buckets[i] = corridor_of(problem, (uint32_t)(problem->count * i / ERROR_BUCKETS),
                                 (uint32_t)(problem->count * (i + 1) / ERROR_BUCKETS), slope);
    const ClgCommand *last =
        &problem->brackets->model->commands[problem->commands[problem->count - 1]];
    const double ends[] = {0, (double)(last->end_ns - problem->origin_raw)};
    double error = 0;
    for (int side = -1; side <= 1; side++) {
        Corridor other = steepest_corridor(buckets, slope, slope + side * UNSEEN_DRIFT);
        for (size_t i = 0; i < G_N_ELEMENTS(ends); i++) {
            double lead = (other.slope - slope) * ends[i] - offset;
            error = fmax(error, fabs(height(other.floor, other.slope) + lead));
            error = fmax(error, fabs(height(other.ceiling, other.slope) + lead));
        }
    }
    return error;
}

bool clg_clock_fit(const ClgBrackets *brackets, const ClgIndex *commands, uint32_t count,
                   ClgClock *clock)
{
    const ClgCommand *first = &brackets->model->commands[commands[0]];
    Problem problem = {brackets, commands, count, first_reading(first),
                       brackets->model->calls[first->call].begin_ns};
    Corridor corridor = corridor_of_all(&problem, 0);
    if (room(&corridor) < 0)
        corridor = widest_corridor(&problem, corridor);
    double lowest = ceil(height(corridor.floor, corridor.slope));
    double highest = floor(height(corridor.ceiling, corridor.slope));
    if (lowest > highest)
        return false;
    if (clock == NULL)
        return true;

    /* If the host's own clock fits, it is that clock: it has no offset to guess, and no drift. */
    double own = (double)(problem.origin_raw - brackets->host_origin_ns - problem.origin_ns);
    bool is_host_clock = corridor.slope == 0 && own >= lowest && own <= highest;
    /* With nothing to bound QUEUED from above, the enqueue's start is the better guide. */
    double guess = brackets->queued_in_call ? floor((lowest + highest) / 2) : lowest;
    double offset = is_host_clock ? own : guess;
    double error = is_host_clock ? fmax(own - lowest, highest - own)
                                 : error_of(&problem, corridor.slope, offset);
    clock->origin_raw = problem.origin_raw;
    clock->origin_ns = problem.origin_ns + (ClgTime)offset;
    clock->drift_ppb = llround(corridor.slope * PPB);
    clock->error_ns = (ClgTime)ceil(fmin(error, (double)CLG_MAX_TIME));
    return true;
}

ClgTime clg_clock_convert(const ClgClock *clock, int64_t reading)
{
    if (reading == CLG_NO_TIME)
        return CLG_NO_TIME;
    int64_t elapsed = reading - clock->origin_raw;
    int64_t drift_ns =
        clock->drift_ppb != 0 ? llround((double)elapsed * (double)clock->drift_ppb / PPB) : 0;
    return clock->origin_ns + elapsed + drift_ns;
}
