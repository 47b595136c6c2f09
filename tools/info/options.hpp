#pragma once

#include <cstddef>
#include <span>
#include <stdexcept>
#include <string>

namespace info {

struct options {
    bool help = false;
    bool version = false;
    bool json = false;
    bool check = false;
    bool bench = false;
    std::string backend{}; ///< As the user wrote it. Empty means all.
    std::string device{};  ///< Likewise.
    std::size_t large_bytes = std::size_t{64} << 20U;
};

/// The command line asks for something that is not there.
struct usage_error : std::runtime_error {
    using runtime_error::runtime_error;
};

extern const char* const help_text;

options parse_options(std::span<char* const> arguments);

} // namespace info
