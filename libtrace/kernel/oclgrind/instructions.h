/* What an instruction of LLVM's would be on a real device. */
#pragma once

#include "libtrace/kernel/lines/simulator.h"

void clg_describe_instruction(const void *instruction, ClgInstructionFacts *facts);
