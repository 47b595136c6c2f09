// Picks one of a driver's devices, by the same rules for every driver.
#pragma once

#include <umem/backend/concept.hpp>
#include <umem/detail/errors.hpp>
#include <umem/detail/text.hpp>

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace umem::detail {

struct device_description {
    void note(const error& failure) {
        flaw = failure.message();
        driver_code = failure.driver_code();
    }

    std::string name{};
    std::string platform_name{};
    std::string nickname{}; ///< A folded name for the platform that the driver does not give.
    bool is_gpu = false;
    bool is_cpu = false;
    std::string flaw{};  ///< Why umem cannot use it. Empty if it can.
    int driver_code = 0; ///< If that is because a query failed.
};

template <class Platform, class Id>
struct found_device : device_description {
    Platform platform{};
    Id id{};
};

/// A backend specialises it, so that `open_default` can find a device and make its handles.
template <class Backend>
struct device_finder {};

/// `key` is folded. One digit is a place in the list, and more are part of a name.
inline bool answers_to(const device_description& device, std::size_t place, std::string_view key) {
    if (key == "gpu" || key == "cpu") {
        return key == "gpu" ? device.is_gpu : device.is_cpu;
    }
    if (key.size() == 1 && '0' <= key[0] && key[0] <= '9') {
        return place == static_cast<std::size_t>(key[0] - '0');
    }
    return key == device.nickname || folded(device.name).find(key) != std::string::npos ||
           folded(device.platform_name).find(key) != std::string::npos;
}

/// The first usable GPU that answers to `wanted`, or else the first other device, a CPU last.
template <class Found>
result<Found> best_device(const char* driver, const std::vector<Found>& devices,
                          std::string_view wanted) {
    const auto rank = [](const Found& device) { return device.is_gpu ? 0 : device.is_cpu ? 2 : 1; };
    const std::string key = folded(wanted);
    const Found* best = nullptr;
    std::string listing;
    int driver_code = 0;
    for (std::size_t place = 0; place < devices.size(); ++place) {
        const Found& next = devices[place];
        if (next.flaw.empty() && answers_to(next, place, key) &&
            (best == nullptr || rank(next) < rank(*best))) {
            best = &next;
        }
        driver_code = driver_code != 0 ? driver_code : next.driver_code;
        listing += join("\n  ", place, ": ", next.name.c_str());
        listing += next.platform_name.empty() ? "" : " (" + next.platform_name + ")";
        listing += next.flaw.empty() ? "" : ": " + next.flaw;
    }
    if (best != nullptr) {
        return *best;
    }
    if (devices.empty()) {
        return fail(errc::no_device, "there is no ", driver,
                    " device. Check that a driver is installed and that this user may reach it");
    }
    // A device that could not be asked may be the one.
    const errc code = driver_code != 0 ? errc::driver_failure : errc::no_device;
    if (key.empty()) {
        return fail_with(code, driver_code, "no ", driver,
                         " device is usable. Devices:", listing.c_str());
    }
    return fail_with(code, driver_code, "no usable ", driver, " device matches \"", wanted,
                     "\". Give gpu, cpu, a number or part of a name. Devices:", listing.c_str());
}

template <is_built_in Backend>
auto choose_device(std::string_view wanted) -> result<typename device_finder<Backend>::found> {
    const auto devices = device_finder<Backend>::list();
    UMEM_TRY(devices);
    return best_device(device_finder<Backend>::driver_name, devices.value(), wanted);
}

} // namespace umem::detail
