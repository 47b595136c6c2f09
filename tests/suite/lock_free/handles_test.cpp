// Handles that several threads use and drop at once. The rig's audit counts what is left.
#include "../rig.hpp"

#include <barrier>
#include <optional>

namespace suite::lock_free {
namespace {

constexpr std::size_t owners = 3;

TEST_CASE("Whichever thread drops the last handle, its memory goes back", "[lock-free][strict]") {
    struct handles {
        queue on;
        coarse_heap heap;
        umem::buffer<int, backend> plain;
        umem::buffer<int, backend> written_back;
    };
    const rig r;
    r.main.finish().value();
    const std::size_t allocations = strict::counts().live_allocations;
    for (int round = 1; round <= 30; ++round) {
        std::array<int, owners> origin{};
        std::vector<std::optional<handles>> copies;
        {
            const coarse_heap heap = r.make_heap();
            copies.assign(owners, handles{r.make_queue(), heap, heap.make_buffer<int>(1).value(),
                                          heap.make_buffer_over(origin).value()});
        }
        std::barrier together(static_cast<std::ptrdiff_t>(owners + 1));
        run_threads(owners + 1, [&](std::size_t thread) {
            if (thread == owners) {
                together.arrive_and_wait();
                r.gpu.finish().value(); // It looks for dropped handles.
                return;
            }
            const umem::slice own{.first = thread, .count = 1};
            copies[thread]->written_back.host(umem::access::write, own).value()[0] = round;
            together.arrive_and_wait();
            copies[thread].reset();
        });
        REQUIRE(origin == std::array{round, round, round});
        r.gpu.finish().value();
        REQUIRE(strict::counts().live_allocations == allocations);
    }
}

TEST_CASE("Each thread that learns of an event's end sees its work", "[lock-free]") {
    const rig r;
    int* value = new_ints(r.heap);
    *value = 0;
    for (int round = 1; round <= 30; ++round) {
        add(r.main, value, 1).value();
        const event end = r.main.record().value();
        run_threads(owners, [&](std::size_t thread) {
            if (thread == 0) {
                end.wait().value();
            }
            while (end.status().value() != umem::event_status::done) {
                std::this_thread::yield();
            }
            expect(*value == round, "the kernel's store is there");
        });
    }
}

} // namespace
} // namespace suite::lock_free
