#pragma once

#include <cstddef>

namespace umem::detail {

/// The bytes [begin, end) of a slab.
struct range {
    std::size_t begin = 0;
    std::size_t end = 0;

    [[nodiscard]] std::size_t size() const { return end - begin; }
    [[nodiscard]] bool empty() const { return begin == end; }
    bool operator==(const range&) const = default;
};

} // namespace umem::detail
