#include "libtrace/kernel/oclgrind/instructions.h"

#include <llvm-c/Core.h>
#include <stdlib.h>
#include <string.h>

enum { DEEPEST_SEARCH = 6, CONSTANT_ADDRESS_SPACE = 2 };

static LLVMTypeKind element_kind(LLVMValueRef value)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    return LLVMGetTypeKind(LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMGetElementType(type)
                                                                       : type);
}

static bool is_real(LLVMValueRef value)
{
    LLVMTypeKind kind = element_kind(value);
    return kind == LLVMHalfTypeKind || kind == LLVMFloatTypeKind || kind == LLVMDoubleTypeKind;
}

static ClgIndexKind judge_index(LLVMValueRef value, int depth)
{
    if (LLVMIsConstant(value))
        return CLG_INDEX_FIXED;
    if (!LLVMIsAInstruction(value) || LLVMIsALoadInst(value) || LLVMIsACallInst(value))
        return CLG_INDEX_OF_DATA;
    ClgIndexKind kind = CLG_INDEX_OF_LOOP;
    for (int i = 0; depth < DEEPEST_SEARCH && i < LLVMGetNumOperands(value); i++) {
        if (judge_index(LLVMGetOperand(value, (unsigned)i), depth + 1) == CLG_INDEX_OF_DATA)
            kind = CLG_INDEX_OF_DATA;
    }
    return kind;
}

static ClgIndexKind judge_address(LLVMValueRef pointer)
{
    ClgIndexKind kind = CLG_INDEX_FIXED;
    for (; LLVMIsAGetElementPtrInst(pointer) || LLVMIsACastInst(pointer);
         pointer = LLVMGetOperand(pointer, 0)) {
        for (int i = 1; i < LLVMGetNumOperands(pointer); i++) {
            ClgIndexKind index = judge_index(LLVMGetOperand(pointer, (unsigned)i), 0);
            kind = index > kind ? index : kind;
        }
    }
    return kind == CLG_INDEX_FIXED && LLVMIsAPHINode(pointer) ? CLG_INDEX_OF_LOOP : kind;
}

static void describe_access(LLVMValueRef pointer, LLVMValueRef data, ClgInstructionFacts *facts)
{
    facts->work = CLG_WORK_ACCESS;
    facts->index = judge_address(pointer);
    facts->moves_doubles = element_kind(data) == LLVMDoubleTypeKind;
    facts->reads_constants =
        LLVMGetPointerAddressSpace(LLVMTypeOf(pointer)) == CONSTANT_ADDRESS_SPACE;
}

/* The first row whose text begins the function's name counts. Any other function on reals is
 * costly, and any on integers plain. */
static const struct {
    const char *start;
    ClgWork work;
    unsigned flops;
} functions[] = {
    {"get_", CLG_WORK_NONE, 0},          {"llvm.lifetime", CLG_WORK_NONE, 0},
    {"llvm.assume", CLG_WORK_NONE, 0},   {"llvm.experimental", CLG_WORK_NONE, 0},
    {"llvm.mem", CLG_WORK_ACCESS, 0},    {"vload", CLG_WORK_ACCESS, 0},
    {"vstore", CLG_WORK_ACCESS, 0},      {"atom", CLG_WORK_ACCESS, 0},
    {"llvm.fmuladd", CLG_WORK_PLAIN, 2}, {"fma", CLG_WORK_PLAIN, 2},
    {"mad", CLG_WORK_PLAIN, 2},          {"mix", CLG_WORK_PLAIN, 3},
    {"dot", CLG_WORK_PLAIN, 2},          {"llvm.fabs", CLG_WORK_PLAIN, 0},
    {"fabs", CLG_WORK_PLAIN, 0},         {"fmin", CLG_WORK_PLAIN, 1},
    {"min", CLG_WORK_PLAIN, 1},          {"max", CLG_WORK_PLAIN, 1},
    {"clamp", CLG_WORK_PLAIN, 2},        {"floor", CLG_WORK_PLAIN, 1},
    {"select", CLG_WORK_PLAIN, 0},       {"convert_", CLG_WORK_PLAIN, 0},
    {"shuffle", CLG_WORK_PLAIN, 0},
};

static void describe_call(LLVMValueRef call, ClgInstructionFacts *facts)
{
    LLVMValueRef callee = LLVMGetCalledValue(call);
    size_t length = 0;
    const char *name = LLVMGetValueName2(callee, &length);
    if (strncmp(name, "_Z", 2) == 0)
        name += 2 + strspn(name + 2, "0123456789");
    bool is_built_in = LLVMIsAFunction(callee) && LLVMIsDeclaration(callee);
    facts->work = is_built_in && is_real(call) ? CLG_WORK_COSTLY : CLG_WORK_PLAIN;
    facts->flops = facts->work == CLG_WORK_COSTLY;
    for (size_t i = 0; is_built_in && i < sizeof functions / sizeof *functions; i++) {
        if (strncmp(name, functions[i].start, strlen(functions[i].start)) == 0) {
            facts->work = functions[i].work;
            facts->flops = is_real(call) ? functions[i].flops : 0;
            break;
        }
    }
    facts->moves_doubles =
        facts->work == CLG_WORK_ACCESS && element_kind(call) == LLVMDoubleTypeKind;
}

void clg_describe_instruction(const void *instruction, ClgInstructionFacts *facts)
{
    LLVMValueRef value = (LLVMValueRef)(uintptr_t)instruction;
    LLVMTypeRef type = LLVMTypeOf(value);
    *facts = (ClgInstructionFacts){
        .line = LLVMGetDebugLocLine(value),
        .work = CLG_WORK_PLAIN,
        .width = LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMGetVectorSize(type) : 1,
    };
    if (facts->line != 0)
        facts->file = LLVMGetDebugLocFilename(value, &facts->file_length);
    switch (LLVMGetInstructionOpcode(value)) {
    case LLVMLoad:
        describe_access(LLVMGetOperand(value, 0), value, facts);
        break;
    case LLVMStore:
        describe_access(LLVMGetOperand(value, 1), LLVMGetOperand(value, 0), facts);
        break;
    case LLVMCall:
        describe_call(value, facts);
        break;
    case LLVMFAdd:
    case LLVMFSub:
    case LLVMFMul:
        facts->flops = 1;
        break;
    case LLVMFDiv:
    case LLVMFRem:
        facts->flops = 1;
        facts->work = CLG_WORK_COSTLY;
        break;
    case LLVMUDiv:
    case LLVMSDiv:
    case LLVMURem:
    case LLVMSRem:
        facts->work = LLVMIsConstant(LLVMGetOperand(value, 1)) ? CLG_WORK_PLAIN : CLG_WORK_COSTLY;
        break;
    case LLVMFPExt:
        facts->widens = element_kind(value) == LLVMDoubleTypeKind;
        break;
    case LLVMFPTrunc:
        facts->is_double = element_kind(LLVMGetOperand(value, 0)) == LLVMDoubleTypeKind;
        break;
    case LLVMPHI:
    case LLVMAlloca:
    case LLVMBitCast:
    case LLVMAddrSpaceCast:
    case LLVMTrunc:
    case LLVMZExt:
    case LLVMSExt:
    case LLVMFNeg:
    case LLVMFreeze:
    case LLVMExtractElement:
    case LLVMInsertElement:
    case LLVMShuffleVector:
    case LLVMExtractValue:
    case LLVMInsertValue:
    case LLVMRet:
        facts->work = CLG_WORK_NONE;
        break;
    default:
        break;
    }
    facts->is_double |=
        (facts->flops > 0 || facts->widens) && element_kind(value) == LLVMDoubleTypeKind;
}
