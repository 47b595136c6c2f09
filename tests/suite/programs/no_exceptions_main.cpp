// Opens the driver for no_exceptions.cpp, since the platform throws. It must call nothing of
// umem's, or the linker could choose this file's copy.
#include "../platform/platform.hpp"
#include "no_exceptions.hpp"

int main() {
    {
        const suite::platform::native_queue native(suite::the_session(),
                                                   suite::queue_order::in_order);
        suite::programs::round_trip(suite::the_session().arguments(), native.handle());
    }
    suite::programs::check_value_aborts();
}
