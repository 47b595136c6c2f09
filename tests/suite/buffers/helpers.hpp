// What the buffers' tests share.
#pragma once

#include "../policies/helpers.hpp"

#include <numeric>
#include <ostream>
#include <vector>

namespace suite::buffers {

using namespace policies; // The macros name its variants.
using ordering::must_not_run;
using umem::access;

using ints = umem::buffer<int, backend>;
using numbers = std::vector<int>;

/// Its buffers have two sides on every device.
struct device_only {
    static umem::result<some_heap> make(const device& gpu) {
        return some_heap(umem::make_heap<umem::DeviceOnly>(gpu).value());
    }
};

#define BUFFER_VARIANTS KERNEL_VARIANTS, device_only
/// Between them: two sides, one block in place, and whichever the device favours.
#define BUFFER_LAYOUTS device_only, pinned_host, coarse_grain

inline numbers contents(const ints& of, umem::slice part = {}) {
    const auto view = of.host(access::read, part).value();
    return {view.begin(), view.end()};
}

inline ints new_buffer(const some_heap& heap, const numbers& values) {
    return heap.make_buffer_from(values).value();
}

/// Submits `+= amount` on a part, by default all of it.
inline umem::result<void> add_to(const queue& on, const ints& values, int amount,
                                 umem::slice part = {}) {
    return on.submit({read_write(values)}, [&] {
        return launch_add(on, values.device_data() + part.first, amount,
                          std::min(part.count, values.size() - part.first));
    });
}

/// Submits `to[0] = from[index]`, for a `to` of one element.
inline umem::result<void> pick(const queue& on, const ints& to, const ints& from,
                               std::size_t index = 0) {
    return on.submit({umem::read(from), umem::discard(to)}, [&] {
        return launch_kernel(on, "note", 1, {}, from.device_data() + index, to.device_data(), 0);
    });
}

/// What a kernel reads there.
inline int seen_by_device(const queue& on, const some_heap& heap, const ints& values,
                          std::size_t index = 0) {
    const ints seen = heap.make_buffer<int>(1).value();
    pick(on, seen, values, index).value();
    return contents(seen).front();
}

/// A buffer of ones, to each of which work behind `until` adds 10.
inline ints new_busy_buffer(const some_heap& heap, const queue& on, const gate& until,
                            std::size_t count = 1) {
    ints values = new_buffer(heap, numbers(count, 1));
    stall(on, until);
    add_to(on, values, 10).value();
    return values;
}

inline bool has_two_sides(const ints& values) {
    return values.host(access::read, {0, 1}).value().data() != values.device_data();
}

/// False where the host may not touch an allocation that the device uses, even to read.
inline bool can_be_shared(const rig& r, const ints& values) {
    return has_two_sides(values) ||
           r.gpu.capabilities()[r.gpu.find(values.device_data())->kind].concurrent;
}

inline void drop(auto& handle) {
    [[maybe_unused]] const auto dropped = std::move(handle);
}

} // namespace suite::buffers
