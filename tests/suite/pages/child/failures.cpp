// Touches that first touch cannot answer, and processes that exit with closed pages.
#include "scene.hpp"

#include <control.hpp>

#include <cstdlib>
#include <thread>

namespace suite::pages::child {
namespace {

void touch_fatally(const int* closed, const char* why) {
    announce("the host touched ", closed, why);
    load(closed);
}

void touch_while_pending(arguments) {
    const scene s(first_touch);
    int* const block = s.stepped_block();
    const platform::gate shut(the_session());
    s.main.submit({}, [&] { return shut.hold(s.main.native()); }).value();
    s.main.submit([&] { return s.launch_add(block); }).value();
    touch_fatally(block, " between a submit that took it and the next wait");
}

void touch_on_lost_device(arguments) {
    const scene s(first_touch);
    const int* const block = s.stepped_block();
    strict::lose_device();
    announce("lost");
    touch_fatally(block, ", which cannot be mapped: ");
}

void touch_after_abandon(arguments) {
    const scene s(first_touch);
    const int* const block = s.stepped_block();
    load(block);
    s.gpu.abandon();
    require(load(block) == 2, "a mapped piece outlasts the driver");
    touch_fatally(block + piece_ints, ", which cannot be mapped: ");
}

void exit_with_handles(arguments) {
    const scene s(first_touch);
    require(!is_readable(s.stepped_block()), "the block is closed");
    std::exit(0); // NOLINT(concurrency-mt-unsafe): the case under test
}

void touch_at_exit(arguments) {
    static const scene s(first_touch);
    static const int* const block = s.stepped_block();
    const auto check_block = [] {
        if (is_readable(block) || load(block) != 2) {
            std::_Exit(1);
        }
    };
    require(std::atexit(check_block) == 0, "atexit works");
}

void touch_at_thread_exit(arguments) {
    struct last_words {
        ~last_words() { *seen = load(block); }

        const int* block;
        int* seen;
    };
    const scene s(first_touch);
    int seen = 0;
    std::thread([&] { thread_local const last_words mine{s.stepped_block(), &seen}; }).join();
    require(seen == 2, "a thread's destructor sees the kernel's value");
}

} // namespace

case_table failures() {
    return {
        {"touch-while-pending", touch_while_pending},
        {"touch-on-lost-device", touch_on_lost_device},
        {"touch-after-abandon", touch_after_abandon},
        {"exit-with-handles", exit_with_handles},
        {"touch-at-exit", touch_at_exit},
        {"touch-at-thread-exit", touch_at_thread_exit},
    };
}

} // namespace suite::pages::child
