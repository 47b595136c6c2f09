// The controls that only the strict OpenCL layer has.
#pragma once

#include "../control.hpp"

#pragma GCC visibility push(default)
namespace strict {

/// Shows an OpenCL 3.0 device without SVM.
void hide_svm(bool hidden);

} // namespace strict
#pragma GCC visibility pop
