#pragma once

#include "model.hpp"

#include <functional>

namespace suite::model {

/// A smaller legal program that still `fails`: no one step or option can be left out of it.
scenario shrink(scenario failing, const machine& on,
                const std::function<bool(const scenario&)>& fails);

} // namespace suite::model
