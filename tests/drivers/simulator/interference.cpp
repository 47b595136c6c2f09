// How a test holds work back or makes it fail.
#include "command.hpp"
#include "control.hpp"

namespace simulator {
namespace {

struct interference {
    std::map<std::uint64_t, command_ptr> closed_gates;
    std::uint64_t last_gate = 0;
};

interference& planned() {
    return strict::immortal<interference>();
}

void hold_at_gate(const command_ptr& added, const launch& what) {
    std::uint64_t id = 0;
    std::memcpy(&id, what.arguments.front().data(), sizeof id);
    if (const auto found = planned().closed_gates.find(id); found != planned().closed_gates.end()) {
        follow(added, found->second);
    }
}

} // namespace

gate::gate() {
    const std::lock_guard lock{strict::state().mutex};
    id_ = ++planned().last_gate;
    allow_commit(planned().closed_gates[id_] = std::make_shared<command>());
}

void gate::open() const {
    const std::lock_guard lock{strict::state().mutex};
    if (const auto closed = planned().closed_gates.extract(id_)) {
        allow_start(closed.mapped());
    }
}

void apply_controls(const command_ptr& added) {
    const work& what = added->what;
    if (const auto* launched = std::get_if<launch>(&what);
        launched != nullptr && launched->code->name == gate::kernel_name) {
        hold_at_gate(added, *launched);
        return;
    }
    const bool can_fail =
        !std::holds_alternative<marker>(what) && !std::holds_alternative<prefetch>(what);
    if (can_fail && strict::take_work_failure()) {
        added->failed_at_reset = reset_count();
    }
}

} // namespace simulator
