// Cases that need a process of their own. Each passes by exiting with 0.
// Usage: umem-child MODE [ARGUMENTS...]
#include "../queue_keeper.hpp"
#include "library.hpp"
#include "with_device.hpp"

#include <drivers/control.hpp>

#include <dlfcn.h>

#include <csignal>
#include <cstdlib>
#include <future>
#include <iostream>
#include <map>
#include <thread>

namespace suite::programs {
namespace {

using arguments = std::span<char*>;

void require(bool holds, const std::string& failure) {
    if (!holds) {
        throw std::runtime_error(failure);
    }
}

/// Never destroyed, since work and threads are still running at exit.
platform::session& lasting_session() {
    static auto* const only = open_session().release();
    return *only;
}

/// Where the driver counts references, it holds the only ones to its context and queue.
runtime new_runtime() {
    if (facts::counts_references) {
        platform::session own;
        const platform::native_queue native(own, queue_order::in_order);
        return open_runtime(own.arguments(), native.handle());
    }
    static auto* const natives =
        new queue_keeper(lasting_session()); // It must outlive every handle.
    return open_runtime(lasting_session().arguments(), natives->make());
}

/// What the platform holds, before umem is used.
std::size_t allocations_at_start() {
    lasting_session();
    return strict::counts().live_allocations;
}

/// Leaves work running on a live block and on freed ones.
void start_work(const runtime& on) {
    constexpr std::size_t count = 1 << 20;
    for (int round = 0; round < 8; ++round) {
        void* block = on.heap.allocate(count * sizeof(int)).value();
        on.queue.fill(block, round, count).value();
        if (round != 0) {
            on.heap.deallocate(block).value();
        }
    }
    on.queue.record().value(); // It flushes the queue.
}

void work_running(arguments) {
    const std::size_t before = allocations_at_start();
    start_work(new_runtime());
    require(strict::counts().live_allocations == before, "the last handle left memory behind");
}

void handles_never_dropped(arguments) {
    const runtime kept = new_runtime();
    start_work(kept);
    std::exit(0); // NOLINT(concurrency-mt-unsafe): the case under test
}

void static_handles(arguments) {
    static const runtime kept = new_runtime();
    start_work(kept);
}

/// Made before the driver is loaded, so destroyed after the driver's own statics.
struct early_static {
    ~early_static() {
        if (kept) {
            kept->gpu.abandon();
            const std::size_t calls = strict::counts().calls;
            kept.reset();
            if (strict::counts().calls != calls) {
                std::abort();
            }
        }
    }

    std::optional<runtime> kept;
} outlives_driver;

void driver_gone(arguments) {
    start_work(outlives_driver.kept.emplace(new_runtime()));
}

void thread_running(arguments) {
    std::promise<void> started;
    std::future<void> has_started = started.get_future();
    std::thread([own = new_runtime(), started = std::move(started)]() mutable {
        for (int round = 0;; ++round) {
            void* block = own.heap.allocate(4096).value();
            const bool only_pool = round > 10 && !facts::takes_calls_at_exit;
            // A driver that is exiting may refuse these.
            const bool served =
                only_pool || (own.queue.fill(block, round, 1) && own.queue.finish());
            if (!served || !own.heap.deallocate(block)) {
                return;
            }
            if (round == 10) {
                started.set_value();
            }
        }
    }).detach();
    has_started.get();
}

void task_holds_last_handle(arguments) {
    std::promise<void> others_dropped;
    {
        const runtime first = new_runtime();
        first.queue
            .host_task([last = first.heap.make_buffer<int>(1).value(),
                        go = others_dropped.get_future()] { go.wait(); })
            .value();
        start_work(first);
    }
    others_dropped.set_value();
}

class loaded_library {
public:
    explicit loaded_library(const char* path) : path_(path), handle_(dlopen(path, RTLD_NOW)) {
        require(handle_ != nullptr, std::string("cannot load ") + path);
    }

    const library_calls* operator->() const {
        return static_cast<const library_calls*>(dlsym(handle_, "umem_test_library"));
    }

    void unload() const {
        dlclose(handle_);
        require(dlopen(path_, RTLD_NOW | RTLD_NOLOAD) == nullptr, "the library stayed loaded");
    }

private:
    const char* path_;
    void* handle_;
};

void two_libraries(arguments paths) {
    require(paths.size() == 2, "give the paths of two libraries");
    const std::size_t before = allocations_at_start();
    const platform::native_queue native(lasting_session(), queue_order::in_order);
    // Repeated, since a thread that is left in unloaded code is a race.
    for (int round = 0; round < 50; ++round) {
        const loaded_library first(paths[0]);
        const loaded_library second(paths[1]);
        runtime* shared = first->open(lasting_session().arguments(), native.handle());
        require(second->consume(*shared, first->produce(*shared, round)) == round,
                "the second library did not get the first one's block");
        require(second->has_code(first->make_code(umem::errc::unsupported), umem::errc::unsupported,
                                 std::errc::not_supported),
                "the second library does not know the first one's error code");
        int* orphan = first->produce(*shared, round + 1);
        first.unload();
        require(second->consume(*shared, orphan) == round + 1, "the block went with its library");
        second->close(shared);
        second.unload();
        require(strict::counts().live_allocations == before, "memory was left behind");
    }
}

/// In a library, since the linker would otherwise choose between two builds of umem's code.
void no_exceptions(arguments paths) {
    require(paths.size() == 1, "give the path of a library");
    const std::size_t before = allocations_at_start();
    const platform::native_queue native(lasting_session(), queue_order::in_order);
    const loaded_library library(paths[0]);
    library->use_whole_interface(lasting_session().arguments(), native.handle());
    require(strict::take_breaches().empty(), "the driver contract was breached");
    require(strict::counts().live_allocations == before, "memory was left behind");

    std::signal(SIGABRT, [](int) { std::_Exit(EXIT_SUCCESS); });
    library->take_missing_value();
    require(false, "value() on an error did not abort");
}

} // namespace
} // namespace suite::programs

int main(int argc, char** argv) try {
    using namespace suite::programs;
    const std::map<std::string, void (*)(arguments)> modes{
        {"work-running", work_running},     {"handles-never-dropped", handles_never_dropped},
        {"static-handles", static_handles}, {"driver-gone", driver_gone},
        {"thread-running", thread_running}, {"task-holds-last-handle", task_holds_last_handle},
        {"two-libraries", two_libraries},   {"no-exceptions", no_exceptions},
        {"with-device", run_with_device},
    };
    require(argc > 1 && modes.contains(argv[1]), "the first argument is not a mode");
    modes.at(argv[1])({argv + 2, argv + argc});
} catch (const std::exception& failure) {
    std::cerr << "umem-child: " << failure.what() << '\n';
    return 1;
}
