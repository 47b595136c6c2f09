#pragma once

#include <umem/backend/concept.hpp>
#include <umem/detail/on_exit.hpp>
#include <umem/detail/pool/slab.hpp>
#include <umem/detail/recycler.hpp>

#include <cstdint>
#include <iterator>
#include <map>

namespace umem::detail {

/// A range of the caller's own memory. If it is mirrored, it changes hands like a slab with one
/// block, with a copy for each map and unmap.
struct registered_range : slab {
    [[nodiscard]] bool is_mirrored() const { return mirror.pointer != nullptr; }

    [[nodiscard]] bool is_pinned() const { return pinned_at != nullptr; }

    [[nodiscard]] registered_info info() const {
        void* elsewhere = is_mirrored() ? mirror.pointer : pinned_at;
        return {base(), size(), elsewhere != nullptr ? elsewhere : base()};
    }

    operand mirror;
    void* pinned_at = nullptr; ///< Where the device sees it, if the driver has pinned it.
};

inline operand operand_in(slab& home, void* pointer) {
    return {pointer, home.layout.read().kind, home.allocation_base(), home.allocation_bytes(),
            &home.token};
}

inline std::uintptr_t address_of(const void* pointer) {
    return reinterpret_cast<std::uintptr_t>(pointer);
}

/// In a map from first addresses to ranges that do not overlap, the last entry that overlaps
/// [begin, end), or `ranges.end()`. `size_of` takes a value of the map.
template <class Map, class SizeOf>
auto last_overlapping(Map& ranges, std::uintptr_t begin, std::uintptr_t end, SizeOf size_of) {
    const auto above = ranges.lower_bound(end);
    if (above == ranges.begin()) {
        return ranges.end();
    }
    const auto last = std::prev(above);
    return last->first + size_of(last->second) > begin ? last : ranges.end();
}

/// One heap's registered ranges, by host address and by device address. Guarded by the device's
/// lock.
class range_table {
public:
    /// One that overlaps `bytes` at `pointer`, on either side, or null.
    [[nodiscard]] registered_range* overlapping(const void* pointer, std::size_t bytes = 1) {
        const std::uintptr_t begin = address_of(pointer);
        for (const by_address* side : {&by_host_, &by_device_}) {
            const auto found = last_overlapping(*side, begin, begin + bytes,
                                                [](const slab* range) { return range->size(); });
            if (found != side->end()) {
                return found->second;
            }
        }
        return nullptr;
    }

    /// A heap's ranges are all pinned, or none is.
    [[nodiscard]] registered_range* any_pinned() const {
        registered_range* first = by_host_.empty() ? nullptr : by_host_.begin()->second;
        return first != nullptr && first->is_pinned() ? first : nullptr;
    }

    /// The host has the new range. One with a mirror is a full slab, for the caller to put in a
    /// pool.
    registered_range& add(const slab_layout& layout, const operand& mirror, void* pinned_at) {
        registered_range& added = records_.take();
        added.layout.write(layout);
        added.mapped.clear();
        added.named = {};
        added.mirror = mirror;
        added.pinned_at = pinned_at;
        on_exit undo([&] { remove(added); });
        if (added.is_mirrored()) {
            const std::size_t whole = round_up(layout.size, slab_alignment);
            added.smallest_block = SIZE_MAX;
            added.space.reset(whole, slab_alignment);
            added.space.take(0, whole, 1);
            added.mapped.add({0, layout.size});
        }
        by_host_[address_of(layout.base)] = &added;
        by_device_[address_of(added.info().device_base)] = &added;
        undo.cancel();
        return added;
    }

    void remove(registered_range& removed) {
        by_device_.erase(address_of(removed.info().device_base));
        by_host_.erase(address_of(removed.base()));
        records_.give(removed);
    }

private:
    using by_address = std::map<std::uintptr_t, registered_range*>;

    by_address by_host_;
    by_address by_device_;
    recycler<registered_range> records_; // A transfer may still name a removed one.
};

} // namespace umem::detail
