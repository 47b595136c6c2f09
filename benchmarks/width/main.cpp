// Every public call, on every backend and policy, beside the nearest thing without it.
#include "backends.hpp"
#include "sheet.hpp"

#include <common/table.hpp>

#include <stdexcept>

namespace bench::width {
namespace {

/// Registers the benchmarks too, since they depend on what each device offers.
std::string open_devices() {
    std::string devices;
    const auto try_to_enter = [&](const std::string& backend, std::string (*enter)()) {
        try {
            const std::string device = enter();
            devices += (devices.empty() ? "" : "; ") + device + " (" + backend + ")";
        } catch (const std::runtime_error& failure) {
            add_note(backend + " is left out: " + failure.what() + ".");
        }
    };
    try_to_enter("OpenCL", enter_opencl);
#ifdef UMEM_HAS_HIP
    try_to_enter("HIP", enter_hip);
#endif
#ifdef UMEM_HAS_LEVEL_ZERO
    try_to_enter("Level Zero", enter_level_zero);
#endif
    if (devices.empty()) {
        throw std::runtime_error("no backend has a device");
    }
    return devices;
}

} // namespace
} // namespace bench::width

int main(int argc, char** argv) {
    return bench::run(
        argc, argv,
        {.columns = {"Backend", "Policy", "Call", "Beside", "umem", "Baseline", "Ratio"},
         .open_device = bench::width::open_devices,
         .add_benchmarks = [] {},
         .conclude = bench::width::note_worst_gaps});
}
