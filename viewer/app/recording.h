/* A `clgantt record` or `clgantt try` that the window started. The program has a terminal of its
 * own, so that it prints as it would in one, and it outlives the window.
 *
 * Signal: "changed" after new output, and at its end. */
#pragma once

#include "viewer/app/recipe.h"

#include <gio/gio.h>

G_DECLARE_FINAL_TYPE(ClgRecording, clg_recording, CLG, RECORDING, GObject)

/* The trace gets a new name in the recipe's folder. */
ClgRecording *clg_recording_start(const ClgRecipe *recipe, GError **error);

const ClgRecipe *clg_recording_get_recipe(ClgRecording *self);
const char *clg_recording_get_path(ClgRecording *self);

/* The last lines, printable. */
char *clg_recording_get_output(ClgRecording *self);

/* As a shell gives it; -1 while it runs. */
int clg_recording_get_status(ClgRecording *self);

/* Hands the terminal to a process that discards the output, or printing would fail once we exit. */
void clg_recording_let_go(ClgRecording *self);

/* Asks the program to end; the second time, kills it. */
void clg_recording_end(ClgRecording *self);
bool clg_recording_is_ending(ClgRecording *self);
