#include "kernel_image.hpp"

#include <support/hip/embedded_text.hpp>

namespace support::hip {

std::string kernel_image(const std::string& /*architecture*/) {
    return embedded_text;
}

} // namespace support::hip
