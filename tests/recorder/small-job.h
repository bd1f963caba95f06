#pragma once

/* `library` is the loader's handle, where functions are looked up. Returns an exit status. */
int small_job(void *library);

void *look_up_next(const char *name);
