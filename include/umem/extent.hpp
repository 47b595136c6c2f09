#pragma once

#include <cstddef>

namespace umem {

/// The size of a 2D or 3D copy.
struct extent {
    std::size_t row_bytes = 0;
    std::size_t rows = 1;
    std::size_t slices = 1;
};

/// One side of a 2D or 3D copy. A pitch is the distance in bytes from one row, or slice, to the
/// next. 0 means that they are packed.
template <class Void>
struct pitched {
    Void* pointer = nullptr;
    std::size_t row_pitch = 0;
    std::size_t slice_pitch = 0;
};

} // namespace umem
