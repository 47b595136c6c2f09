#pragma once

#include <algorithm>
#include <cstddef>

namespace umem::detail {

/// The bytes [begin, end) of a slab.
struct range {
    std::size_t begin = 0;
    std::size_t end = 0;

    [[nodiscard]] std::size_t size() const { return end - begin; }
    [[nodiscard]] bool empty() const { return begin == end; }
    [[nodiscard]] bool overlaps(range other) const {
        return begin < other.end && other.begin < end;
    }

    /// The least range that holds both.
    [[nodiscard]] range with(range other) const {
        return empty() ? other : range{std::min(begin, other.begin), std::max(end, other.end)};
    }

    bool operator==(const range&) const = default;
};

} // namespace umem::detail
