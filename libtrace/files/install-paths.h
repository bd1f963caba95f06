/* Finds the other parts of clgantt from the running program, so that an install can be moved and
 * the build folder works as one. */
#pragma once

/* The path of a program that is installed beside this one. */
char *clg_install_program_path(const char *name);

/* The same for an injected library. */
char *clg_install_library_path(const char *name);
