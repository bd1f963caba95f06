/* The request of `clgantt capture`, as this process sees it. */
#pragma once

#include "libtrace/capture/exchange/exchange.h"

/* NULL if the process is not part of a capture. Does not allocate, and keeps errno. */
ClgCaptureRequest *clg_request_get(void);

/* Creates the file for one of its launches. Returns -1 with errno set on failure. */
int clg_request_create_file(const ClgWantedLaunch *wanted);

/* `folder` goes before `name`, and may be NULL. */
void clg_name_list_add(ClgNameList *list, const char *folder, const char *name);
