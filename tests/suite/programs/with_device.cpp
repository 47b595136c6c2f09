#include "with_device.hpp"
#include "../platform/platform.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <system_error>

namespace suite::programs {

void run_with_device(std::span<char*> command) {
    constexpr int skipped = 77;
    try {
        // A Level Zero device may lack the sort of queue that the environment asks for.
        const platform::native_queue tried(the_session(), queue_order::in_order);
        std::puts(the_session().name().c_str());
    } catch (const std::exception& failure) {
        std::fprintf(stderr, "%s\n", failure.what());
        std::_Exit(skipped);
    }
    if (!command.empty()) {
        std::fflush(stdout);
        execv(command[0], command.data());
        throw std::system_error(errno, std::generic_category(), command[0]);
    }
}

} // namespace suite::programs
