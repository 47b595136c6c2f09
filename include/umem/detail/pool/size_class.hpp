#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

namespace umem::detail {

inline constexpr std::size_t kib = 1024;
inline constexpr std::size_t mib = 1024 * kib;

/// Every block starts and ends on a multiple of this.
inline constexpr std::size_t min_alignment = 16;

/// What a backend gives each slab, and what a block gets by default: OpenCL's largest type.
inline constexpr std::size_t slab_alignment = 128;

/// Blocks up to this size are rounded to a class and cached by thread. Larger ones keep their size.
inline constexpr std::size_t max_small_size = 256 * kib;

/// Sizes inside a slab are 32-bit counts of `slab_alignment`.
inline constexpr std::uint64_t max_slab_size = std::uint64_t{UINT32_MAX} * slab_alignment;

constexpr std::size_t round_up(std::size_t value, std::size_t power_of_two) {
    return (value + power_of_two - 1) & ~(power_of_two - 1);
}

constexpr unsigned floor_log2(std::size_t value) {
    return 63U - static_cast<unsigned>(std::countl_zero(std::uint64_t{value} | 1U));
}

/// The smallest class that holds `bytes`, which is not 0. Classes step by 16 bytes up to 256, then
/// come eight to a doubling.
constexpr unsigned class_at_least(std::size_t bytes) {
    const unsigned step_log2 = floor_log2((bytes - 1) | 128U) - 3;
    return ((step_log2 - 4) * 8) + static_cast<unsigned>((bytes - 1) >> step_log2);
}

/// The largest class that fits in `bytes`, which is at least 16.
constexpr unsigned class_at_most(std::size_t bytes) {
    return class_at_least(bytes + 1) - 1;
}

inline constexpr unsigned small_classes = class_at_least(max_small_size) + 1;

/// The class of every block over `max_small_size`.
inline constexpr unsigned large_class = small_classes;

inline constexpr auto class_sizes = [] {
    std::array<std::uint32_t, small_classes> sizes{};
    for (std::uint32_t bytes = min_alignment; bytes <= max_small_size;
         bytes += std::max<std::uint32_t>(min_alignment, std::bit_floor(bytes) / 8)) {
        sizes[class_at_least(bytes)] = bytes;
    }
    return sizes;
}();

/// A smaller block cannot hold a type that needs more than its own size.
constexpr std::size_t default_alignment(std::size_t bytes) {
    return bytes > slab_alignment / 2 ? slab_alignment : std::bit_ceil(bytes);
}

/// An allocation, rounded to what the pool hands out.
struct request {
    /// `bytes` is not 0 and `min_align` is a power of two. Their sum must not overflow.
    constexpr request(std::size_t bytes, std::size_t min_align)
        : size(round_up(bytes, min_align)), alignment(min_align) {
        if (size <= max_small_size) [[likely]] {
            size_class = class_at_least(size);
            size = class_sizes[size_class];
        } else {
            size = round_up(size, slab_alignment);
        }
    }

    /// One that is rounded already.
    constexpr request(std::size_t rounded, std::size_t min_align, unsigned of_class)
        : size(rounded), alignment(min_align), size_class(of_class) {}

    [[nodiscard]] constexpr bool is_large() const { return size_class == large_class; }

    /// Also gives the alignment that the size suggests, so that a cached block suits whoever asks
    /// for its class next.
    [[nodiscard]] constexpr std::size_t placed_alignment() const {
        return std::max(alignment, std::min(size & (~size + 1), slab_alignment));
    }

    /// The smallest slab that is sure to hold it.
    [[nodiscard]] constexpr std::size_t padded_size() const {
        return size + std::max(alignment, slab_alignment) - slab_alignment;
    }

    std::size_t size;
    std::size_t alignment;
    unsigned size_class = large_class;
};

} // namespace umem::detail
