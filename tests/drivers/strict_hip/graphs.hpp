#pragma once

#include "capture.hpp"

namespace strict_hip {

hipGraph_t add_graph(graph nodes);

} // namespace strict_hip
