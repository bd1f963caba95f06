// Passes Oclgrind's events to C, and C's orders to Oclgrind; see lines/simulator.h.
#include <oclgrind/Context.h>
#include <oclgrind/KernelInvocation.h>
#include <oclgrind/Memory.h>
#include <oclgrind/Plugin.h>
#include <oclgrind/WorkGroup.h>
#include <oclgrind/WorkItem.h>

extern "C" {
#include "libtrace/kernel/oclgrind/instructions.h"
#include "libtrace/kernel/oclgrind/intrinsics.h"

__attribute__((visibility("default"))) ClgSimulatorAttach clg_simulator_attach;
__attribute__((visibility("default"))) void initializePlugins(oclgrind::Context *context);
}

using namespace oclgrind;

namespace
{
const ClgSimulatorListener *listener;
KernelInvocation *launch;

WorkItem *item()
{
    return const_cast<WorkItem *>(launch->getCurrentWorkItem());
}

template <typename Action> void guarded(Action action)
{
    try {
        action();
    } catch (const FatalError &error) {
        listener->fail(error.what());
    }
}

const ClgSimulator simulator = {
    [](const uint64_t id[3]) { return launch->switchWorkItem(Size3(id[0], id[1], id[2])); },
    [] { return static_cast<ClgItemState>(item()->getState()); },
    []() -> const void * { return item()->getCurrentInstruction(); },
    [] { guarded([] { item()->step(); }); },
    [] { guarded([] { const_cast<WorkGroup *>(launch->getCurrentWorkGroup())->clearBarrier(); }); },
    clg_describe_instruction,
};

void pass_on(ClgTouchKind kind, const Memory *memory, size_t address, size_t size)
{
    const Memory::Buffer *buffer =
        memory->isAddressValid(address, size) ? memory->getBuffer(address) : nullptr;
    ClgTouch touch = {kind,
                      static_cast<ClgSpace>(memory->getAddressSpace()),
                      address,
                      size,
                      memory->extractBuffer(address),
                      buffer != nullptr ? buffer->size : 0};
    listener->touch(&touch);
}

void run_intrinsic(WorkItem *running, const llvm::CallInst *call, const std::string &,
                   const std::string &, TypedValue &result, void *data)
{
    const auto *intrinsic = static_cast<const ClgIntrinsic *>(data);
    for (unsigned i = 0; intrinsic->compute != nullptr && i < result.num; i++) {
        uint64_t operands[3] = {};
        for (unsigned j = 0; j < intrinsic->n_operands; j++)
            operands[j] =
                running->getOperand(static_cast<const llvm::Value *>(clg_operand_of(call, j)))
                    .getUInt(i);
        result.setUInt(intrinsic->compute(operands, 8 * result.size), i);
    }
}

class Bridge : public Plugin
{
  public:
    using Plugin::memoryLoad;
    using Plugin::memoryStore;
    using Plugin::Plugin;

    bool isThreadSafe() const override
    {
        return false;
    }

    void kernelBegin(const KernelInvocation *invocation) override
    {
        launch = const_cast<KernelInvocation *>(invocation);
    }

    // Selecting a work-item of another group begins that group too.
    void workGroupBegin(const WorkGroup *) override
    {
        if (!is_steered) {
            is_steered = true;
            listener->steer(&simulator);
        }
    }

    void memoryLoad(const Memory *memory, const WorkItem *, size_t address, size_t size) override
    {
        pass_on(CLG_TOUCH_LOAD, memory, address, size);
    }

    void memoryStore(const Memory *memory, const WorkItem *, size_t address, size_t size,
                     const uint8_t *) override
    {
        pass_on(CLG_TOUCH_STORE, memory, address, size);
    }

    void memoryAtomicLoad(const Memory *memory, const WorkItem *, AtomicOp, size_t address,
                          size_t size) override
    {
        pass_on(CLG_TOUCH_ATOMIC, memory, address, size);
    }

  private:
    bool is_steered = false;
};
} // namespace

void clg_simulator_attach(const ClgSimulatorListener *given)
{
    listener = given;
    for (const ClgIntrinsic *each = clg_intrinsics; each->prefix != nullptr; each++)
        workItemPrefixBuiltins.emplace_back(
            each->prefix, BuiltinFunction(run_intrinsic, const_cast<ClgIntrinsic *>(each)));
}

void initializePlugins(Context *context)
{
    context->registerPlugin(new Bridge(context));
}
