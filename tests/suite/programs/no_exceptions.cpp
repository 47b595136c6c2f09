// umem under -fno-exceptions -fno-rtti.
#include "no_exceptions.hpp"
#include "runtime.hpp"

#include <drivers/control.hpp>

#include <csignal>
#include <cstdio>
#include <cstdlib>

#if defined(__cpp_exceptions) || defined(__cpp_rtti)
#error "Build this file with -fno-exceptions -fno-rtti."
#endif

namespace suite::programs {
namespace {

void expect(bool holds, const char* what) {
    if (!holds) {
        std::fprintf(stderr, "failed: %s\n", what);
        std::_Exit(EXIT_FAILURE);
    }
}

} // namespace

void round_trip(const device_arguments& chosen, queue_handle native) {
    const runtime opened = open_runtime(chosen, native);
    const queue& on = opened.queue;
    const auto& heap = opened.heap;
    auto* values = static_cast<int*>(heap.allocate(2 * sizeof(int)).value());
    values[0] = 1;
    {
        const umem::sync_guard guard{on};
        on.copy(values + 1, values, sizeof(int)).value();
        on.host_task([values] { values[1] += 10; }).value();
        on.copy(values, values + 1, sizeof(int)).value();
    }
    expect(values[0] == 11, "the host and the device see each other's stores");
    expect(heap.allocate(SIZE_MAX).error().code() == umem::errc::too_large, "errors are returned");
}

void check_value_aborts() {
    expect(strict::take_breaches().empty(), "the driver contract is kept");

    std::signal(SIGABRT, [](int) { std::_Exit(EXIT_SUCCESS); });
    umem::result<void>(umem::error(umem::errc::closed, "this abort is expected")).value();
    expect(false, "value() on an error aborts");
}

} // namespace suite::programs
