// Turns on one planted fault. Only the patched copy of include/ that scripts/plant-faults builds
// calls this.
#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cstdint>
#include <cstdlib>

namespace planted {

inline const char* const active_number = std::getenv("UMEM_FAULT");
inline const long active = active_number != nullptr ? std::strtol(active_number, nullptr, 10) : -1;

/// The file that collects the number of each fault whose place the program reaches.
inline const char* const reach_log = std::getenv("UMEM_FAULTS_REACHED");
inline std::array<std::atomic<bool>, 1024> reached{};

/// It takes no lock and allocates nothing, since it may run in a signal handler.
inline bool is_active(std::uint16_t fault) {
    if (reach_log != nullptr && !reached[fault].load() && !reached[fault].exchange(true)) {
        const int log = open(reach_log, O_WRONLY | O_APPEND | O_CLOEXEC);
        if (write(log, &fault, sizeof fault) != sizeof fault) {
            std::abort();
        }
        close(log);
    }
    return fault == active;
}

/// The profile runtime prints an error in a library that has no counter.
[[gnu::used]] inline void give_every_library_a_counter() {}

} // namespace planted
