#include "libtrace/record/recording/pairing.h"

#include "libtrace/record/base/table.h"
#include "libtrace/record/recording/session.h"

enum {
    N_RECENT = 4096,
    N_SOURCES = 1024,
    ASSUMED_NS_PER_MIB = 100000,
    /* All hashing may take these shares of the run so far. A source's first pair gets more, so that
     * a short loop has one. */
    FIRST_PAIR_PERCENT = 3,
    FIRST_PAIR_ADVANCE_NS = 4000000,
    LATER_PAIR_PERCENT = 1,
};

/* The ways in which a transfer can repeat an earlier one. */
typedef enum {
    SAME_PLACE, /* in the same direction, at the same place in the same object */
    RETURNED,   /* it writes what that one read */
    SAME_SITE,  /* it writes to a new place what that one wrote, from the same site */
    N_RELATIONS,
} Relation;

/* A site's transfers, as the earlier ones in one relation. */
typedef struct {
    uint64_t key;
    int64_t next_pair_ns; /* 0 before its first */
    bool comes_again;     /* the data of one has, since its last pair began */
} Source;

typedef struct {
    uint64_t key; /* 0 where empty */
    ClgSpoolId site;
    bool was_hashed;     /* as the first of a pair */
    int64_t reserved_ns; /* for the second */
} Recent;

/* Both are caches. To lose an entry only loses a comparison. */
typedef struct {
    Recent recent[N_RECENT];
    Source sources[N_SOURCES];
} Caches;

CLG_PER_PROCESS static struct {
    pthread_mutex_t lock;
    Caches *caches;
    int64_t spent_ns; /* or reserved */
    int64_t ns_per_mib;
} pairing;

/* The choice for one transfer. */
typedef struct {
    ClgSpoolId site;
    int64_t cost_ns;
    bool wanted;
} Choice;

static int64_t effort_kib(const ClgHostRegion *host)
{
    return (int64_t)(clg_host_region_effort(host) >> 10);
}

static int64_t cost_of(const ClgHostRegion *host)
{
    int64_t rate = pairing.ns_per_mib != 0 ? pairing.ns_per_mib : ASSUMED_NS_PER_MIB;
    return effort_kib(host) * rate >> 10;
}

static Source *find_source(ClgSpoolId site, Relation relation)
{
    uint64_t key = (uint64_t)site * N_RELATIONS + relation;
    Source *source = &pairing.caches->sources[clg_hash_word(0, key) % N_SOURCES];
    if (source->key != key)
        *source = (Source){.key = key};
    return source;
}

static void want(Choice *choice)
{
    pairing.spent_ns += choice->wanted ? 0 : choice->cost_ns;
    choice->wanted = true;
}

static void close_pair(Recent *recent)
{
    pairing.spent_ns -= recent->reserved_ns;
    recent->reserved_ns = 0;
    recent->was_hashed = false;
}

/* Returns whether the transfer seems to repeat an earlier one. */
static bool look_back(Choice *choice, Relation relation, uint64_t key)
{
    Recent *earlier = &pairing.caches->recent[key % N_RECENT];
    if (earlier->key != key)
        return false;
    if (earlier->was_hashed)
        want(choice);
    close_pair(earlier);
    find_source(earlier->site, relation)->comes_again = true;
    return true;
}

/* Spreads a source's pairs over the run. */
static bool begin_pair(Choice *choice, Source *source)
{
    int64_t now_ns = clg_now_ns();
    int64_t percent_ns = (now_ns - clg_session.begin_ns) / 100;
    int64_t limit_ns = source->next_pair_ns == 0
                           ? percent_ns * FIRST_PAIR_PERCENT + FIRST_PAIR_ADVANCE_NS
                           : percent_ns * LATER_PAIR_PERCENT;
    if (now_ns < source->next_pair_ns ||
        pairing.spent_ns + choice->cost_ns * (choice->wanted ? 1 : 2) > limit_ns)
        return false;
    source->comes_again = false;
    source->next_pair_ns = now_ns + 2 * choice->cost_ns * 100 / LATER_PAIR_PERCENT;
    want(choice);
    pairing.spent_ns += choice->cost_ns;
    return true;
}

static void look_ahead(Choice *choice, Relation relation, uint64_t key)
{
    Recent *recent = &pairing.caches->recent[key % N_RECENT];
    close_pair(recent);
    Source *source = find_source(choice->site, relation);
    bool begins = source->comes_again && begin_pair(choice, source);
    *recent = (Recent){key, choice->site, begins, begins ? choice->cost_ns : 0};
}

static bool choose(const ClgHostTransfer *transfer, uint64_t glimpse)
{
    Choice choice = {transfer->site, cost_of(&transfer->host), false};
    uint64_t place = clg_hash_word(clg_hash_word(glimpse, (uint64_t)transfer->offset),
                                   (uint64_t)transfer->memory << 1 | transfer->is_read);
    uint64_t site = clg_hash_word(glimpse, transfer->site);
    bool is_known_place = look_back(&choice, SAME_PLACE, place);
    if (transfer->is_read) {
        look_ahead(&choice, RETURNED, glimpse >> 1);
    } else if (!look_back(&choice, RETURNED, glimpse >> 1) && !is_known_place) {
        look_back(&choice, SAME_SITE, site);
        look_ahead(&choice, SAME_SITE, site);
    }
    look_ahead(&choice, SAME_PLACE, place);
    return choice.wanted;
}

bool clg_pairing_wants(const ClgHostTransfer *transfer, uint64_t glimpse)
{
    pthread_mutex_lock(&pairing.lock);
    if (pairing.caches == NULL)
        pairing.caches = clg_allocate(NULL, sizeof *pairing.caches);
    bool wanted = pairing.caches != NULL && choose(transfer, glimpse);
    pthread_mutex_unlock(&pairing.lock);
    return wanted;
}

void clg_pairing_note_cost(const ClgHostRegion *host, int64_t cpu_ns)
{
    pthread_mutex_lock(&pairing.lock);
    pairing.spent_ns += cpu_ns - cost_of(host);
    pairing.ns_per_mib = cpu_ns * 1024 / effort_kib(host);
    pthread_mutex_unlock(&pairing.lock);
}
