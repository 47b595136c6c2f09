// A call that fails loses none of a buffer's contents.
#include "helpers.hpp"

#include <stdexcept>

namespace suite::buffers {
namespace {

/// Makes every step that fails once more.
struct retrying {
    template <class Step>
    auto operator()(Step step) {
        auto outcome = step();
        if (outcome) {
            return std::move(outcome).value();
        }
        INFO(outcome.error().message());
        CHECK(outcome.error().driver_code() == facts::passing_failure);
        ++errors;
        return step().value();
    }

    /// Adds exactly once, even if the submit fails after its launch.
    void add(const queue& on, const ints& values, const ints& also, int amount) {
        bool launched = false;
        (*this)([&] {
            return on.submit({umem::read(also), read_write(values)}, [&] {
                const status launch =
                    launched ? success
                             : launch_add(on, values.device_data(), amount, values.size());
                launched = launch == success;
                return launch;
            });
        });
    }

    int errors = 0;
};

/// Moves several runs each way: behind the work, on umem's own queue, and for a second queue.
void run_with_retries(retrying& retry, const queue& first, const queue& second,
                      const some_heap& heap) {
    const ints values = retry([&] { return heap.make_buffer_from(numbers{1, 2, 3, 4}); });
    const ints constant = retry([&] { return heap.make_buffer_from(numbers{7}); });
    retry.add(first, values, constant, 10);
    retry([&] { return values.host(access::write, {1, 1}); })[0] += 100;
    retry([&] { return values.host(access::write, {3, 1}); })[0] += 100;
    retry.add(second, values, constant, 10);
    retry([&] { return second.submit({}, no_work); });
    CHECK(retry([&] { return values.host(access::read, {1, 1}); })[0] == 122);
    CHECK(std::ranges::equal(retry([&] { return values.host(access::read); }),
                             numbers{21, 122, 23, 124}));
    const ints seen = retry([&] { return heap.make_buffer<int>(1); });
    retry([&] { return pick(first, seen, constant); });
    CHECK(retry([&] { return seen.host(access::read); })[0] == 7);
}

TEST_CASE("Any driver call for a buffer may fail", "[strict]") {
    const bool pinned = GENERATE(false, true);
    const queue_order order = either_order();
    int errors = 0;
    bool struck = true;
    for (std::size_t nth = 1; struck; ++nth) {
        CAPTURE(pinned, order, nth);
        const rig r(order);
        const queue other = r.make_queue(order);
        const umem::result<some_heap> in_place = pinned_host::make(r.gpu);
        const some_heap heap = pinned && in_place ? in_place.value() : r.make_device_heap();
        retrying retry;
        fail_call(nth);
        run_with_retries(retry, r.main, other, heap);
        struck = !strict::failure_pending();
        strict::clear_failure();
        CHECK(retry.errors <= int{struck});
        errors += retry.errors;
    }
    CHECK(errors > 5);
}

POLICY_CASE(callable_fails, "A submit whose callable failed or threw still used its buffer",
            BUFFER_LAYOUTS) {
    const ints values = new_buffer(heap, {1});
    const auto fails = [&] {
        must_succeed(launch_add(r.main, values.device_data(), 10));
        return facts::bad_kernel;
    };
    const auto throws = [&]() -> status {
        std::ignore = fails();
        throw std::logic_error("after the launch");
    };
    check_error(r.main.submit({read_write(values)}, fails), errc::driver_failure);
    CHECK(contents(values) == numbers{11});
    CHECK_THROWS_AS(r.main.submit({read_write(values)}, throws), std::logic_error);
    CHECK(contents(values) == numbers{21});
}

} // namespace
} // namespace suite::buffers
