#include "settings.hpp"

namespace strict_hip {

hip_settings& settings() {
    auto& current = strict::immortal<hip_settings>();
    if (current.made_at_reset != simulator::reset_count()) {
        current = {.made_at_reset = simulator::reset_count()};
    }
    return current;
}

void behave_as(rocm version) {
    const std::lock_guard lock{strict::state().mutex};
    settings().version = version;
}

bool null_stream_exists(int device) {
    const std::lock_guard lock{strict::state().mutex};
    return settings().devices_with_null_stream.contains(device);
}

} // namespace strict_hip
