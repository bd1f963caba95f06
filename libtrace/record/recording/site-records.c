/* Sites and their modules, as the spool holds them. */
#include "libtrace/record/recording/call-state.h"
#include "libtrace/record/recording/definitions.h"
#include "libtrace/record/recording/text.h"

CLG_PER_PROCESS static ClgTable module_ids;

static ClgSpoolId module_id(const ClgCodeModule *module)
{
    ClgSpoolId id = 0;
    if (module == NULL || clg_table_get(&module_ids, module, &id, sizeof id))
        return id;
    if (clg_session.folder_for_modules != NULL && !module->is_ours) {
        CLG_WITHOUT_CANCELLATION;
        clg_keep_module(clg_session.folder_for_modules,
                        (ClgModuleName){module->path, module->build_id, module->build_id_size},
                        module->path);
    }
    ClgModuleRecord record = {.path = clg_text_id(module->path),
                              .build_id_size = module->build_id_size};
    memcpy(record.build_id, module->build_id, sizeof record.build_id);
    id = clg_define(CLG_RECORD_MODULE, clg_new_id(CLG_IDS_LASTING), &record, sizeof record);
    clg_table_set(&module_ids, module, &id, sizeof id);
    return id;
}

static ClgSpoolFrame *add_code(ClgSpoolFrame *next, const ClgCodeOffset *code, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        bool stays_in_module = i > 0 && code[i].module == code[i - 1].module;
        *next =
            (ClgSpoolFrame){code[i].offset, .module = stays_in_module ? next[-1].module
                                                                      : module_id(code[i].module)};
        next++;
    }
    return next;
}

/* A script's frames go in front of the interpreter's own. */
ClgSpoolId clg_define_site(const ClgNewSite *site)
{
    clg_python_publish(&clg_session.header->python);
    ClgSpoolFrame frames[CLG_MAX_RETURNS + CLG_MAX_SCRIPT_FRAMES];
    ClgSpoolFrame *next = add_code(frames, site->frames, site->n_before_script);
    for (uint32_t i = 0; i < site->n_script_lines; i++) {
        const ClgScriptLine *line = &site->script_lines[i];
        *next++ = (ClgSpoolFrame){line->line, .script_file = clg_text_id(line->file),
                                  .script_function = clg_text_id(line->function)};
    }
    next = add_code(next, site->frames + site->n_before_script,
                    site->n_frames - site->n_before_script);
    const ClgFunctionInfo *function = &clg_functions[site->function];
    ClgSiteRecord record = {
        .function = clg_text_id(function->name), .kind = function->kind, .key = site->key};
    return clg_define_with_tail(CLG_RECORD_SITE, clg_new_id(CLG_IDS_LASTING), &record,
                                sizeof record, frames, (size_t)(next - frames) * sizeof *frames);
}
