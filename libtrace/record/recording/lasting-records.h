/* What is known of devices and of compiled code. Each is written once, however often it is met, and
 * also during a pause. The functions return its id. */
#pragma once

#include "libtrace/record/objects/command.h"

/* `kind` is CLG_RECORD_DEVICE or CLG_RECORD_OFFERED_DEVICE. */
ClgSpoolId clg_define_device(ClgRecordKind kind, const ClgDeviceView *device);

/* `options` may be NULL. */
ClgSpoolId clg_define_build(const ClgInvocation *call, const char *options);

/* Of the kernel that is being launched. */
ClgSpoolId clg_define_kernel_code(const ClgEnqueue *enqueue);
