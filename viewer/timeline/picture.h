/* Saves a timeline as a picture. */
#pragma once

#include "viewer/timeline/timeline.h"

/* Checks that the name ends in .png, .svg or .pdf, in any case. */
bool clg_picture_check_name(const char *path, GError **error);

/* Writes the format that the name asks for. A PNG has `scale` pixels for each logical one. After a
 * failure, a file of that name is as it was. */
bool clg_picture_save(const ClgTimeline *timeline, const char *path, double scale, GError **error);
