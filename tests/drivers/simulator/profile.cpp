#include "profile.hpp"

#include <cstdio>
#include <cstdlib>
#include <utility>

namespace simulator {
namespace {

constexpr capabilities plain_access{true, false, false, false};

device_profile with_paging(device_profile profile) {
    profile.on_demand_paging = true;
    profile.shared = profile.cross_device_shared = profile.system = full_access;
    return profile;
}

device_profile amd_card(std::string name, std::string architecture) {
    return {.name = std::move(name),
            .architecture = std::move(architecture),
            .shared = full_access,
            .cross_device_shared = full_access};
}

} // namespace

device_profile profile_named(std::string_view name) {
    if (name == "discrete") {
        return {.name = "simulated discrete GPU"};
    }
    if (name == "minimal") {
        return {.name = "simulated minimal GPU",
                .host = plain_access,
                .device = plain_access,
                .shared = plain_access,
                .max_fill_pattern = 4,
                .api_minor_version = 4,
                .relaxed_allocation_limits = false};
    }
    if (name == "integrated") {
        return {.name = "simulated integrated GPU", .integrated = true, .shared = full_access};
    }
    if (name == "paging") {
        return with_paging({.name = "simulated paging GPU"});
    }
    if (name == "mi300a") {
        device_profile apu = with_paging(amd_card("simulated MI300A", "gfx942:sramecc+:xnack+"));
        apu.integrated = true;
        return apu;
    }
    if (name == "mi300x") {
        return amd_card("simulated MI300X", "gfx942:sramecc+:xnack-");
    }
    if (name == "mi300x-xnack") {
        return with_paging(amd_card("simulated MI300X", "gfx942:sramecc+:xnack+"));
    }
    if (name == "radeon") {
        device_profile card = amd_card("simulated Radeon", "gfx1030");
        card.managed_memory = false;
        return card;
    }
    std::fprintf(stderr, "simulator: no profile is named '%s'\n", std::string{name}.c_str());
    std::abort();
}

} // namespace simulator
