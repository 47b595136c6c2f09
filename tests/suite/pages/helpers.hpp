// Rigs whose heap protects pages, and blocks whose every int is known.
#pragma once

#include "../rig.hpp"
#include "touch.hpp"

#include <numeric>
#include <span>

namespace suite::pages {

using umem::errc;

inline const umem::heap_options first_touch{.remap = umem::remap::on_touch};
inline const umem::heap_options checking{.checked = true};

struct touch_rig : rig {
    explicit touch_rig(queue_order order = queue_order::in_order) : rig(order) {
        heap = make_heap(first_touch);
        INFO(heap.remap().reason);
        REQUIRE(heap.remap().mode == umem::remap::on_touch);
    }
};

struct checked_rig : rig {
    checked_rig() { heap = make_heap(checking); }
};

/// Runs the case with first touch, which is eager on a CPU, and then with checks.
struct protected_rig : rig {
    explicit protected_rig(queue_order order = queue_order::in_order) : rig(order) {
        heap = make_heap(options);
    }

    umem::heap_options options = GENERATE(first_touch, checking);
};

/// A new block that holds 0, 1, 2 and so on.
inline std::span<int> new_ramp(const auto& heap, std::size_t bytes) {
    const std::span ramp(new_ints(heap, bytes / sizeof(int)), bytes / sizeof(int));
    std::iota(ramp.begin(), ramp.end(), 0);
    return ramp;
}

/// Whether it holds `first`, `first + 1` and so on.
inline bool is_ramp(std::span<const int> values, int first) {
    for (const int& value : values) {
        if (load(&value) != first++) {
            return false;
        }
    }
    return true;
}

inline void add_to_all(const queue& on, std::span<int> values, int amount) {
    add(on, values.data(), amount, values.size()).value();
}

/// Adds 1 to each value on the device, and waits.
inline void step(const rig& r, std::span<int> values) {
    add_to_all(r.main, values, 1);
    r.main.finish().value();
}

/// A ramp that a kernel has made start at 1, after a wait.
inline std::span<int> stepped_ramp(const rig& r, std::size_t bytes) {
    const std::span<int> ramp = new_ramp(r.heap, bytes);
    step(r, ramp);
    return ramp;
}

/// The bytes that the heap maps while `action` runs.
inline std::size_t mapped_by(const coarse_heap& heap, const auto& action) {
    const std::uint64_t before = heap.stats().bytes_to_host;
    action();
    return heap.stats().bytes_to_host - before;
}

/// Checks one int of a `stepped_ramp`, and returns the bytes that its load has mapped.
inline std::size_t mapped_by_load(const rig& r, std::span<const int> ramp, std::size_t index) {
    return mapped_by(r.heap, [&] { CHECK(load(&ramp[index]) == static_cast<int>(index) + 1); });
}

inline std::size_t open_bytes(std::span<const int> values) {
    std::size_t bytes = 0;
    for (std::size_t index = 0; index < values.size(); index += page_ints) {
        bytes += is_readable(&values[index]) ? page_bytes : 0;
    }
    return bytes;
}

} // namespace suite::pages
