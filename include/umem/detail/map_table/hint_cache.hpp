#pragma once

#include <umem/detail/map_table/entry.hpp>

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <vector>

namespace umem::detail {

/// Remembers which entry an address was last found in. A hint may be stale or torn, so the caller
/// checks it under the entry's lock. `guess` takes no lock; the rest need the table's. An
/// entry is published with release order and is never freed, so any hint is safe to lock.
class hint_cache {
public:
    hint_cache() { grow_for(1); }

    [[nodiscard]] UMEM_HOT map_entry* guess(std::uintptr_t address) const {
        const set& hints = current_.load(std::memory_order_acquire)->set_of(address);
        // Every way is read, since which one matches is not predictable.
        std::size_t way = 0;
#pragma GCC unroll 4
        for (std::size_t next = 1; next < ways; ++next) {
            way += hints.addresses[next].load(std::memory_order_relaxed) == address ? next : 0;
        }
        way %= ways;
        return hints.addresses[way].load(std::memory_order_relaxed) == address
                   ? hints.entries[way].load(std::memory_order_acquire)
                   : nullptr;
    }

    void remember(std::uintptr_t address, map_entry& entry) {
        set& hints = generations_.back()->set_of(address);
        std::size_t way = ++evictions_ % ways;
        for (std::size_t next = 0; next < ways; ++next) {
            const std::uintptr_t known = hints.addresses[next].load(std::memory_order_relaxed);
            if (known == address || known == 0) {
                way = next;
                break;
            }
        }
        hints.entries[way].store(&entry, std::memory_order_release);
        hints.addresses[way].store(address, std::memory_order_relaxed);
    }

    /// Old generations stay, since a reader may be in one. Together they are smaller than the new.
    void grow_for(std::size_t entries) {
        constexpr unsigned least_sets_log2 = 8;
        if (generations_.empty() || entries > generations_.back()->sets.size()) {
            const auto sets_log2 = static_cast<unsigned>(least_sets_log2 + generations_.size());
            generations_.push_back(std::make_unique<generation>(sets_log2));
            current_.store(generations_.back().get(), std::memory_order_release);
        }
    }

private:
    static constexpr std::size_t ways = 4;

    struct alignas(cache_line) set {
        std::array<std::atomic<std::uintptr_t>, ways> addresses{};
        std::array<std::atomic<map_entry*>, ways> entries{};
    };

    struct generation {
        explicit generation(unsigned sets_log2)
            : sets(std::size_t{1} << sets_log2), shift(64 - sets_log2) {}

        set& set_of(std::uintptr_t address) {
            return sets[(std::uint64_t{address} * 0x9E3779B97F4A7C15U) >> shift];
        }

        std::vector<set> sets;
        unsigned shift;
    };

    std::atomic<generation*> current_{};
    alignas(cache_line) std::vector<std::unique_ptr<generation>> generations_;
    std::size_t evictions_ = 0;
};

} // namespace umem::detail
