// What every copy of SVM does, flat or not.
#pragma once

#include "address_book.hpp"
#include "command.hpp"

namespace strict {

struct copy_end {
    region svm;
    const void* host = nullptr;         ///< Used if there is no `svm`.
    std::vector<std::size_t> rows = {}; ///< The offset of each, in rising order.
};

operation copy_operation(const copy_end& to, const copy_end& from, std::size_t row_bytes);

} // namespace strict
