#pragma once

#include <cstddef>

namespace bench {

/// While this exists, counts what the calling thread takes through operator new and has not given
/// back. That is umem's host memory and not the driver's, which comes from malloc and mmap.
class new_counter {
public:
    new_counter();
    new_counter(const new_counter&) = delete;
    new_counter& operator=(const new_counter&) = delete;
    ~new_counter();

    [[nodiscard]] std::ptrdiff_t bytes() const { return bytes_; }

private:
    std::ptrdiff_t bytes_ = 0;
};

} // namespace bench
