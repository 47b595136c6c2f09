// What must and must not compile, and buffers of other types than int.
#include "helpers.hpp"

#include <algorithm>
#include <ranges>
#include <span>
#include <string>

namespace suite::buffers {
namespace {

template <const auto& Mode>
using view_for = decltype(std::declval<const ints&>().host(Mode).value());
using read_view = view_for<access::read>;
using write_view = view_for<access::write>;

template <class View>
concept writable =
    requires(View view) { view[0] = 1; } || requires(View view) { view.front() = 1; } ||
    requires(View view) { view.back() = 1; } || requires(View view) { *view.data() = 1; } ||
    std::ranges::output_range<View, int> || std::constructible_from<std::span<int>, View&>;

static_assert(!writable<read_view> && !std::constructible_from<write_view, read_view>);
static_assert(writable<write_view> && std::ranges::output_range<write_view, int>);
static_assert(std::same_as<view_for<access::discard>, write_view> &&
              std::same_as<view_for<access::read_write>, write_view>);
static_assert(std::ranges::contiguous_range<read_view> && std::ranges::sized_range<read_view>);
static_assert(std::convertible_to<write_view&, std::span<int>> &&
              std::convertible_to<const read_view&, std::span<const int>>);
static_assert(std::movable<write_view> && !std::copy_constructible<write_view>);
// A span to write through would outlive a temporary view.
static_assert(!std::ranges::borrowed_range<write_view> &&
              !std::convertible_to<write_view, std::span<int>>);
static_assert(std::copyable<ints> && std::is_nothrow_move_constructible_v<ints>);

template <class T>
concept can_be_element = requires(some_heap heap) { heap.make_buffer<T>(1); };
static_assert(can_be_element<double> && !can_be_element<std::string> && !can_be_element<const int>);

template <class Range>
concept can_be_origin = requires(some_heap heap) { heap.make_buffer_over(std::declval<Range>()); };
static_assert(can_be_origin<numbers&> && can_be_origin<std::span<int>>);
static_assert(!can_be_origin<numbers> && !can_be_origin<const numbers&> &&
              !can_be_origin<std::span<const int>>);

TEST_CASE("Views work with spans and the ranges algorithms", "[buffers]") {
    const rig r;
    const ints values = new_buffer(r.heap, {3, 1, 2, 0});
    std::ranges::sort(values.host(access::read_write, {0, 3}).value());
    for (int& each : values.host(access::write, {.first = 2}).value()) {
        each += 5;
    }
    add_to(r.main, values, 10).value();

    const auto view = values.host(access::read).value();
    const std::span<const int> all = view;
    CHECK(std::ranges::equal(all | std::views::reverse, numbers{15, 18, 12, 11}));
    CHECK(view.front() + view.back() == 26);
    CHECK(view.size_bytes() == values.size_bytes());
}

TEST_CASE("A mode chosen at run time gives a view whose stores count", "[buffers]") {
    const access mode = GENERATE(access{access::read}, access::write, access::read_write);
    const rig r;
    const device_heap heap = r.make_device_heap();
    const ints values = new_buffer(heap, {1});
    add_to(r.main, values, 10).value();
    values.host(mode).value()[0] += 100;
    CHECK(seen_by_device(r.main, heap, values) == 111);
}

template <class T>
void check_elements_of(const rig& r, const some_heap& heap) {
    for (const std::size_t count : {1U, 3U, 50U}) {
        const auto values = heap.make_buffer<T>(count).value();
        CHECK(values.size() == count);
        CHECK(pool::address_of(values.device_data()) % alignof(T) == 0);
        values.host(access::discard).value().back().first = 1;
        int* last = &values.device_data()[count - 1].first;
        r.main.submit({read_write(values)}, [&] { return launch_add(r.main, last, 10); }).value();
        const auto view = values.host(access::read, {count - 1, 1}).value();
        CHECK(pool::address_of(view.data()) % alignof(T) == 0);
        CHECK(view[0].first == 11);
    }
}

POLICY_CASE(odd_types, "Both sides of a buffer suit its type", BUFFER_LAYOUTS) {
    struct three_ints {
        int first, second, third;
    };
    struct alignas(8192) over_aligned {
        int first;
    };
    check_elements_of<three_ints>(r, heap);
    check_elements_of<over_aligned>(r, heap);
}

} // namespace
} // namespace suite::buffers
