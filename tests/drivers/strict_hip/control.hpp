// The controls that only the strict HIP runtime has. They live in the simulator's library, so a
// program that links the real runtime can call them too, without effect.
#pragma once

#include "../simulator/control.hpp"

namespace strict_hip {

/// The versions of ROCm whose rules differ.
enum class rocm : std::uint8_t { v5_2, v5_7, v6_4, v7_0 };

/// Until strict::reset(). The default is the version that UMEM_STRICT_ROCM names, such as "7.0", or
/// else that of the headers. The layout of structures always follows the headers.
void behave_as(rocm version);

/// Whether a call since the last strict::reset() would have created the device's null stream.
bool null_stream_exists(int device = 0);

} // namespace strict_hip
