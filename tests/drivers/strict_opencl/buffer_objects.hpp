// The application's cl_mem buffers, and the SVM behind those that have some.
#pragma once

#include "address_book.hpp"

namespace strict {

/// The SVM that `buffer` was made over, if any. Reports a breach in `call` if it is released.
region svm_behind(const char* call, cl_mem buffer);

} // namespace strict
