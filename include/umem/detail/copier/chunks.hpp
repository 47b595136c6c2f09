#pragma once

#include <umem/detail/commands/copy_shape.hpp>

#include <algorithm>

namespace umem::detail {

/// A copy cut into boxes of at most some size: whole slices, whole rows or parts of a row.
class chunked_copy {
public:
    struct chunk {
        extent size;
        std::size_t to_offset;
        std::size_t from_offset;
    };

    /// `shape` is not empty.
    chunked_copy(const copy_shape& shape, std::size_t max_bytes) : shape_(shape) {
        const extent& all = shape.size;
        step_.row_bytes = std::min(all.row_bytes, max_bytes);
        step_.rows = std::clamp<std::size_t>(max_bytes / all.row_bytes, 1, all.rows);
        step_.slices = std::clamp<std::size_t>(max_bytes / all.row_bytes / all.rows, 1, all.slices);
        steps_ = {parts(all.row_bytes, step_.row_bytes), parts(all.rows, step_.rows),
                  parts(all.slices, step_.slices)};
    }

    [[nodiscard]] std::size_t count() const {
        return steps_.row_bytes * steps_.rows * steps_.slices;
    }

    [[nodiscard]] chunk operator[](std::size_t index) const {
        const extent& all = shape_.size;
        const std::size_t byte = index % steps_.row_bytes * step_.row_bytes;
        const std::size_t row = index / steps_.row_bytes % steps_.rows * step_.rows;
        const std::size_t slice = index / steps_.row_bytes / steps_.rows * step_.slices;
        return {{std::min(step_.row_bytes, all.row_bytes - byte),
                 std::min(step_.rows, all.rows - row), std::min(step_.slices, all.slices - slice)},
                byte + shape_.to.offset_of(row, slice),
                byte + shape_.from.offset_of(row, slice)};
    }

private:
    static std::size_t parts(std::size_t whole, std::size_t part) {
        return ((whole - 1) / part) + 1;
    }

    copy_shape shape_;
    extent step_;
    extent steps_;
};

inline strides packed(const extent& size) {
    return {size.row_bytes, size.row_bytes * size.rows};
}

} // namespace umem::detail
