// Choosing and opening a default device. The audit finds a queue that is never destroyed.
#include "helpers.hpp"

namespace suite::ecosystem {
namespace {

auto open_tested_device() {
    return umem::open_default<backend>(
        adopt_device(the_session().arguments()).value().capabilities().name);
}

TEST_CASE("What is copied out of a default device outlives it") {
    const strict_audit audit;
    std::optional gpu = open_tested_device().value();
    CHECK(device::adopt(gpu->context, gpu->id));
    std::optional<queue> on = gpu->queue;
    vector<int> values(100, 0, coarse_heap::make(gpu->device, {}).value());
    gpu.reset();
    on->fill(values.data(), 7, 100).value();
    on.reset();
    values.get_allocator().heap().owner().finish().value();
    CHECK(values.back() == 7);
}

TEST_CASE("A default device's handles go at its shutdown, with work pending", "[strict]") {
    const strict_audit audit;
    const std::size_t queues = strict::counts().live_queues;
    const auto gpu = open_tested_device().value();
    CHECK(strict::counts().live_queues == queues + 1);
    const coarse_heap heap = coarse_heap::make(gpu.device, {}).value();
    gpu.queue.fill(new_ints(heap), 1, 1).value();
    gpu.device.shutdown().value();
    CHECK(strict::counts().live_queues == queues);
    check_error(gpu.queue.finish(), errc::closed);
}

TEST_CASE("A name that no device has gives the list of devices") {
    const rig r;
    const auto refused = umem::open_default<backend>("no such thing");
    check_error(refused, errc::no_device, "open_default: no usable ");
    check_error(refused, errc::no_device, "matches \"no such thing\"");
    check_error(refused, errc::no_device, r.gpu.capabilities().name);
}

TEST_CASE("The default device is the first usable GPU, and a CPU comes last") {
    using umem::detail::device_description;
    std::vector<device_description> devices{
        {.name = "Slow CPU", .platform_name = "Portable", .nickname = "pocl", .is_cpu = true},
        {.name = "Old GPU 10", .is_gpu = true, .flaw = "it is old"},
        {.name = "FPGA"},
        {.name = "RX 7900", .is_gpu = true},
        {.name = "Arc A770", .is_gpu = true}};
    const auto best = [&](const char* wanted) {
        return umem::detail::best_device("Test", devices, wanted);
    };
    for (const auto& [wanted, name] : {std::pair{"", "RX 7900"},
                                       {" GPU ", "RX 7900"},
                                       {"cpu", "Slow CPU"},
                                       {"portable", "Slow CPU"},
                                       {"PoCL", "Slow CPU"},
                                       {"arc a7", "Arc A770"},
                                       {"770", "Arc A770"},
                                       {"2", "FPGA"}}) {
        CHECK(best(wanted).value().name == name);
    }
    check_error(best("old"), errc::no_device, "1: Old GPU 10: it is old");
    check_error(best("7"), errc::no_device, "0: Slow CPU (Portable)");
    devices.resize(3);
    CHECK(best("").value().name == "FPGA");
    devices = {devices[1]};
    check_error(best(""), errc::no_device, "no Test device is usable");
    devices[0].note({errc::driver_failure, "a query failed", -5});
    check_error(best(""), errc::driver_failure, "Old GPU 10: a query failed");
    devices.clear();
    check_error(best(""), errc::no_device, "there is no Test device");
}

} // namespace
} // namespace suite::ecosystem
