#pragma once

#include <umem/backend/hip/api.hpp>

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <map>
#include <mutex>

namespace umem::detail::inline UMEM_HIP_NAMESPACE {

/// The pinned allocations that stand in for managed ones. ROCm 7 refuses managed memory during a
/// capture, even to a thread in the relaxed mode. Thread-safe. Only `add` allocates.
class hip_stand_ins {
public:
    /// Notes `memory` if `allocate()`, which sets its base, succeeds.
    template <class Allocate>
    driver_status add(const allocation& memory, Allocate allocate) {
        size_by_base room{{0, memory.bytes}};
        const driver_status made = allocate();
        if (made.code == 0) {
            auto entry = room.extract(room.begin());
            entry.key() = reinterpret_cast<std::uintptr_t>(memory.base);
            const std::lock_guard lock(mutex_);
            known_.insert(std::move(entry));
        }
        return made;
    }

    /// False if it was not one.
    bool remove(const void* base) {
        const std::lock_guard lock(mutex_);
        return known_.erase(reinterpret_cast<std::uintptr_t>(base)) != 0;
    }

    bool contains(const void* pointer) {
        const auto address = reinterpret_cast<std::uintptr_t>(pointer);
        const std::lock_guard lock(mutex_);
        const auto after = known_.upper_bound(address);
        return after != known_.begin() &&
               address - std::prev(after)->first < std::prev(after)->second;
    }

private:
    using size_by_base = std::map<std::uintptr_t, std::size_t>;

    std::mutex mutex_;
    size_by_base known_;
};

} // namespace umem::detail::inline UMEM_HIP_NAMESPACE
