// Calls on buffers that must be refused, and that change nothing.
#include "helpers.hpp"

#include <cstdint>

namespace suite::buffers {
namespace {

template <class Element>
concept is_made_from_ints = requires(const some_heap& heap, const numbers& values) {
    heap.template make_buffer_from<numbers, Element>(values);
};

// The values are copied as bytes, so another type would read past them.
static_assert(is_made_from_ints<int> && !is_made_from_ints<double>);

TEST_CASE("A range past a buffer's end is refused", "[buffers]") {
    const rig r;
    const ints values = new_buffer(r.heap, {1, 2, 3});
    const umem::slice part = GENERATE(umem::slice{0, 4}, umem::slice{3, 1}, umem::slice{4, 0},
                                      umem::slice{4}, umem::slice{2, SIZE_MAX - 1},
                                      umem::slice{SIZE_MAX, 2}, umem::slice{0, SIZE_MAX / 4 + 2});
    check_error(values.host(access::read, part), errc::invalid_argument, "a buffer of 3");
    check_error(values.host(access::discard, part), errc::invalid_argument, "buffer::host");
    add_to(r.main, values, 10).value();
    CHECK(contents(values, {.first = 1}) == numbers{12, 13});
    CHECK(contents(values, {.first = 3}).empty());
}

POLICY_CASE(open_view, "A submit may not name a buffer that has an open view", BUFFER_VARIANTS) {
    const ints first = new_buffer(heap, {1});
    const ints values = new_buffer(heap, {2, 3});
    const auto check_refusal = [&] {
        for (const umem::use named : {umem::read(values), umem::discard(values)}) {
            check_error(r.main.submit({umem::discard(first), named}, must_not_run), errc::view_open,
                        "entry 1");
        }
    };
    auto writer = values.host(access::write, {1, 1}).value();
    check_refusal();
    auto reader = values.host(access::read).value();
    writer[0] = 4;
    writer.close();
    check_refusal();
    reader.close();
    CHECK(seen_by_device(r.main, heap, values, 1) == 4);
    CHECK(seen_by_device(r.main, heap, first) == 1);
}

POLICY_CASE(raw_pointer, "A buffer's memory is not a raw block", BUFFER_LAYOUTS) {
    const ints values = new_buffer(heap, {1});
    for (int* inside : {values.device_data(), values.host(access::write).value().data()}) {
        check_error(r.main.submit({umem::read(inside)}, must_not_run), errc::invalid_argument,
                    "name the buffer");
        check_error(r.main.fill(inside, 5, 1), errc::invalid_argument, "is in a buffer");
        CHECK_FALSE(heap.deallocate(inside));
    }
    CHECK(seen_by_device(r.main, heap, values) == 1);
}

TEST_CASE("A host task, or a queue of another device, may not name a buffer", "[buffers]") {
    const rig r;
    const rig other;
    const ints values = new_buffer(r.heap, {1});
    check_error(r.main.host_task({umem::read(values)}, [] {}), errc::invalid_argument, "a view");
    check_error(other.main.submit({umem::discard(values)}, must_not_run), errc::invalid_argument,
                "not a buffer of this device");
    CHECK(seen_by_device(r.main, r.heap, values) == 1);
}

TEST_CASE("A moved-from buffer is empty, and refuses every call", "[buffers]") {
    const rig r;
    ints values = new_buffer(r.heap, {1});
    drop(values);
    CHECK(values.size() == 0);
    CHECK(values.device_data() == nullptr);
    check_error(values.host(access::read), errc::invalid_argument, "moved");
    check_error(values.write_back(), errc::invalid_argument, "moved");
    check_error(r.main.submit({umem::read(values)}, must_not_run), errc::invalid_argument);
}

POLICY_CASE(view_in_callable, "A view that would wait is refused inside a callable",
            BUFFER_LAYOUTS) {
    const ints values = new_buffer(heap, {1});
    const auto view_then_launch = [&] {
        check_error(values.host(access::read), errc::inside_callable);
        return launch_add(r.main, values.device_data(), 10);
    };
    r.main.submit({read_write(values)}, view_then_launch).value();
    CHECK(contents(values) == numbers{11});
}

POLICY_CASE(edge_sizes, "A buffer may be empty, but not too large", BUFFER_LAYOUTS) {
    numbers none;
    for (const ints& empty :
         {heap.make_buffer<int>(0).value(), heap.make_buffer_over(none).value()}) {
        CHECK(empty.device_data() == nullptr);
        CHECK(empty.host(access::write).value().empty());
        CHECK(r.main.submit({read_write(empty)}, no_work));
        check_error(empty.host(access::read, {0, 1}), errc::invalid_argument);
    }
    const std::size_t most = r.gpu.capabilities().max_allocation_bytes / sizeof(int);
    for (const std::size_t count : {most + 1, SIZE_MAX / sizeof(int) + 2, SIZE_MAX}) {
        check_error(heap.make_buffer<int>(count), errc::too_large, std::to_string(count));
    }
    CHECK(heap.stats().reserved_bytes == 0);
}

} // namespace
} // namespace suite::buffers
