#pragma once

#include <umem/detail/pool/slab.hpp>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <vector>

namespace umem::detail {

/// No slab is smaller, which is what lets the index keep one entry for this many addresses.
inline constexpr std::size_t min_slab_size = 64 * kib;

/// Maps addresses to slabs. Each region of `min_slab_size` points to the slab that covers its last
/// byte, so an address is in its own region's slab or in that of the region before.
///
/// Readers take no lock: leaves are complete before they are published and are never removed.
/// A slot may be stale, so the caller checks the slab's layout. One writer at a time.
class address_index {
public:
    /// Usually the slab that holds `address`. It may be null, or any other slab.
    [[nodiscard]] UMEM_HOT slab* guess(std::uintptr_t address) const noexcept {
        const leaf* first = bucket_of(address).load(std::memory_order_acquire);
        return first != nullptr ? first->slabs[slot_of(address)].load(std::memory_order_acquire)
                                : nullptr;
    }

    /// The slab at the end of the region of `address`, if any.
    [[nodiscard]] slab* at(std::uintptr_t address) const noexcept {
        const leaf* found = leaf_of(address);
        return found != nullptr ? found->slabs[slot_of(address)].load(std::memory_order_acquire)
                                : nullptr;
    }

    /// Gets the memory that the next `assign` of `bytes` needs, wherever they are.
    void reserve(std::size_t bytes) {
        while (leaves_.size() < used_leaves_ + (bytes / leaf_span) + 2) {
            leaves_.push_back(std::make_unique<leaf>());
        }
    }

    /// Points the regions that end inside `layout` at `target`, which may be null.
    void assign(const slab_layout& layout, slab* target) {
        const auto base = reinterpret_cast<std::uintptr_t>(layout.base);
        for (std::uintptr_t last = base | (min_slab_size - 1); last - base < layout.size;
             last += min_slab_size) {
            leaf* found = leaf_of(last);
            (found != nullptr ? *found : reuse_or_add_leaf(last))
                .slabs[slot_of(last)]
                .store(target, std::memory_order_release);
        }
    }

private:
    // Small leaves, since NVIDIA's driver puts its allocations megabytes apart.
    static constexpr std::size_t leaf_slots = 32;
    static constexpr std::size_t leaf_span = leaf_slots * min_slab_size;
    static constexpr std::size_t bucket_count = 65536;

    struct leaf {
        std::atomic<std::uintptr_t> number{0};
        leaf* next = nullptr;
        std::array<std::atomic<slab*>, leaf_slots> slabs{};
    };

    static std::size_t slot_of(std::uintptr_t address) {
        return address / min_slab_size % leaf_slots;
    }

    [[nodiscard]] UMEM_HOT std::atomic_ref<leaf*> bucket_of(std::uintptr_t address) const noexcept {
        return std::atomic_ref(buckets_[address / leaf_span % bucket_count]);
    }

    [[nodiscard]] leaf* leaf_of(std::uintptr_t address) const noexcept {
        const std::uintptr_t number = address / leaf_span;
        leaf* found = bucket_of(address).load(std::memory_order_acquire);
        while (found != nullptr && found->number.load(std::memory_order_relaxed) != number) {
            found = found->next;
        }
        return found;
    }

    /// So that a driver whose addresses keep moving on does not make the index grow for ever. An
    /// empty leaf keeps its place in its chain, so a reader still reaches every leaf that has a
    /// slab. One that came by the old number may get any slab, and checks that as it does a guess.
    leaf& reuse_or_add_leaf(std::uintptr_t address) {
        const auto is_unused = [](const std::atomic<slab*>& slot) {
            return slot.load(std::memory_order_relaxed) == nullptr;
        };
        for (leaf* next = bucket_of(address).load(std::memory_order_relaxed); next != nullptr;
             next = next->next) {
            if (std::all_of(next->slabs.begin(), next->slabs.end(), is_unused)) {
                next->number.store(address / leaf_span, std::memory_order_relaxed);
                return *next;
            }
        }
        return add_leaf(address);
    }

    leaf& add_leaf(std::uintptr_t address) {
        leaf& added = *leaves_[used_leaves_++];
        added.number.store(address / leaf_span, std::memory_order_relaxed);
        const std::atomic_ref<leaf*> bucket = bucket_of(address);
        added.next = bucket.load(std::memory_order_relaxed);
        bucket.store(&added, std::memory_order_release);
        return added;
    }

    // Plain, since an unoptimised build would construct so many atomics one by one.
    mutable std::array<leaf*, bucket_count> buckets_{};
    std::vector<std::unique_ptr<leaf>> leaves_;
    std::size_t used_leaves_ = 0;
};

} // namespace umem::detail
