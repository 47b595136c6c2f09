// An immediate list takes one thread at a time.
#include "machine.hpp"

#include <atomic>
#include <latch>

namespace suite::level_zero_cases {
namespace {

TEST_CASE("Level Zero: many threads share one immediate list", "[level-zero]") {
    constexpr int rounds = 60;
    machine m;
    const queue on = m.make_queue();
    std::atomic<int> inside = 0;
    run_threads(8, [&](std::size_t /*index*/) {
        const auto heap = m.make_heap({.named_only = true});
        int* value = new_ints(heap);
        *value = 0;
        for (int round = 1; round <= rounds; ++round) {
            on.submit({umem::read_write(value)}, [&] {
                  expect(++inside == 1, "one callable at a time has the list");
                  std::this_thread::yield();
                  const status launched = launch_add(on, value, 1);
                  --inside;
                  return launched;
              }).value();
            if (round % 3 == 0) {
                on.finish().value();
                expect(*value == round, "a wait shows the thread its own work");
            } else if (round % 3 == 1) {
                on.record().value().wait().value();
            }
        }
    });
}

TEST_CASE("Level Zero: umem appends nothing to a list while another thread's callable has it",
          "[level-zero][strict]") {
    const std::string call = GENERATE("record", "finish", "device finish", "fill", "host task",
                                      "deallocate_on", "detach");
    CAPTURE(call);
    machine m("discrete");
    const queue on = m.make_queue();
    const auto heap = m.make_heap<umem::DeviceOnly>();
    int* value = new_ints(heap);
    on.fill(value, 1, 1).value();
    const auto other_call = [&]() -> umem::result<void> {
        if (call == "record") {
            return on.record().value().wait();
        }
        if (call == "fill" || call == "host task") {
            return call == "fill" ? on.fill(value, 2, 1) : on.host_task({}, [] {});
        }
        if (call == "deallocate_on" || call == "detach") {
            return call == "detach" ? on.detach() : heap.deallocate_on(on, value);
        }
        return call == "finish" ? on.finish() : m.gpu.finish();
    };
    const auto appends = [] {
        return strict::calls("zeCommandListAppendBarrier") +
               strict::calls("zeCommandListAppendMemoryFill");
    };
    std::future<umem::result<void>> other;
    on.submit({}, [&] {
          const std::size_t before = appends();
          other = elsewhere(other_call);
          static_cast<void>(is_blocked(other)); // Gives it time. It need not block.
          CHECK(appends() == before);
          return success;
      }).value();
    other.get().value();
}

TEST_CASE("Level Zero: submits nested across two lists from two threads fail and do not hang",
          "[level-zero]") {
    machine m;
    const std::array lists{m.make_queue(), m.make_queue()};
    std::latch both_inside(2);
    std::array<umem::result<void>, 2> inner;
    run_threads(2, [&](std::size_t index) {
        lists[index]
            .submit({},
                    [&] {
                        both_inside.arrive_and_wait();
                        inner[index] = lists[1 - index].submit({}, no_work);
                        return success;
                    })
            .value();
    });
    REQUIRE(static_cast<bool>(inner[0]) != static_cast<bool>(inner[1]));
    check_error(inner[0] ? inner[1] : inner[0], umem::errc::inside_callable, "deadlock");
    CHECK(m.gpu.finish());
}

TEST_CASE("Level Zero: callables on a regular queue may overlap", "[level-zero]") {
    machine m;
    const queue on = m.make_queue(stream_sort::regular);
    const auto heap = m.make_heap();
    int* values = new_ints(heap, 2);
    values[0] = values[1] = 0;
    std::latch both_inside(2);
    run_threads(2, [&](std::size_t index) {
        on.submit([&] {
              both_inside.arrive_and_wait();
              return launch_add(on, values + index, 1);
          }).value();
    });
    on.finish().value();
    CHECK(values[0] + values[1] == 2);
}

} // namespace
} // namespace suite::level_zero_cases
