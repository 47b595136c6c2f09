#include "device.hpp"

#include "command.hpp"
#include "control.hpp"

#include <algorithm>
#include <cstdlib>

namespace simulator {
namespace {

struct machine {
    bool active = false;
    std::uint64_t resets = 0;
    std::vector<device_profile> at_start;
    std::optional<std::vector<device_profile>> chosen;

    [[nodiscard]] const std::vector<device_profile>& devices() const {
        return chosen ? *chosen : at_start;
    }
};

machine& the_machine() {
    return strict::immortal<machine>();
}

std::vector<device_profile> parse_profiles(const std::string& names) {
    std::vector<device_profile> profiles;
    std::istringstream list{names == "none" ? "" : names};
    for (std::string name; std::getline(list, name, ',');) {
        profiles.push_back(profile_named(name));
    }
    return profiles;
}

} // namespace

void activate(std::string_view default_profiles) {
    const char* wanted = secure_getenv("UMEM_SIMULATOR");
    const bool has_wish = wanted != nullptr && *wanted != '\0';
    the_machine().at_start = parse_profiles(std::string{has_wish ? wanted : default_profiles});
    the_machine().active = true;
}

std::size_t device_count() {
    return the_machine().devices().size();
}

const device_profile& profile_of(std::size_t device) {
    const auto& all = the_machine().devices();
    return all.empty() ? strict::immortal<device_profile>() : all[device < all.size() ? device : 0];
}

std::size_t max_allocation(std::size_t device) {
    return std::min(profile_of(device).max_allocation, strict::state().settings.max_alloc_size);
}

std::vector<device_profile> devices() {
    const std::lock_guard lock{strict::state().mutex};
    return the_machine().devices();
}

void set_devices(std::vector<device_profile> profiles) {
    const std::lock_guard lock{strict::state().mutex};
    the_machine().chosen = std::move(profiles);
}

std::uint64_t reset_count() {
    return the_machine().resets;
}

} // namespace simulator

bool strict::active() {
    const std::lock_guard lock{state().mutex};
    return simulator::the_machine().active;
}

void strict::reset_own_settings() {
    simulator::the_machine().chosen.reset();
    ++simulator::the_machine().resets;
}
