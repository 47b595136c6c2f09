// Cases that need a process of their own. Their bodies are in child/.
#include "helpers.hpp"
#include "run_child.hpp"

namespace suite::pages {
namespace {

void check_is_stopped(const char* mistake) {
    for (const char* access : {"read", "write"}) {
        check_child_dies({mistake, access}, SIGABRT, "the host touched ");
    }
}

void check_foreign_faults(const char* mode) {
    for (const char* handled :
         {"plain-handler", "handler-with-info", "jumping-handler", "sent-signal", "ignored-signal",
          "later-handler", "own-protection"}) {
        check_child_passes({handled, mode});
    }
    for (const char* fatal :
         {"default-closed", "default-unmapped", "default-sent", "one-shot-handler"}) {
        check_child_dies({fatal, mode}, SIGSEGV, "the next fault is fatal");
    }
}

TEST_CASE("A touch of memory that the device holds stops the program", "[checked][child]") {
    check_is_stopped(GENERATE(as<const char*>{}, "after-submit", "after-unlisted-submit",
                              "after-fill", "after-copy", "after-driver-wait",
                              "after-finish-without-remap", "after-gated-work",
                              "after-second-submit", "after-task-and-submit", "after-new-block",
                              "unnamed-block", "from-another-thread"));
}

TEST_CASE("A touch of freed memory stops the program", "[checked][child]") {
    check_is_stopped(GENERATE(as<const char*>{}, "freed", "freed-while-pending",
                              "freed-before-wait", "freed-on-queue", "freed-long-ago"));
}

TEST_CASE_METHOD(rig, "So does a touch of freed fine-grained memory", "[checked][child]") {
    if (!gpu.capabilities()[umem::memory_kind::fine_grain].available) {
        return skip("the device has no fine-grained memory");
    }
    check_is_stopped("freed-fine-grain");
}

TEST_CASE("A stale pointer from a view stops the program", "[checked][child]") {
    check_is_stopped(GENERATE(as<const char*>{}, "stale-view", "view-of-dropped-buffer"));
}

TEST_CASE("A checked heap passes on the faults of others", "[checked][child]") {
    check_foreign_faults("checked");
}

TEST_CASE("First touch passes on the faults of others", "[on-touch][child]") {
    check_foreign_faults("on-touch");
}

TEST_CASE("A touch that cannot be answered says why and aborts", "[on-touch][child]") {
    check_child_dies({GENERATE(as<std::string>{}, "touch-while-pending", "touch-after-abandon")},
                     SIGABRT, "the host touched ");
}

TEST_CASE("A touch on a lost device says so and aborts", "[on-touch][child][strict]") {
    check_child_dies({"touch-on-lost-device"}, SIGABRT, "the host touched ");
}

TEST_CASE("Closed pages last until their process or thread exits", "[on-touch][child]") {
    check_child_passes({GENERATE(as<std::string>{}, "exit-with-handles", "touch-at-exit",
                                 "touch-at-thread-exit")});
}

TEST_CASE("Two shared libraries each use first touch", "[on-touch][child]") {
    check_child_passes(
        {GENERATE(as<std::string>{}, "libraries-newest-first", "libraries-oldest-first"),
         beside_this_program("libumem-pages-first.so"),
         beside_this_program("libumem-pages-second.so")});
}

} // namespace
} // namespace suite::pages
