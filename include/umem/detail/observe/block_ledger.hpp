#pragma once

#include <umem/observer.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <utility>

namespace umem::detail {

struct block_tally {
    std::size_t blocks = 0;
    std::size_t bytes = 0;
};

/// The blocks that were never freed. Those that are alike share one group, which is all that is
/// kept of them once their heap has gone. If the host is out of memory, a call throws and the
/// ledger stays true.
class block_ledger {
public:
    /// The heap's label, the block's label, the file and line that allocated it, and its role. The
    /// file's name is copied, since its library may be unloaded.
    template <class Text>
    using likeness = std::tuple<Text, Text, Text, std::uint32_t, memory_role>;

    struct group {
        block_tally live;
        block_tally dropped; ///< They ended with their heap.
    };

    using group_map = std::map<likeness<std::string>, group, std::less<>>;

    struct entry {
        group_map::iterator alike;
        std::size_t bytes;
    };

    using heap_entries = std::unordered_map<const void*, entry>;

    [[nodiscard]] const group_map& groups() const { return groups_; }

    /// By the heap's number.
    [[nodiscard]] const std::map<std::uint64_t, heap_entries>& heaps() const { return heaps_; }

    void add(const observation& made) {
        const entry added{
            group_of({made.heap->label, {}, made.where.file_name(), made.where.line(), made.role}),
            made.requested_bytes};
        heaps_[made.heap->number].emplace(made.address, added);
        join(added);
    }

    void remove(const observation& freed) noexcept {
        if (const entry* known = find(freed)) {
            leave(*known);
            heaps_.find(freed.heap->number)->second.erase(freed.address);
        }
    }

    void relabel(const observation& labelled) {
        if (entry* known = find(labelled)) {
            likeness<std::string_view> like = known->alike->first;
            std::get<1>(like) = labelled.label;
            const entry moved{group_of(like), known->bytes};
            join(moved);
            leave(std::exchange(*known, moved));
        }
    }

    void drop_heap(std::uint64_t number) noexcept {
        if (const auto heap = heaps_.find(number); heap != heaps_.end()) {
            for (const auto& [address, ended] : heap->second) {
                ++ended.alike->second.dropped.blocks;
                ended.alike->second.dropped.bytes += ended.bytes;
                leave(ended);
            }
            heaps_.erase(heap);
        }
    }

    /// Keeps only the groups.
    void forget_addresses() noexcept { heaps_.clear(); }

private:
    entry* find(const observation& seen) {
        const auto heap = heaps_.find(seen.heap->number);
        if (heap == heaps_.end()) {
            return nullptr;
        }
        const auto known = heap->second.find(seen.address);
        return known != heap->second.end() ? &known->second : nullptr;
    }

    group_map::iterator group_of(const likeness<std::string_view>& like) {
        const auto known = groups_.find(like);
        return known != groups_.end() ? known
                                      : groups_.try_emplace(likeness<std::string>(like)).first;
    }

    static void join(const entry& block) {
        ++block.alike->second.live.blocks;
        block.alike->second.live.bytes += block.bytes;
    }

    void leave(const entry& block) {
        group& left = block.alike->second;
        left.live.bytes -= block.bytes;
        if (--left.live.blocks == 0 && left.dropped.blocks == 0) {
            groups_.erase(block.alike);
        }
    }

    group_map groups_;
    std::map<std::uint64_t, heap_entries> heaps_;
};

} // namespace umem::detail
