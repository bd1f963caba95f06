/* clgantt kernel --json. docs/reference.md lists the keys, which scripts depend on. */
#include "cli/kernel/print.h"
#include "cli/report/kernels.h"

void clg_kernel_print_json(const ClgCapture *capture, const ClgModel *model,
                           const ClgReplayReport *report)
{
    const ClgSavedLaunch *launch = &capture->launch;
    g_autoptr(JsonBuilder) json = json_builder_new();
    json_builder_begin_object(json);
    clg_json_examination(json, model, 0);
    clg_json_string(json, "device", report->device);
    clg_json_string(json, "global_size", clg_phrase_saved_size(launch, launch->global));
    clg_json_string(json, "local_size", clg_phrase_saved_size(launch, launch->local));
    clg_json_string(json, "results", clg_results_names[report->results]);
    clg_json_string(json, "remark", report->remark);
    clg_json_begin_array(json, "trials");
    for (guint i = 0; i < report->trials->len; i++) {
        const ClgKernelTrial *tried = &g_array_index(report->trials, ClgKernelTrial, i);
        json_builder_begin_object(json);
        clg_json_trial_members(json, model, &tried->trial, i);
        json_builder_set_member_name(json, "largest_error");
        json_builder_add_double_value(json, tried->error);
        json_builder_end_object(json);
    }
    json_builder_end_array(json);
    json_builder_end_object(json);
    clg_json_print(json, stdout);
}
