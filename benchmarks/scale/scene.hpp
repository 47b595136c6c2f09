#pragma once

#include "growth.hpp"

#include <common/umem_setup.hpp>

#include <optional>
#include <stdexcept>

namespace bench {

using queue = umem::queue<umem::opencl>;
using heap = umem::basic_heap<umem::opencl>;

/// No job launches a kernel, so that what is timed is umem and the driver calls that it makes.
inline cl_int no_work() {
    return CL_SUCCESS;
}

inline void require(bool holds, const char* claim) {
    if (!holds) {
        throw std::runtime_error(std::string("expected that ") + claim);
    }
}

/// A new device with a queue, and a gate that keeps work pending.
struct scene : umem_queue {
    [[nodiscard]] bench::queue new_queue() const {
        return device.adopt(session().make_queue().get()).value();
    }

    [[nodiscard]] heap new_heap(const umem::heap_options& options = {.named_only = true}) const {
        return umem::make_heap<umem::CoarseGrainMapped>(device, options).value();
    }

    [[nodiscard]] heap new_device_heap() const {
        return umem::make_heap<umem::DeviceOnly>(device).value();
    }

    /// Keeps the queue's later work pending until the gate opens.
    void stall(const bench::queue& on) const {
        on.submit({}, [&] { return gate.hold(on.native()); }).value();
    }

    void open_and_finish() {
        gate.open();
        device.finish().value();
    }

    support::gate gate{session().context()};
};

/// `count` results of `make()`, as one phase.
auto make_many(phases& run, const char* name, std::size_t count, const auto& make) {
    std::vector<decltype(make())> made;
    made.reserve(count);
    run.time(name, [&] {
        while (made.size() < count) {
            made.push_back(make());
        }
    });
    return made;
}

/// Submits work that names `memory`.
void use(const queue& on, const auto& memory) {
    on.submit({umem::read_write(memory)}, no_work).value();
}

inline void trim_to_nothing(phases& run, const heap& emptied) {
    run.time("trim", [&] { emptied.trim().value(); });
    require(emptied.stats().reserved_bytes == 0, "a trim returns all of an empty heap");
}

} // namespace bench
