#pragma once

#include <umem/detail/pool/range.hpp>
#include <umem/detail/pool/size_class.hpp>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

namespace umem::detail {

/// The holes in one slab, coalesced. A slab has a bounded number of blocks, which bounds every
/// operation here.
class free_space {
public:
    /// All of `bytes` is free. Every offset and size will be a multiple of `unit`.
    void reset(std::size_t bytes, std::size_t unit) {
        unit_log2_ = floor_log2(unit);
        size_ = to_units(bytes);
        longest_ = size_;
        unused_ = size_;
        holes_.assign(1, {0, size_});
    }

    [[nodiscard]] bool all_free() const { return unused_ == size_; }

    [[nodiscard]] std::size_t used() const { return to_bytes(size_ - unused_); }

    /// No hole is longer. It is exact after a `take` that failed.
    [[nodiscard]] std::size_t longest() const { return to_bytes(longest_); }

    /// Takes the lowest place that fits, which keeps the live part of a slab compact.
    std::optional<std::size_t> take(std::uintptr_t base, std::size_t bytes, std::size_t alignment) {
        const std::uint32_t units = to_units(bytes);
        for (auto hole = holes_.end(); hole != holes_.begin();) {
            --hole;
            if (hole->end - hole->begin < units) {
                continue;
            }
            const std::size_t offset = round_up(base + to_bytes(hole->begin), alignment) - base;
            if (offset + bytes <= to_bytes(hole->end)) {
                cut(hole, {to_units(offset), to_units(offset) + units});
                return offset;
            }
        }
        measure();
        return std::nullopt;
    }

    void give(range freed) {
        gap added{to_units(freed.begin), to_units(freed.end)};
        const std::uint32_t units = added.end - added.begin;
        const auto below = first_below(added.begin);
        const bool joins_below = below != holes_.end() && below->end == added.begin;
        const bool joins_above = below != holes_.begin() && below[-1].begin == added.end;
        if (joins_below && joins_above) {
            below[-1].begin = below->begin;
            added = below[-1];
            holes_.erase(below);
        } else if (joins_below) {
            below->end = added.end;
            added = *below;
        } else if (joins_above) {
            below[-1].begin = added.begin;
            added = below[-1];
        } else {
            holes_.insert(below, added);
        }
        unused_ += units;
        longest_ = std::max(longest_, added.end - added.begin);
    }

    /// Calls `visit(range)` for each run between holes, lowest first.
    template <class Visit>
    void for_each_used(Visit visit) const {
        std::uint32_t begin = 0;
        for (auto hole = holes_.end(); hole != holes_.begin();) {
            --hole;
            if (begin < hole->begin) {
                visit(range{to_bytes(begin), to_bytes(hole->begin)});
            }
            begin = hole->end;
        }
        if (begin < size_) {
            visit(range{to_bytes(begin), to_bytes(size_)});
        }
    }

    /// Makes `longest` exact.
    void measure() {
        longest_ = 0;
        for (const gap& hole : holes_) {
            longest_ = std::max(longest_, hole.end - hole.begin);
        }
    }

private:
    struct gap {
        std::uint32_t begin;
        std::uint32_t end;
    };
    using position = std::vector<gap>::iterator;

    [[nodiscard]] std::uint32_t to_units(std::size_t bytes) const {
        return static_cast<std::uint32_t>(bytes >> unit_log2_);
    }

    [[nodiscard]] std::size_t to_bytes(std::uint32_t units) const {
        return std::size_t{units} << unit_log2_;
    }

    position first_below(std::uint32_t offset) {
        return std::partition_point(holes_.begin(), holes_.end(),
                                    [offset](const gap& hole) { return hole.begin > offset; });
    }

    void cut(position hole, gap taken) {
        const gap under{hole->begin, taken.begin};
        const gap over{taken.end, hole->end};
        if (under.begin == under.end && over.begin == over.end) {
            holes_.erase(hole);
        } else if (under.begin == under.end) {
            *hole = over;
        } else if (over.begin == over.end) {
            *hole = under;
        } else {
            holes_.insert(hole, over)[1] = under;
        }
        unused_ -= taken.end - taken.begin;
        constexpr std::size_t cheap_to_measure = 8;
        if (holes_.size() <= cheap_to_measure) {
            measure();
        }
    }

    std::vector<gap> holes_; // Highest first, so that the usual cut is at the vector's end.
    std::uint32_t size_ = 0;
    std::uint32_t unused_ = 0;
    std::uint32_t longest_ = 0;
    unsigned unit_log2_ = 0;
};

} // namespace umem::detail
