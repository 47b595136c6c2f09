// Reads which device the user asked for, on any driver.
#pragma once

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

namespace support {

inline std::string trimmed_lower_case(std::string_view text) {
    constexpr std::string_view spaces = " \t\r\n";
    text.remove_prefix(std::min(text.find_first_not_of(spaces), text.size()));
    std::string lowered(text.substr(0, text.find_last_not_of(spaces) + 1));
    for (char& letter : lowered) {
        letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    }
    return lowered;
}

/// The value of UMEM_DEVICE, or an empty string.
inline std::string wanted_device() {
    const char* wanted = std::getenv("UMEM_DEVICE"); // NOLINT(concurrency-mt-unsafe): never set
    return wanted != nullptr ? wanted : "";
}

/// The place in `names` of the device that `wanted` means: an ordinal or part of a name, or the
/// first if it is empty or "gpu". Throws, listing the devices, if there is no such one.
inline std::size_t choose_by_name(const std::string& driver, std::span<const std::string> names,
                                  std::string_view wanted = wanted_device()) {
    const std::string key = trimmed_lower_case(wanted);
    const bool is_ordinal =
        key.size() == 1 && std::isdigit(static_cast<unsigned char>(key[0])) != 0;
    std::string listing;
    for (std::size_t place = 0; place < names.size(); ++place) {
        const bool named = trimmed_lower_case(names[place]).find(key) != std::string::npos;
        if (is_ordinal ? key == std::to_string(place) : named || key == "gpu") {
            return place;
        }
        listing += "\n  " + std::to_string(place) + ": " + names[place];
    }
    throw std::runtime_error(names.empty() ? "there is no " + driver + " device"
                                           : "no " + driver + " device matches \"" + key +
                                                 "\" (UMEM_DEVICE takes an ordinal or part of a "
                                                 "name). Devices:" +
                                                 listing);
}

} // namespace support
