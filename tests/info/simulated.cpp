// Linked into umem-info so that its kernels run on the simulator. Two variables stage what a real
// machine might do:
//   UMEM_INFO_TEST_NAME    the name of every device
//   UMEM_INFO_TEST_STALE   kernels see an old value, as if a store had been lost
#include <simulator/control.hpp>
#include <support/hip/kernel_image.hpp>
#include <support/kernels/twins.hpp>

#include <cstdlib>

// In place of the real one. The strict runtime takes any image.
std::string support::hip::kernel_image(const std::string& /*architecture*/) {
    return "no image";
}

namespace {

const char* variable(const char* name) {
    return std::getenv(name); // NOLINT(concurrency-mt-unsafe): never set
}

void rename_devices(const char* name) {
    std::vector<simulator::device_profile> devices = simulator::devices();
    for (simulator::device_profile& device : devices) {
        device.name = name;
    }
    simulator::set_devices(devices);
}

void make_kernels_stale() {
    constexpr simulator::parameter pointer = simulator::pointer_parameter;
    constexpr simulator::parameter number = simulator::value_parameter<int>;
    simulator::register_kernel(
        {"note_and_add", {pointer, pointer, number, number}, [](simulator::invocation& call) {
             call.write(call.argument<int*>(0)).front() = 1;
             support::twins::note_and_add(call);
         }});
    simulator::register_kernel({"add", {pointer, number}, [](simulator::invocation& call) {
                                    support::twins::add(call);
                                    call.write(call.argument<int*>(0), call.items()).back() = 1;
                                }});
}

[[gnu::constructor]] void set_the_stage() {
    support::register_twins();
    if (const char* name = variable("UMEM_INFO_TEST_NAME")) {
        rename_devices(name);
    }
    if (variable("UMEM_INFO_TEST_STALE") != nullptr) {
        make_kernels_stale();
    }
}

} // namespace
