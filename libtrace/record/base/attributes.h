/* Attributes that several of an injected library's files need. */
#pragma once

#define CLG_EXPORT __attribute__((visibility("default")))

/* Reached with no call into the dynamic linker, which could allocate. */
#define CLG_THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

/* For code that a sanitizer would mistake for a fault, or that runs where its runtime cannot. */
#define CLG_UNCHECKED __attribute__((no_sanitize("address", "thread", "undefined")))

/* Marks a variable that the child of a fork finds as zeros again. The child shares none of its
 * parent's state, and any lock may have been held by a thread that is gone. */
#define CLG_PER_PROCESS __attribute__((section("clg_per_process")))
