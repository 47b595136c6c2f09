// Usage: umem-with-device-BACKEND [PROGRAM [ARGUMENTS...]]
// Prints the device that the tests will choose, then becomes PROGRAM. With no device it says why,
// and exits with the code that Meson takes for a skip.
#include "../platform/platform.hpp"

#include <unistd.h>

#include <cstdio>
#include <exception>

int main(int argc, char** argv) {
    constexpr int skipped = 77;
    try {
        // A Level Zero device may lack the sort of queue that the environment asks for.
        const suite::platform::native_queue tried(suite::the_session(),
                                                  suite::queue_order::in_order);
        std::puts(suite::the_session().name().c_str());
    } catch (const std::exception& failure) {
        std::fprintf(stderr, "%s\n", failure.what());
        return skipped;
    }
    if (argc > 1) {
        std::fflush(stdout);
        execv(argv[1], argv + 1);
        std::perror(argv[1]);
        return 1;
    }
}
