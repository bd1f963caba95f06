/* Where the command's large blocks of memory come from. The first are plain memory. Once those take
 * much, further ones are unnamed files, of which only the part in use is kept in memory. So the
 * analysis needs no notion of a trace too large to hold. Huge pages spare it millions of faults.
 *
 * This replaces malloc for all of the process, but only from the call below on. */
#pragma once

/* The files go into the folder of `path`. Without room there, the blocks are plain memory. */
void clg_keep_large_blocks_beside(const char *path);
