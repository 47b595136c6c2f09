// Thread slots, and the set of callers that is kept by slot.
#include "stress.hpp"

#include <umem/detail/spin_lock.hpp>
#include <umem/detail/state/caller_set.hpp>

#include <barrier>
#include <latch>
#include <mutex>

namespace lock_free {
namespace {

/// More than there are slots.
constexpr std::size_t crowd = thread_slots::count + 16;

TEST_CASE("A thread keeps its slot, and shares none that is exclusive") {
    std::vector<thread_slots> tables(rounds(2'000));
    std::vector<std::array<std::atomic<unsigned>, thread_slots::count>> holders(tables.size());
    std::latch started(crowd);
    std::latch ended(crowd); // Or a later thread could get an earlier one's id.
    suite::run_threads(crowd, [&](std::size_t) {
        const on_exit stay([&] { ended.arrive_and_wait(); });
        started.arrive_and_wait();
        const interruptions often;
        for (std::size_t table = 0; table < tables.size(); ++table) {
            const unsigned slot = tables[table].mine();
            const unsigned others = holders[table].at(slot)++;
            expect(others == 0 || !thread_slots::is_exclusive(slot), "the slot has one thread");
            expect(tables[table].mine() == slot, "the slot stays the same");
        }
    });
}

TEST_CASE("Each thread knows whether it is a caller, whoever shares its slot") {
    thread_slots slots;
    caller_set callers(slots);
    spin_lock device;
    std::barrier in_step(static_cast<std::ptrdiff_t>(crowd));
    suite::run_threads(crowd, [&](std::size_t thread) {
        const on_exit leave([&] { in_step.arrive_and_drop(); });
        const unsigned slot = slots.mine();
        const auto as_its_slot_needs = [&](const auto& action) {
            std::unique_lock lock(device, std::defer_lock);
            if (!thread_slots::is_exclusive(slot)) {
                lock.lock();
            }
            return action();
        };
        const auto is_inside = [&] { return callers.includes_this_thread(); };
        for (std::size_t round = 0; round < rounds(9); ++round) {
            const bool enters =
                ((thread >> (round % 9)) & 1U) != 0; // Each pair differs in a round.
            if (enters) {
                as_its_slot_needs([&] { callers.enter(slot); });
            }
            in_step.arrive_and_wait();
            expect(as_its_slot_needs(is_inside) == enters, "it knows where it is");
            in_step.arrive_and_wait();
            if (enters) {
                as_its_slot_needs([&] { callers.leave(slot); });
            }
        }
    });
    for (unsigned slot = 0; slot < thread_slots::count; ++slot) {
        REQUIRE_FALSE(callers.may_include(slot));
    }
}

} // namespace
} // namespace lock_free
