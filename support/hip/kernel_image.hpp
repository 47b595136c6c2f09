#pragma once

#include <string>

namespace support::hip {

/// The kernels of kernels.cl and kernels.hip, for hipModuleLoadData on a real device: PTX from the
/// build on NVIDIA, and on AMD a code object that hiprtc compiles now. Throws on failure.
std::string kernel_image(const std::string& architecture);

} // namespace support::hip
