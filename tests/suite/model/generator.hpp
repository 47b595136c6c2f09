#pragma once

#include "model.hpp"

namespace suite::model {

/// A random legal program. The same seed and machine always give the same one.
scenario generate(std::uint64_t seed, const machine& on);

} // namespace suite::model
