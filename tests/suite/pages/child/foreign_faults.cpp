// Faults that are not umem's. Each case takes "on-touch" or "checked".
#include "own_handler.hpp"

#include <csetjmp>

namespace suite::pages::child {
namespace {

using umem::heap_options;

/// Before and after each foreign fault, umem must still get its own.
void require_heap_works(const scene& s) {
    require(s.heap.options().checked ? load(s.stepped_block()) == 2 : s.remaps_on_touch(),
            "the heap works");
}

/// Runs `fault()` under umem's handler, and once more when that has gone.
void require_passed_on(const heap_options& options, bool (*fault)()) {
    void* const own = current_handler();
    {
        const scene s(options);
        require(current_handler() != own, "umem installs a handler");
        for (int round = 0; round < 3; ++round) {
            require_heap_works(s);
            require(fault(), "the previous handler gets the fault");
        }
    }
    require(current_handler() == own && fault(), "the previous handler is back");
}

bool is_handled_once() {
    return fault_on_own_page() == 1;
}

void plain(const heap_options& options) {
    install(open_own_page);
    require_passed_on(options, is_handled_once);
}

void with_info(const heap_options& options) {
    install([](int number, siginfo_t* info, void* context) {
        if (number != SIGSEGV || info->si_addr != own_page || info->si_code != SEGV_ACCERR ||
            context == nullptr) {
            std::_Exit(1);
        }
        open_own_page(number);
    });
    require_passed_on(options, is_handled_once);
}

sigjmp_buf recovery;

void jumping(const heap_options& options) {
    install([](int) { siglongjmp(recovery, 1); });
    require_passed_on(options, [] {
        if (sigsetjmp(recovery, 1) != 0) {
            return true;
        }
        fault_on_own_page();
        return false;
    });
}

void sent(const heap_options& options) {
    install(open_own_page);
    require_passed_on(options, [] {
        own_faults = 0;
        return std::raise(SIGSEGV) == 0 && own_faults == 1;
    });
}

void sent_and_ignored(const heap_options& options) {
    install(SIG_IGN);
    require_passed_on(options, [] { return std::raise(SIGSEGV) == 0; });
}

struct sigaction below_later;
std::atomic<int> passed_down{0};

/// A handler that comes after umem's, and passes everything to it.
void installed_later(const heap_options& options) {
    install(open_own_page);
    void* later = nullptr;
    for (int round = 0; round < 3; ++round) {
        {
            const scene s(options);
            if (round == 0) {
                below_later = install([](int number, siginfo_t* info, void* context) {
                    ++passed_down;
                    below_later.sa_sigaction(number, info, context);
                });
                later = current_handler();
            }
            require_heap_works(s);
            passed_down = 0;
            require(is_handled_once() && passed_down == 1, "a fault goes through each handler");
        }
        require(current_handler() == later, "umem leaves the later handler in place");
        passed_down = 0;
        require(is_handled_once() && passed_down == 1, "faults pass on with no heap left");
    }
}

int* watched = nullptr;

/// The program makes a page of a live block read-only, as a collector's write barrier does.
void own_protection(const heap_options& options) {
    install([](int) {
        ++own_faults;
        mprotect(watched, page_bytes, PROT_READ | PROT_WRITE);
    });
    const scene s(options);
    watched = s.stepped_block();
    load(watched);
    mprotect(watched, page_bytes, PROT_READ);
    store(watched, 3);
    require(own_faults == 1, "the program's handler gets its fault");
}

/// So that the parent knows that no earlier fault was the fatal one.
void announce_death() {
    announce("the next fault is fatal");
    std::cerr << "the next fault is fatal\n";
}

/// The program must die of `fault()`.
void by_default(const heap_options& options, void (*fault)()) {
    install(SIG_DFL);
    const scene s(options);
    require_heap_works(s);
    announce_death();
    fault();
}

void handled_only_once(const heap_options& options) {
    install(open_own_page, SA_RESETHAND);
    const scene s(options);
    require(is_handled_once(), "the first fault is handled");
    announce_death();
    fault_on_own_page();
}

void touch_unmapped_page() {
    munmap(own_page, page_bytes);
    load(own_page);
}

} // namespace

case_table foreign_faults() {
    const std::map<std::string, void (*)(const heap_options&)> bodies{
        {"plain-handler", plain},
        {"handler-with-info", with_info},
        {"jumping-handler", jumping},
        {"sent-signal", sent},
        {"ignored-signal", sent_and_ignored},
        {"later-handler", installed_later},
        {"own-protection", own_protection},
        {"one-shot-handler", handled_only_once},
        {"default-closed", [](const heap_options& o) { by_default(o, [] { load(own_page); }); }},
        {"default-unmapped", [](const heap_options& o) { by_default(o, touch_unmapped_page); }},
        {"default-sent",
         [](const heap_options& o) { by_default(o, [] { std::ignore = std::raise(SIGSEGV); }); }},
    };
    case_table cases;
    for (const auto& [name, body] : bodies) {
        cases[name] = [run = body](arguments rest) {
            require(rest.size() == 1, "on-touch or checked is given");
            run(std::string_view(rest[0]) == "checked" ? heap_options{.checked = true}
                                                       : first_touch);
        };
    }
    return cases;
}

} // namespace suite::pages::child
