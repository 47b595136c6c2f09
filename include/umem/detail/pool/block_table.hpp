#pragma once

#include <umem/detail/hot_path.hpp>
#include <umem/detail/pool/range.hpp>
#include <umem/detail/pool/size_class.hpp>

#include <algorithm>
#include <atomic>
#include <cstdint>

namespace umem::detail {

/// One word of a block table: state in bits 30-31, size class in bits 23-29, and below them the
/// block's offset in its cell or, for `inside`, how many cells back the block starts.
using cell = std::atomic<std::uint32_t>;

enum class cell_state : std::uint32_t {
    empty,  ///< No block starts here.
    inside, ///< A block that started earlier covers the cell, or once did.
    live,   ///< The caller's block starts here.
    idle,   ///< A freed block starts here, cached or waiting for its work to end.
};

/// Finds blocks by address in constant time. A slab is cut into equal cells, none larger than its
/// smallest block, so at most one block starts in a cell. This is a view and owns nothing.
///
/// A block's first word is written last, with release order, and none of its words changes while it
/// is live. So a lookup always finds a block that stays live. Of one that is being freed it may
/// give a stale size, but it never reads outside the table.
class block_table {
public:
    static constexpr unsigned max_cell_log2 = 23;

    /// A table of large blocks has a second word for each cell, with the block's size.
    static std::size_t words_for(std::size_t slab_bytes, unsigned cell_log2, bool large) {
        return cell_count(slab_bytes, cell_log2) * (large ? 2 : 1);
    }

    static cell_state state_of(std::uint32_t word) { return cell_state{word >> state_shift}; }
    static unsigned class_of(std::uint32_t word) { return (word >> max_cell_log2) & class_mask; }

    static std::uint32_t with_state(std::uint32_t word, cell_state state) {
        return (word & ~(3U << state_shift)) | (static_cast<std::uint32_t>(state) << state_shift);
    }

    /// Only for the thread that owns the block.
    static void set_state(cell& start, cell_state state) {
        start.store(with_state(start.load(std::memory_order_relaxed), state),
                    std::memory_order_release);
    }

    /// Marks an idle block that the host had no memory to note anywhere else.
    static void set_stranded(cell& start, bool stranded) {
        const std::uint32_t word = start.load(std::memory_order_relaxed) & ~stranded_bit;
        start.store(word | (stranded ? stranded_bit : 0), std::memory_order_release);
    }

    block_table(cell* cells, std::size_t slab_bytes, unsigned cell_log2)
        : cells_(cells), slab_bytes_(slab_bytes), cell_log2_(cell_log2) {}

    [[nodiscard]] cell& cell_at(std::size_t offset) const { return cells_[offset >> cell_log2_]; }

    [[nodiscard]] bool starts_live_block(std::uint32_t word, std::size_t offset) const {
        return without_class(word) == live_word + offset_in_cell(offset);
    }

    [[nodiscard]] std::size_t size_of(std::uint32_t word, std::size_t offset) const {
        const unsigned size_class = class_of(word);
        if (size_class < small_classes) [[likely]] {
            return class_sizes[size_class];
        }
        return size_word(offset).load(std::memory_order_acquire) * slab_alignment;
    }

    void record(std::size_t offset, const request& block) const {
        const std::size_t first = offset >> cell_log2_;
        const std::size_t end = (offset + block.size) >> cell_log2_;
        for (std::size_t index = first + 1; index < end; ++index) {
            cells_[index].store(
                with_state(static_cast<std::uint32_t>(index - first), cell_state::inside),
                std::memory_order_relaxed);
        }
        if (block.is_large()) {
            size_word(offset).store(static_cast<std::uint32_t>(block.size / slab_alignment),
                                    std::memory_order_release);
        }
        cells_[first].store(with_state(offset_in_cell(offset) | (block.size_class << max_cell_log2),
                                       cell_state::live),
                            std::memory_order_release);
    }

    /// Calls `visit(range)` for each stranded block.
    template <class Visit>
    void for_each_stranded(Visit visit) const {
        for (std::size_t begin = 0; begin < slab_bytes_; begin += std::size_t{1} << cell_log2_) {
            const std::uint32_t word = cell_at(begin).load(std::memory_order_acquire);
            if (state_of(word) == cell_state::idle && (word & stranded_bit) != 0) {
                const std::size_t offset = begin + (word & low_mask & ~stranded_bit);
                visit(range{offset, offset + size_of(word, offset)});
            }
        }
    }

    /// The live block that holds `offset`, or an empty range. It starts in that cell, or covers the
    /// end of the one before.
    [[nodiscard]] UMEM_HOT range find(std::size_t offset) const {
        // Masks instead of branches, which no predictor could learn for interior pointers.
        const auto all_ones_if = [](bool condition) { return std::size_t{0} - condition; };
        const std::size_t index = offset >> cell_log2_;
        const std::size_t before = index - (index != 0 ? 1 : 0);
        const std::uint32_t here = cells_[index].load(std::memory_order_acquire);
        const std::uint32_t earlier = cells_[before].load(std::memory_order_acquire);
        const std::size_t back =
            earlier & low_mask & all_ones_if(state_of(earlier) == cell_state::inside);
        const bool starts_here = without_class(here) - live_word <= offset_in_cell(offset);
        const std::size_t start = index - (std::min(index, back + 1) & all_ones_if(!starts_here));

        const std::uint32_t word = cells_[start].load(std::memory_order_acquire);
        const std::size_t cell_begin = start << cell_log2_;
        const std::size_t begin = cell_begin + (word & low_mask);
        if (state_of(word) != cell_state::live) [[unlikely]] {
            return {};
        }
        const std::size_t size = size_of(word, cell_begin);
        return offset - begin < size ? range{begin, begin + size} : range{};
    }

private:
    static constexpr unsigned state_shift = 30;
    static constexpr std::uint32_t class_mask = 0x7F;
    static constexpr std::uint32_t stranded_bit = 1; // No offset has it.
    static constexpr std::uint32_t low_mask = (1U << max_cell_log2) - 1;
    static constexpr std::uint32_t live_word = static_cast<std::uint32_t>(cell_state::live)
                                               << state_shift;
    static_assert(large_class <= class_mask);

    static std::uint32_t without_class(std::uint32_t word) {
        return word & ~(class_mask << max_cell_log2);
    }

    static std::size_t cell_count(std::size_t slab_bytes, unsigned cell_log2) {
        return ((slab_bytes - 1) >> cell_log2) + 1;
    }

    [[nodiscard]] std::uint32_t offset_in_cell(std::size_t offset) const {
        return static_cast<std::uint32_t>(offset) & ((1U << cell_log2_) - 1);
    }

    [[nodiscard]] cell& size_word(std::size_t offset) const {
        return cells_[cell_count(slab_bytes_, cell_log2_) + (offset >> cell_log2_)];
    }

    cell* cells_;
    std::size_t slab_bytes_;
    unsigned cell_log2_;
};

} // namespace umem::detail
