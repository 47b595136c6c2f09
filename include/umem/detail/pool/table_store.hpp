#pragma once

#include <umem/detail/list_room.hpp>
#include <umem/detail/pool/block_table.hpp>
#include <umem/detail/spin_lock.hpp>

#include <array>
#include <mutex>
#include <vector>

namespace umem::detail {

/// Owns the words of block tables. They are recycled by size and freed only with the store, so a
/// lookup that raced with a slab's release reads stale words, never freed memory. Thread-safe.
class table_store {
public:
    /// A zeroed table of `1 << words_log2` words, for small blocks or for large ones. The two are
    /// kept apart so that a stale reader never looks for a size word past a table's end.
    cell* take(unsigned words_log2, bool large) {
        const std::size_t words = std::size_t{1} << words_log2;
        const std::lock_guard lock(lock_);
        auto& [unused, made] = shelves_[large ? 1 : 0][words_log2];
        if (unused.empty()) {
            reserve_for(unused, ++made);
            return tables_.emplace_back(words).data();
        }
        cell* table = unused.back();
        unused.pop_back();
        for (std::size_t index = 0; index < words; ++index) {
            table[index].store(0, std::memory_order_release);
        }
        return table;
    }

    void give(cell* table, unsigned words_log2, bool large) noexcept {
        const std::lock_guard lock(lock_);
        shelves_[large ? 1 : 0][words_log2].unused.push_back(table);
    }

private:
    static constexpr unsigned size_count = 20;

    struct shelf {
        std::vector<cell*> unused;
        std::size_t made = 0;
    };

    spin_lock lock_;
    std::vector<std::vector<cell>> tables_;
    std::array<std::array<shelf, size_count>, 2> shelves_;
};

} // namespace umem::detail
