// Handles dropped in any order, detach, shutdown and abandon. Under the strict driver each rig also
// checks that nothing was freed early and nothing is left.
#include "helpers.hpp"

#include <umem/copier.hpp>

#include <atomic>
#include <functional>

namespace suite::pool {
namespace {

void check_closed(const rig& r, void* block, const char* reason) {
    check_error(r.heap.allocate(64), errc::closed, reason);
    check_error(r.heap.allocate_on(r.main, 64), errc::closed, reason);
    check_error(r.heap.deallocate(block), errc::closed, reason);
    check_error(r.heap.reserve(64), errc::closed, reason);
    check_error(r.heap.trim(), errc::closed, reason);
    check_error(r.main.submit(no_work), errc::closed, reason);
    check_error(r.main.finish(), errc::closed, reason);
    check_error(r.main.record(), errc::closed, reason);
    check_error(r.gpu.finish(), errc::closed, reason);
    check_error(r.gpu.adopt(r.main.native()), errc::closed, reason);
    check_error(coarse_heap::make(r.gpu, {}), errc::closed, reason);
}

/// Unlike the rig's destructor, this leaves the native queues alone.
void drop_handles(rig& r) {
    const std::tuple dropped{std::move(r.gpu), std::move(r.main), std::move(r.heap)};
}

TEST_CASE("Handles may go in any order, and only the last waits", "[pool]") {
    platform::session& session = the_session();
    std::array order{0UL, 1UL, 2UL, 3UL};
    do {
        CAPTURE(order);
        const strict_audit audit;
        const platform::buffer notes(session, sizeof(int));
        queue_keeper natives(session);
        std::optional gpu = adopt_device(session.arguments()).value();
        std::optional on = natives.adopt_new(*gpu);
        std::optional heap = coarse_heap::make(*gpu, {}).value();
        std::optional<event> end;
        gate closed(session);
        int* block = new_ints(*heap);
        *block = 7;
        heap->deallocate(new_busy_block(*heap, mib, *on, closed)).value();
        note(*on, block, notes).value();
        end = on->record().value();

        const std::array<std::function<void()>, 4> drop{
            [&] { gpu.reset(); }, [&] { on.reset(); }, [&] { heap.reset(); }, [&] { end.reset(); }};
        drop[order[0]]();
        drop[order[1]]();
        drop[order[2]]();
        check_waits_for(closed, drop[order[3]]);
        int seen = 0;
        must_succeed(notes.read(natives.make(), &seen, sizeof seen));
        CHECK(seen == 7);
    } while (std::next_permutation(order.begin(), order.end()));
}

TEMPLATE_TEST_CASE("A dropped heap goes back to the driver once its work has ended",
                   "[pool][strict]", coarse_heap, device_heap) {
    const rig r;
    const std::size_t before = strict::counts().live_allocations;
    gate closed = r.make_gate();
    new_busy_block(TestType::make(r.gpu, {}).value(), mib, r.main, closed);
    r.make_queue().finish().value();
    r.heap.trim().value();
    CHECK(strict::counts().live_allocations == before + 1);
    closed.open();
    r.finish_and_free();
    CHECK(strict::counts().live_allocations == before);
}

TEST_CASE("A detached queue's work keeps its memory", "[pool]") {
    const rig r;
    gate closed = r.make_gate();
    int* kept = new_ints(r.heap);
    *kept = 1;
    std::byte* busy = new_busy_block(r.heap, mib, r.main, closed);
    add(r.main, kept, 1).value();
    r.main.detach().value();
    r.main.detach().value();
    CHECK(r.main.native() == queue_handle{});
    check_error(r.heap.allocate_on(r.main, 64), errc::closed, "detached");
    r.heap.deallocate_on(r.main, busy).value();
    CHECK_FALSE(hands_out(r.heap, busy, mib));

    CHECK(check_waits_for(closed, [&] { return r.main.finish(); }));
    CHECK(*kept == 2);
    CHECK(r.heap.stats().pending_bytes == 0);
}

TEST_CASE("shutdown waits for work, releases everything and closes every handle", "[pool]") {
    const strict::counters before = (the_session(), strict::counts());
    rig r;
    std::optional hidden = r.make_device_heap();
    {
        gate closed = r.make_gate();
        std::byte* live = new_busy_block(r.heap, kib, r.main, closed);
        hidden->deallocate(new_busy_block(*hidden, mib, r.make_queue(), closed)).value();
        CHECK(check_waits_for(closed, [&] { return r.gpu.shutdown(); }));
        CHECK_FALSE(r.gpu.find(live));
        check_closed(r, live, "shut down");
    }
    CHECK(r.gpu.shutdown());
    CHECK(hidden->stats().reserved_bytes == 0);
    CHECK(strict::counts().live_allocations == before.live_allocations);

    // The rig's audit finds anything that is left, and this shows that it was gone by now.
    const std::size_t calls = strict::counts().calls;
    hidden.reset();
    drop_handles(r);
    CHECK(strict::counts().calls == calls);
}

TEST_CASE("Threads that race with shutdown succeed or are told of it", "[pool]") {
    const auto served = [](const auto& outcome) {
        expect(outcome || outcome.error().code() == errc::closed ||
                   outcome.error().code() == errc::unknown_pointer,
               "a call fails only because the device has gone");
        return static_cast<bool>(outcome);
    };
    for (int repeat = 0; repeat < 20; ++repeat) {
        const rig r;
        const std::array queues{r.make_queue(), r.make_queue(), r.make_queue()};
        std::atomic<int> rounds{0};
        run_threads(queues.size() + 1, [&](std::size_t thread) {
            if (thread == queues.size()) {
                eventually([&] { return rounds > repeat; });
                r.gpu.shutdown().value();
                return;
            }
            for (;; ++rounds) {
                const umem::result<void*> block = r.heap.allocate(kib << (thread * 5));
                if (!served(block) || !served(queues[thread].fill(block.value(), 1, 1)) ||
                    !served(r.heap.deallocate(block.value())) ||
                    !served(thread == 0 ? r.heap.trim() : queues[thread].finish())) {
                    return;
                }
            }
        });
        CHECK(r.heap.stats().reserved_bytes == 0);
    }
}

TEST_CASE("A shutdown frees nothing under a copy that umem makes on the host", "[pool]") {
    constexpr std::size_t bytes = 16 * mib;
    const std::string_view call = GENERATE("make_buffer_from", "write_back", "upload", "download");
    CAPTURE(call);
    std::vector<char> own(bytes, 1);
    for (int repeat = 0; repeat < 3; ++repeat) {
        const rig r;
        const device_heap hidden = r.make_device_heap();
        void* const block = hidden.allocate(bytes).value();
        const auto staged = umem::make_copier(r.gpu, {.threads = 1, .min_staged_bytes = 0}).value();
        const auto over = hidden.make_buffer_over(own).value();
        const auto copy_once = [&]() -> umem::result<void> {
            if (call == "make_buffer_from") {
                UMEM_TRY(hidden.make_buffer_from(own));
                return {};
            }
            if (call == "write_back") {
                UMEM_TRY(over.host(umem::access::write));
                return over.write_back();
            }
            return call == "upload" ? staged.copy(r.main, block, own.data(), bytes)
                                    : staged.copy(r.main, own.data(), block, bytes);
        };
        std::atomic<int> rounds{0};
        auto copying = elsewhere([&] {
            umem::result<void> outcome;
            while ((outcome = copy_once())) {
                ++rounds;
            }
            return outcome.error().code();
        });
        eventually([&] { return rounds > repeat; });
        r.gpu.shutdown().value();
        const errc told = copying.get();
        CHECK((told == errc::closed || told == errc::unknown_pointer));
    }
}

TEST_CASE("After abandon nothing calls the driver or waits", "[pool][leaks][field]") {
    rig r;
    r.audit.leaks_expected = true;
    const queue_handle native = r.natives.make();
    gate closed = r.make_gate();
    std::size_t calls = 0;
    {
        const queue on = r.gpu.adopt(native).value();
        const device_heap hidden = r.make_device_heap();
        std::byte* live = new_busy_block(r.heap, kib, on, closed);
        hidden.deallocate_on(on, new_busy_block(hidden, kib, on, closed)).value();
        const event end = on.record().value();
        const umem::sync_guard guard{on};

        calls = strict::counts().calls;
        r.gpu.abandon();
        check_closed(r, live, "abandoned");
        check_error(end.wait(), errc::closed, "abandoned");
        check_error(end.status(), errc::closed, "abandoned");
        check_error(on.detach(), errc::closed, "abandoned");
        CHECK(hidden.stats().pending_bytes == kib);
        CHECK(r.gpu.shutdown());
    }
    drop_handles(r);
    CHECK(strict::counts().calls == calls);
    closed.open();
    CHECK(platform::drain(native) == success);
}

} // namespace
} // namespace suite::pool
