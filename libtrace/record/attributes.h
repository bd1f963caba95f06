/* Attributes that several of the recorder's files need. */
#pragma once

#define CLG_EXPORT __attribute__((visibility("default")))

/* Reached with no call into the dynamic linker, which could allocate. */
#define CLG_THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

/* For code that a sanitizer would mistake for a fault, or that runs where its runtime cannot. */
#define CLG_UNCHECKED __attribute__((no_sanitize("address", "thread", "undefined")))
