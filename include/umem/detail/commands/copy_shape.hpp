// The geometry of a copy of up to three dimensions.
#pragma once

#include <umem/detail/errors.hpp>
#include <umem/extent.hpp>

#include <cstdint>

namespace umem::detail {

/// One side's pitches, never 0.
struct strides {
    [[nodiscard]] std::size_t offset_of(std::size_t row_index, std::size_t slice_index) const {
        return (row_index * row) + (slice_index * slice);
    }

    std::size_t row = 0;
    std::size_t slice = 0;
};

/// Rows go up in address on both sides, and no size overflows.
struct copy_shape {
    static copy_shape flat(std::size_t bytes) { return {{bytes}, {bytes, bytes}, {bytes, bytes}}; }

    [[nodiscard]] std::size_t bytes() const { return size.row_bytes * size.rows * size.slices; }
    [[nodiscard]] bool is_flat() const { return size.rows == 1 && size.slices == 1; }

    /// From one side's first byte to past its last.
    [[nodiscard]] std::size_t span(const strides& on) const {
        return bytes() == 0 ? 0 : on.offset_of(size.rows - 1, size.slices - 1) + size.row_bytes;
    }

    /// The same copy in as few dimensions as it can have.
    [[nodiscard]] copy_shape merged() const {
        copy_shape less = *this;
        if (size.rows == 1) {
            less = {{size.row_bytes, size.slices}, {to.slice}, {from.slice}};
        } else if (size.slices == 1 ||
                   (to.slice == to.row * size.rows && from.slice == from.row * size.rows)) {
            less.size = {size.row_bytes, size.rows * size.slices};
        }
        if (less.size.rows == 1 ||
            (less.to.row == size.row_bytes && less.from.row == size.row_bytes)) {
            const std::size_t run = size.row_bytes * less.size.rows;
            return less.size.slices == 1 ? flat(run)
                                         : copy_shape{{run, size.slices}, {to.slice}, {from.slice}};
        }
        return less;
    }

    extent size;
    strides to;
    strides from;
};

/// `pitch`, or the least that `count` things of `bytes` need if it is 0.
inline result<std::size_t> checked_pitch(const char* role, const char* unit, std::size_t pitch,
                                         std::size_t bytes, std::size_t count) {
    if (pitch != 0 && pitch < bytes) {
        return fail(errc::invalid_argument, "the ", role, "'s ", unit, " pitch, ", pitch,
                    ", is less than a ", unit, " of ", bytes, " bytes");
    }
    pitch = pitch != 0 ? pitch : bytes;
    if (count != 0 && pitch > SIZE_MAX / count) {
        return fail(errc::invalid_argument, count, " ", unit, "s of ", pitch, " bytes at the ",
                    role, " overflow a size");
    }
    return pitch;
}

template <class Void>
result<strides> checked_strides(const char* role, const pitched<Void>& given, const extent& size) {
    const result<std::size_t> row =
        checked_pitch(role, "row", given.row_pitch, size.row_bytes, size.rows);
    UMEM_TRY(row);
    const result<std::size_t> slice =
        checked_pitch(role, "slice", given.slice_pitch, row.value() * size.rows, size.slices);
    UMEM_TRY(slice);
    return strides{row.value(), slice.value()};
}

inline result<copy_shape> checked_shape(const pitched<void>& to, const pitched<const void>& from,
                                        const extent& size) {
    const result<strides> target = checked_strides("destination", to, size);
    UMEM_TRY(target);
    const result<strides> source = checked_strides("source", from, size);
    UMEM_TRY(source);
    const copy_shape shape{size, target.value(), source.value()};
    return shape.bytes() == 0 ? copy_shape::flat(0) : shape.merged();
}

/// Rows of one array may interleave, as when a column is copied to another.
inline bool overlaps(std::uintptr_t to, std::uintptr_t from, const copy_shape& shape) {
    if (to >= from + shape.span(shape.from) || from >= to + shape.span(shape.to)) {
        return false;
    }
    const extent& size = shape.size;
    const auto row_at = [&](std::uintptr_t base, const strides& on, std::size_t index) {
        return base + on.offset_of(index % size.rows, index / size.rows);
    };
    const std::size_t count = size.rows * size.slices;
    for (std::size_t written = 0, read = 0; written < count && read < count;) {
        const std::uintptr_t target = row_at(to, shape.to, written);
        const std::uintptr_t source = row_at(from, shape.from, read);
        if (target < source + size.row_bytes && source < target + size.row_bytes) {
            return true;
        }
        ++(target < source ? written : read);
    }
    return false;
}

} // namespace umem::detail
