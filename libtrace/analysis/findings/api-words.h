/* Advice in the words of the API that the program uses: C, opencl.hpp or PyOpenCL. */
#pragma once

#include "libtrace/model/model.h"

/* Replaces the C names in `advice` by those of the binding that the site's stack shows. */
char *clg_api_translate(const ClgModel *model, ClgIndex site, const char *advice);
