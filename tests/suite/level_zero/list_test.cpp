// Order on each sort of queue, and the life of the caller's lists.
#include "machine.hpp"

#include <numeric>

namespace suite::level_zero_cases {
namespace {

TEST_CASE("Level Zero: barriers part submits only where the list gives no order",
          "[level-zero][strict]") {
    constexpr int submits = 20;
    machine m("discrete");
    const stream_sort sort = any_sort(m);
    const queue on = m.make_queue(sort);
    const auto heap = m.make_heap<umem::DeviceOnly>();
    int* value = new_ints(heap);
    on.fill(value, 0, 1).value();
    const std::size_t barriers = calls_during("zeCommandListAppendBarrier", [&] {
        for (int count = 0; count < submits; ++count) {
            add(on, value, 1).value();
        }
    });
    CHECK(barriers == (sort == stream_sort::in_order ? 0 : submits));
    CHECK(read_back(on, value) == submits);
}

TEST_CASE("Level Zero: waiting for an event keeps a queue's own order", "[level-zero]") {
    machine m;
    const queue on = m.make_queue(any_sort(m));
    const queue other = m.make_queue();
    const auto heap = m.make_heap<umem::DeviceOnly>();
    int* value = new_ints(heap);
    on.fill(value, 1, 1).value();
    // A barrier with a wait list does not cover the fill.
    on.wait_for(other.record().value()).value();
    add(on, value, 1).value();
    CHECK(read_back(on, value) == 2);
}

TEST_CASE("Level Zero: a wait covers every command of a callable", "[level-zero]") {
    machine m;
    const queue on = m.make_queue(any_sort(m));
    const auto heap = m.make_heap();
    constexpr int count = 16;
    int* values = new_ints(heap, count);
    on.submit([&] {
          for (int place = 0; place < count; ++place) {
              must_succeed(platform::store(on.native(), values + place, 7, nullptr, nullptr));
          }
          return success;
      }).value();
    on.finish().value();
    CHECK(std::count(values, values + count, 7) == count);
}

TEST_CASE("Level Zero: a list can be destroyed once dropped, and its handle used again",
          "[level-zero][field]") {
    machine m;
    const auto heap = m.make_heap();
    const queue other = m.make_queue();
    const stream_sort sort = any_sort(m);
    int* value = new_ints(heap);
    *value = 0;
    std::vector<queue_handle> handles;
    std::vector<event> events;
    for (int round = 0; round < 4; ++round) {
        const platform::native_queue native(m.session, sort);
        handles.push_back(native.handle());
        const queue on = m.gpu.adopt(native.handle()).value();
        add(on, value, 1).value();
        events.push_back(on.record().value());
        add(on, value, 1).value();
    }
    if (strict::active() && sort != stream_sort::regular) {
        CHECK(handles[2] == handles[3]);
    }
    other.wait_for(events.front()).value();
    events.back().wait().value();
    m.gpu.finish().value();
    CHECK(*value == 8);
}

TEST_CASE("Level Zero: a recycled handle does not inherit its list's order",
          "[level-zero][strict]") {
    machine m("discrete");
    if (m.info().api_minor_version < ze::in_order_since) {
        return skip("in-order lists need API 1.7");
    }
    const auto heap = m.make_heap<umem::DeviceOnly>();
    int* value = new_ints(heap);
    std::vector<queue_handle> handles;
    for (const stream_sort sort : {stream_sort::in_order, stream_sort::immediate}) {
        const platform::native_queue native(m.session, sort);
        handles.push_back(native.handle());
        const queue on = m.gpu.adopt(native.handle()).value();
        on.fill(value, 1, 1).value();
        add(on, value, 1).value();
    }
    CHECK(handles[0] == handles[1]);
    CHECK(read_back(m.make_queue(), value) == 2);
}

TEST_CASE("Level Zero: allocating does not wait for a stalled list that shares umem's engine",
          "[level-zero][strict]") {
    machine m({.shares_engines = true});
    const auto heap = m.make_heap({.named_only = true});
    gate closed(m.session);
    std::vector<queue> on_every_engine;
    for (std::uint32_t ordinal = 0; ordinal < m.info().groups.size(); ++ordinal) {
        for (std::uint32_t index = 0; index < m.info().groups[ordinal].numQueues; ++index) {
            stall(on_every_engine.emplace_back(m.make_queue(stream_sort::immediate, ordinal)),
                  closed);
        }
    }
    auto allocation = elsewhere([&] { return heap.allocate(mib); });
    const bool hung = allocation.wait_for(std::chrono::seconds(10)) == std::future_status::timeout;
    closed.open();
    CHECK_FALSE(hung);
    CHECK(allocation.get());
}

TEST_CASE("Level Zero: a copy-only group takes long fill patterns", "[level-zero]") {
    using pattern = std::array<std::uint32_t, 32>;
    machine m;
    if (!m.info().first_group(false)) {
        return skip("the device has no copy-only group");
    }
    const stream_sort sort = any_sort(m);
    const std::size_t count = GENERATE(1U, 2U, 37U);
    const auto heap = m.make_heap<umem::DeviceOnly>();
    pattern filler{};
    std::iota(filler.begin(), filler.end(), 0x01020304U);
    for (std::uint32_t ordinal = 0; ordinal < m.info().groups.size(); ++ordinal) {
        CAPTURE(ordinal);
        const queue on = m.make_queue(sort, ordinal);
        auto* target = static_cast<pattern*>(
            heap.allocate((count + 1) * sizeof(pattern), sizeof(pattern)).value());
        on.fill(target, std::uint8_t{0}, (count + 1) * sizeof(pattern)).value();
        on.fill(target, filler, count).value();

        std::vector<pattern> expected(count, filler);
        expected.emplace_back();
        std::vector<pattern> seen(count + 1);
        on.copy_and_finish(seen.data(), target, seen.size() * sizeof(pattern)).value();
        CHECK((seen == expected));
    }
}

TEST_CASE("Level Zero: dropping a finished queue appends nothing", "[level-zero][strict]") {
    machine m;
    const auto heap = m.make_heap<umem::DeviceOnly>();
    std::optional<queue> on = m.make_queue(any_sort(m));
    heap.deallocate_on(*on, heap.allocate(64).value()).value();
    on->finish().value();
    CHECK(calls_during("zeCommandListAppendBarrier", [&] { on.reset(); }) == 0);
}

TEST_CASE("Level Zero: the lists of a burst on a regular queue go again", "[level-zero][strict]") {
    machine m;
    const queue on = m.make_queue(stream_sort::regular);
    constexpr std::size_t burst = 200;
    gate held(m.session);
    stall(on, held);
    for (std::size_t count = 0; count < burst; ++count) {
        on.submit({}, [] { return success; }).value();
    }
    held.open();
    // The first finish already destroys the lists that have ended by the time of its marker.
    const auto finish_twice = [&] {
        on.finish().value();
        on.finish().value();
    };
    CHECK(calls_during("zeCommandListDestroy", finish_twice) > burst * 3 / 4);
}

TEST_CASE(
    "Level Zero: a mirror moves by region copies, which Intel's driver never makes on the CPU",
    "[level-zero][strict]") {
    machine m("discrete");
    const queue on = m.make_queue(any_sort(m));
    const auto heap = m.make_heap();
    int value = 1;
    auto* mirror = static_cast<int*>(heap.register_range(&value, sizeof value).value());
    CHECK(calls_during("zeCommandListAppendMemoryCopy", [&] {
              add(on, mirror, 1).value();
              on.finish().value();
          }) == 0);
    CHECK(value == 2);
    heap.unregister_range(&value).value();
}

} // namespace
} // namespace suite::level_zero_cases
