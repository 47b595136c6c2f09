// The controls that only the simulator has, for tests. On a real driver they have no effect.
#pragma once

#include "../control.hpp"
#include "kernel.hpp"
#include "profile.hpp"

namespace simulator {

/// At start these are the profiles that UMEM_SIMULATOR names, such as "mi300a,radeon" or "none",
/// or else the driver's default. strict::reset() brings those back.
std::vector<device_profile> devices();
/// Queues and memory outlive the change. Those of a device that is gone act as the first one's.
void set_devices(std::vector<device_profile> profiles);

/// Launches of the built-in kernel "gate", whose one argument is id(), stay pending until open().
/// They take no thread. To the rules they are long kernels: the host may not count on them to keep
/// later work away from memory.
class gate {
public:
    static constexpr const char* kernel_name = "gate";

    gate();
    gate(const gate&) = delete;
    gate& operator=(const gate&) = delete;
    ~gate() { open(); }

    [[nodiscard]] std::uint64_t id() const { return id_; }
    void open() const;

private:
    std::uint64_t id_;
};

} // namespace simulator
