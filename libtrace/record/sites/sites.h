/* A site is an OpenCL function and the call stack that reached it.
 *
 * Its key names it in every run of the same program, in any process or thread, under any mode and
 * wherever the modules are loaded. It changes when a module on the stack is rebuilt, or a line of a
 * script moves. This is the only place where keys are made; a trace holds them as ClgSite.key. */
#pragma once

#include "libtrace/record/routes/invocation.h"
#include "libtrace/record/sites/modules.h"
#include "libtrace/record/sites/python.h"

typedef struct {
    uint64_t key;
    ClgFunction function;
    uint32_t n_frames;
    uint32_t n_before_script; /* the frames inside the script's interpreter come after these */
    uint32_t n_script_lines;
    ClgCodeOffset frames[CLG_MAX_RETURNS]; /* innermost first, like the lines */
    ClgScriptLine script_lines[CLG_MAX_SCRIPT_FRAMES];
} ClgNewSite;

/* Gives the mode's own number for a site. It is asked when the site is first seen, and perhaps
 * again if threads race there. */
typedef uint32_t (*ClgSiteNumberer)(const ClgNewSite *site);

typedef struct {
    uint64_t key;
    uint32_t number;
} ClgKnownSite;

/* The site of a call that is being handled. A thread's first call at a site takes microseconds, and
 * later ones take a load for each frame. A mode always gives the same `numberer`, which may be
 * NULL.
 *
 * Returns zeros in a signal handler, which it finds out with no lock and no allocation. */
ClgKnownSite clg_site_find(const ClgInvocation *call, ClgSiteNumberer numberer);
