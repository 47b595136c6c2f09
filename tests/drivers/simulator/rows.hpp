// The rows of one side of a copy.
#pragma once

#include "work.hpp"

namespace simulator {

/// In ascending order, if the pitches are valid.
inline std::vector<const std::byte*> rows_of(const copy& shape, const void* start, pitches pitch) {
    std::vector<const std::byte*> rows;
    for (std::size_t slice = 0; slice < shape.slices; ++slice) {
        for (std::size_t row = 0; row < shape.rows; ++row) {
            rows.push_back(static_cast<const std::byte*>(start) + slice * pitch.slice +
                           row * pitch.row);
        }
    }
    return rows;
}

inline bool is_empty(const copy& shape) {
    return shape.width == 0 || shape.rows == 0 || shape.slices == 0;
}

} // namespace simulator
