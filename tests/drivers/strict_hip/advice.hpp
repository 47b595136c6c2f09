#pragma once

#include "entry.hpp"

namespace strict_hip {

void forget_advice(const simulator::allocation& freed);

} // namespace strict_hip
