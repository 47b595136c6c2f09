// The spin lock and its pauses, the device lock's receipt and reference counts.
#include "stress.hpp"

#include <umem/detail/ref.hpp>
#include <umem/detail/spin_lock.hpp>
#include <umem/detail/state/device_mutex.hpp>

#include <algorithm>
#include <array>
#include <barrier>
#include <chrono>
#include <mutex>

namespace lock_free {
namespace {

TEST_CASE("A spin lock lets in one thread at a time") {
    spin_lock guard;
    std::size_t total = 0;
    std::atomic<std::size_t> progress{0};
    const std::size_t each = rounds(200'000);
    run_threads(4, [&](std::size_t thread) {
        for (std::size_t round = 0; round < each; ++round) {
            if (thread != 0 || !guard.try_lock()) {
                guard.lock();
            }
            const std::size_t seen = total;
            progress.fetch_add(1, std::memory_order_relaxed); // Time for an interruption.
            total = seen + 1;
            guard.unlock();
        }
    });
    CHECK(total == progress);
}

TEST_CASE("A pause ends however often signals interrupt it") {
    const auto start = std::chrono::steady_clock::now();
    constexpr std::chrono::milliseconds time{2};
    run_threads(1, [&](std::size_t) {
        prctl(PR_SET_TIMERSLACK, 1'000'000); // Far more than passes between two signals.
        nap(time);
    });
    CHECK(std::chrono::steady_clock::now() - start >= time);
}

TEST_CASE("A submit is seen to end only after its receipt is back") {
    device_mutex mutex;
    tick open_submit = 0;
    tick issued = 0;
    tick finished = 0; // Written with the receipt, and no lock.
    const std::size_t wanted = rounds(2'000);
    run_threads(3, [&](std::size_t) {
        for (backoff pace;;) {
            device_lock lock(mutex);
            if (mutex.receipt_is_out()) {
                expect(open_submit == issued, "the submit is open while its receipt is out");
                lock.unlock();
                pace.pause();
                continue;
            }
            expect(open_submit == 0 && finished == issued, "an ended submit has done its work");
            if (issued == wanted) {
                return;
            }
            const tick mine = open_submit = ++issued;
            mutex.issue_receipt(open_submit);
            lock.unlock();
            if (mine % 64 == 0) {
                std::this_thread::yield();
            }
            finished = mine;
            mutex.return_receipt();
        }
    });
}

constexpr std::size_t owner_count = 3;

struct shared_object : counted {
    explicit shared_object(std::atomic<std::size_t>& counter) : complete_ends(&counter) {}
    shared_object(const shared_object&) = delete;
    shared_object& operator=(const shared_object&) = delete;

    ~shared_object() {
        const bool all_done = std::count(done.begin(), done.end(), true) == owner_count;
        complete_ends->fetch_add(all_done ? 1 : 0, std::memory_order_relaxed);
    }

    std::array<bool, owner_count> done{};
    std::atomic<std::size_t>* complete_ends;
};

TEST_CASE("The last owner deletes an object once, and sees what the others wrote") {
    std::atomic<std::size_t> complete_ends{0};
    const std::size_t objects = rounds(20'000);
    std::array<std::vector<ref<shared_object>>, owner_count> held;
    for (std::size_t made = 0; made < objects; ++made) {
        const ref<shared_object> object = make_ref<shared_object>(complete_ends);
        for (auto& list : held) {
            list.push_back(object);
        }
    }
    std::barrier in_step(static_cast<std::ptrdiff_t>(owner_count));
    run_threads(owner_count, [&](std::size_t owner) {
        for (std::size_t index = 0; index < objects; ++index) {
            if (index % 256 == 0) {
                in_step.arrive_and_wait();
            }
            const ref<shared_object> copy = std::exchange(held[owner][index], {});
            ref<shared_object>(copy)->done[owner] = true;
        }
    });
    CHECK(complete_ends == objects);
}

TEST_CASE("No copy or drop of a reference is lost") {
    const ref<counted> kept = make_ref<counted>();
    kept->references += 1'000'000; // So that a lost copy does not free it.
    run_threads(3, [&](std::size_t) {
        for (std::size_t round = 0; round < rounds(200'000); ++round) {
            static_cast<void>(ref<counted>(kept));
        }
    });
    CHECK(kept->references.exchange(1) == 1'000'001);
}

/// Leaves the memory there, as a list under a lock does.
struct counts_ends {
    struct object : counted {
        std::atomic<unsigned> ends{0};
    };

    static std::atomic<std::size_t>& count(object& owned) { return owned.references; }
    static void drop(object* owned) { owned->ends += --owned->references == 0 ? 1 : 0; }
};

TEST_CASE("An object that is ending is not revived") {
    using handle = ref<counts_ends::object, counts_ends>;
    std::vector<counts_ends::object> objects(rounds(400'000));
    std::atomic<counts_ends::object*> latest{objects.data()};
    const auto own_each = [&] {
        for (counts_ends::object& next : objects) {
            const handle only(&next);
            latest = &next;
        }
    };
    race(own_each, 2, [&](std::size_t) { static_cast<void>(handle::unless_ending(latest)); });
    CHECK(std::all_of(objects.begin(), objects.end(),
                      [](const auto& next) { return next.ends == 1; }));
}

} // namespace
} // namespace lock_free
