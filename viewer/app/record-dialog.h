/* Asks what to record. Signal: "accepted", with a ClgRecipe that has been checked. */
#pragma once

#include "viewer/app/recipe.h"

#include <adwaita.h>

G_DECLARE_FINAL_TYPE(ClgRecordDialog, clg_record_dialog, CLG, RECORD_DIALOG, AdwWindow)

/* A recipe that `is_foreign` is shown with a caution. */
GtkWindow *clg_record_dialog_new(GtkWindow *parent, const ClgRecipe *recipe, bool is_foreign);
