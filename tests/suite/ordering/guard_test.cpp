// sync_guard gives memory back on every path, and loses no error.
#include "helpers.hpp"

#include <stdexcept>

namespace suite::ordering {
namespace {

TEST_CASE("A guard finishes all its queues as an exception passes") {
    const rig r;
    const queue other = r.make_queue();
    const coarse_heap aside = r.make_heap({.named_only = true});
    int* first = new_int(r.heap, 1);
    int* second = new_int(aside, 2);
    const auto interrupted = [&] {
        const umem::sync_guard guard{r.main, other};
        add(r.main, first, 10).value();
        add(other, second, 20).value();
        throw std::runtime_error("interrupted");
    };
    CHECK_THROWS_WITH(interrupted(), "interrupted");
    CHECK(*first == 11);
    CHECK(*second == 22);
}

TEST_CASE("A guard that was finished does not wait again") {
    const rig r;
    int* value = new_int(r.heap, 1);
    watched_gate held(r);
    umem::sync_guard guard{r.main};
    add(r.main, value, 10).value();
    guard.finish().value();
    CHECK(*value == 11);
    stall(r.main, held);
}

TEST_CASE("A guard's error is returned once, by the next submit or wait", "[strict]") {
    const bool whole_device = GENERATE(false, true);
    const rig r;
    int* value = new_int(r.heap, 1);
    add(r.main, value, 10).value();
    fail_call(facts::map_call, 1);
    if (whole_device) {
        const umem::sync_guard guard{r.gpu};
    } else {
        const umem::sync_guard guard{r.main};
    }
    CHECK(*value == 11);

    const auto check_reported = [](const auto& outcome) {
        check_error(outcome, errc::driver_failure, facts::map_call);
        CHECK(outcome.error().driver_code() == facts::passing_failure);
    };
    SECTION("submit") {
        check_reported(r.main.submit(must_not_run));
    }
    SECTION("finish") {
        check_reported(r.main.finish());
    }
    SECTION("the device's finish") {
        check_reported(r.gpu.finish());
    }
    SECTION("event wait") {
        check_reported(r.main.record().value().wait());
    }
    SECTION("a later guard passes it on") {
        {
            const umem::sync_guard later{r.main};
        }
        check_reported(r.main.finish());
    }
    add(r.main, value, 100).value();
    r.main.finish().value();
    CHECK(*value == 111);
}

TEST_CASE("A guard whose own wait fails does not swallow an earlier error", "[strict]") {
    const rig r;
    r.main.host_task({}, [] { throw std::runtime_error("earlier"); }).value();
    drain_unseen(r.main);
    fail_call(facts::mark_call, 1);
    {
        const umem::sync_guard guard{r.main};
    }
    std::string reported;
    for (umem::result<void> next = r.main.finish(); !next; next = r.main.finish()) {
        reported += next.error().message();
    }
    CHECK_THAT(reported, contains_text("earlier") && contains_text(facts::mark_call));
}

TEST_CASE("guard.finish returns the first error and still finishes the other queues", "[strict]") {
    const rig r;
    const queue idle = r.make_queue();
    int* value = new_int(r.heap, 1);
    umem::sync_guard guard{idle, r.main};
    add(r.main, value, 10).value();
    fail_call(facts::mark_call, 1);
    check_error(guard.finish(), errc::driver_failure);
    CHECK(*value == 11);
    CHECK(idle.finish());
}

} // namespace
} // namespace suite::ordering
