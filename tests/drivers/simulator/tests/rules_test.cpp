// The rules that no HIP call reaches. The strict HIP runtime's tests cover the rest.
#include <catch.hpp>
#include <simulator/control.hpp>
#include <simulator/queue.hpp>

#include <algorithm>
#include <atomic>
#include <utility>

namespace simulator {
namespace {

using enum strict::breach_kind;

/// Acts as a driver, so it holds the mutex throughout.
struct driver_rig {
    driver_rig() {
        register_kernel({"count_through", {pointer_parameter}, [](invocation& call) {
                             int* target = call.read(call.argument<int**>(0))[0];
                             ++std::atomic_ref{call.atomic(target)};
                         }});
        strict::state().mutex.lock();
        activate("discrete,minimal,paging");
    }
    driver_rig(const driver_rig&) = delete;
    driver_rig& operator=(const driver_rig&) = delete;

    ~driver_rig() {
        finish();
        for (const allocation_ptr& live : live_allocations()) {
            release("the rig", live);
        }
        expect_only(false, {});
        strict::state().mutex.unlock();
    }

    void finish() { CHECK(wait(list.end_of_work(), scope::host) == status::complete); }

    static void expect_only(bool broken, strict::breach_kind kind) {
        const auto found = std::exchange(strict::state().breaches, {});
        CHECK(found.empty() == !broken);
        for (const strict::breach& one : found) {
            INFO(one.text);
            CHECK(one.kind == kind);
        }
    }

    static allocation_ptr zeroed(bool exclusive = false, place owner = {}) {
        allocation_ptr made = allocate({memory_kind::host, owner, 64, 64, exclusive});
        std::memset(made->base, 0, made->size);
        return made;
    }

    static fill fill_of(const allocation_ptr& target, std::size_t pattern = 1) {
        return {target->base, target->size, std::vector(pattern, std::byte{1})};
    }

    static launch count_through(const allocation_ptr& target) {
        std::byte* const holder = zeroed()->base;
        std::memcpy(holder, &target->base, sizeof(void*));
        const auto argument = std::as_bytes(std::span{&holder, 1});
        return {find_kernel("count_through"), {{argument.begin(), argument.end()}}};
    }

    queue list{{}, queue_order::start_in_order};
};

TEST_CASE_METHOD(driver_rig, "commands that only start in order need a barrier or a wait") {
    const std::string link = GENERATE("nothing", "barrier", "wait", "earlier wait");
    const allocation_ptr memory = zeroed();
    const command_ptr first = list.submit("first", fill_of(memory));
    stall(first); // That it did end first must not count.
    ordering order;
    if (link == "barrier") {
        list.submit("barrier", marker{}, {.after_earlier = true, .before_later = true});
    } else if (link == "wait") {
        order.waits = {first};
    } else if (link == "earlier wait") {
        list.submit("between", fill_of(zeroed()), {.waits = {first}});
    }
    list.submit("second", fill_of(memory), order);
    finish();
    expect_only(link == "nothing", data_race);
}

TEST_CASE_METHOD(driver_rig, "a signal may be waited for before its cause is submitted") {
    const allocation_ptr memory = zeroed();
    const command_ptr signal = make_signal();
    const command_ptr waiter = list.submit("waiter", fill_of(memory), {.waits = {signal}});
    CHECK(wait(waiter, scope::host, std::chrono::milliseconds{1}) == status::pending);
    queue other{{}, queue_order::in_order};
    const command_ptr cause = other.submit("cause", fill_of(memory));
    raise_after(signal, cause);
    stall(waiter);
    CHECK_FALSE(host_has_seen(cause));
    CHECK(query(waiter, scope::device) == status::complete);
    CHECK(host_has_seen(cause));
}

TEST_CASE_METHOD(driver_rig, "memory may be freed only once the host has seen its work end") {
    const bool looks = GENERATE(false, true);
    const allocation_ptr memory = zeroed();
    const command_ptr user = list.submit("prefetch", prefetch{memory->base, memory->size});
    stall(user);
    CHECK((looks ? query(user, scope::device) : peek(user)) == status::complete);
    release("free", memory);
    expect_only(!looks, free_in_use);
}

TEST_CASE_METHOD(driver_rig, "a prefetch, or work that waits for the host, leaves it its memory") {
    const allocation_ptr memory = zeroed(true);
    const command_ptr signal = make_signal();
    list.submit("prefetch", prefetch{memory->base, memory->size});
    list.submit("copy", copy{memory->base + 1, memory->base, 1}, {.waits = {signal}});
    memory->base[0] = std::byte{9};
    raise(signal);
    finish();
    CHECK(memory->base[1] == std::byte{9});
}

TEST_CASE_METHOD(driver_rig, "a stored pointer needs residency, leave to go indirect, or paging") {
    const std::string reason = GENERATE("none", "resident", "indirect", "paging");
    const allocation_ptr target = zeroed(true);
    launch kernel = count_through(target);
    if (reason == "resident") {
        target->resident_on = {0};
    } else if (reason == "indirect") {
        kernel.indirect = {memory_kind::host};
    } else if (reason == "paging") {
        list = {{.device = 2}, queue_order::start_in_order};
    }
    list.submit("launch", kernel);
    list.submit("launch", kernel); // Atomics do not race.
    finish();
    CHECK(target->base[0] == std::byte{2});
    expect_only(reason == "none", not_resident);
}

TEST_CASE_METHOD(driver_rig, "a kernel cannot follow a pointer into freed or foreign memory") {
    const bool freed = GENERATE(false, true);
    const allocation_ptr target = zeroed(false, {.context = freed ? nullptr : this});
    const launch kernel = count_through(target);
    if (freed) {
        release("free", target);
    }
    list.submit("launch", kernel);
    finish();
    expect_only(true, freed ? use_after_free : wrong_context);
}

TEST_CASE_METHOD(driver_rig, "a minimal device has short patterns and no atomics") {
    list = {{.device = 1}, queue_order::in_order};
    const allocation_ptr memory = zeroed();
    CHECK(list.submit("fill", fill_of(memory, 4)) != nullptr);
    CHECK(list.submit("fill", fill_of(memory, 8)) == nullptr);
    expect_only(true, bad_fill_pattern);
    list.submit("launch", count_through(memory));
    finish();
    expect_only(true, unreachable_memory);
}

TEST_CASE_METHOD(driver_rig, "a launch needs all of its arguments") {
    CHECK(list.submit("launch", launch{find_kernel("count_through")}) == nullptr);
    expect_only(true, invalid_call);
}

TEST_CASE_METHOD(driver_rig, "a long backlog behind one signal drains") {
    constexpr std::size_t commands = 100'000;
    const allocation_ptr memory = allocate({memory_kind::host, {}, commands, 64, true});
    const command_ptr signal = make_signal();
    list.submit("wait", marker{}, {.waits = {signal}});
    for (std::size_t at = 0; at < commands; ++at) {
        list.submit("fill", fill{memory->base + at, 1, {std::byte{1}}});
    }
    raise(signal);
    finish();
    CHECK(std::count(memory->base, memory->base + commands, std::byte{1}) == commands);
}

} // namespace
} // namespace simulator
