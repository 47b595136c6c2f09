// The HIP platform's devices. opencl.hpp documents the names.
#pragma once

#include "backend.hpp"

#include <simulator/control.hpp>
#include <support/hip/gate.hpp>
#include <support/hip/pinned_arena.hpp>
#include <support/hip/session.hpp>

#include <array>
#include <deque>
#include <string>
#include <tuple>

namespace suite::platform {

class session {
public:
    session()
        : session((support::hip::keep_streams_independent(), support::hip::choose_device())) {}
    explicit session(int ordinal) : driver(open(ordinal)) {}

    [[nodiscard]] device_arguments arguments() const { return {driver.ordinal()}; }
    [[nodiscard]] const std::string& name() const { return driver.name(); }
    [[nodiscard]] bool is_gpu() const { return true; }

    /// HIP's kernels reach every allocation, so nothing is declared.
    template <class... Arguments>
    status launch(queue_handle on, const char* entry, std::size_t items,
                  umem::indirect_pointers /*declared*/, const Arguments&... arguments) const {
        return driver.launch(on, entry, items, arguments...);
    }

    void tidy() { scratch.clear(); }

    support::hip::session driver;       ///< Only for the backend's own cases.
    support::hip::pinned_arena scratch; ///< Buffers, and the flags of gates.

private:
    static support::hip::session open(int ordinal) {
        if (!strict::active()) {
            return support::hip::session(ordinal);
        }
        simulator::register_kernel({"store",
                                    {simulator::pointer_parameter, simulator::value_parameter<int>},
                                    [](simulator::invocation& run) {
                                        run.write(run.argument<int*>(0))[0] = run.argument<int>(1);
                                    }});
        return support::hip::session(ordinal, support::hip::no_image);
    }
};

inline std::deque<session> open_two_devices(const session& /*chosen*/) {
    std::deque<session> sessions;
    if (support::hip::count_devices() >= 2) {
        sessions.emplace_back(0);
        sessions.emplace_back(1);
    }
    return sessions;
}

inline auto arguments_for_both(const session& first, const session& second) {
    return std::tuple(std::array{first.driver.ordinal(), second.driver.ordinal()});
}

} // namespace suite::platform
