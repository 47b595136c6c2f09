// The map table against a plain model of LLVM's rules, and under threads.
#include "../seeds.hpp"
#include "helpers.hpp"

#include <latch>

namespace suite::transfers {
namespace {

/// Makes random calls on one array and predicts each result. It throws, so any thread may run it.
class modelled_array {
public:
    modelled_array(const table_rig& r, zero_copy_mode mode, std::size_t seed)
        : table_(r.table), on_(r.make_queue()), mode_(mode), roll_(seed) {}

    void run(int steps) {
        for (int step = 1; step <= steps; ++step) {
            const std::size_t begin = roll_.below(length - 6);
            const part asked{begin, begin + roll_.below(7)};
            host_[begin] = expected_[begin] = step;
            call(asked, static_cast<map>(roll_.below(256) & (roll_.below(256) | 3U)), -step);
            expect(host_ == expected_, "the host has the model's values");
            check_entries();
        }
        for (const entry& left : entries_) {
            for (const map count : {map::alloc, map::hold}) {
                table_.exit(on_, &host_[left.begin], 0, map::remove | count).value();
            }
        }
    }

private:
    static constexpr std::size_t length = 32;
    using values = std::array<int, length>;

    struct part {
        std::size_t begin;
        std::size_t end;
    };

    struct entry : part {
        std::array<std::uint64_t, 2> counts{}; ///< Dynamic, then hold.
    };

    void call(part asked, map flags, int fresh) {
        const auto found = std::ranges::find_if(entries_, [&](const entry& known) {
            return asked.begin < known.end && known.begin < std::max(asked.end, asked.begin + 1);
        });
        entry* const known = found != entries_.end() ? &*found : nullptr;
        const bool in_place = mode_ != zero_copy_mode::forbid;
        const int* const at = &host_[asked.begin];
        const std::size_t size = (asked.end - asked.begin) * sizeof(int);
        const auto succeeds = [&](const auto& outcome, bool needs_entry) {
            if (known != nullptr && (asked.begin < known->begin || asked.end > known->end) &&
                !has(flags, map::implicit)) {
                expect(!outcome && outcome.error().code() == errc::overlap, "it overlaps");
            } else if (known == nullptr && needs_entry && has(flags, map::present)) {
                expect(!outcome && outcome.error().code() == errc::not_present, "it is absent");
            } else {
                expect(static_cast<bool>(outcome), "a valid call succeeds");
            }
            return static_cast<bool>(outcome);
        };

        const std::size_t choice = roll_.below(5);
        if (choice < 2) {
            const bool mirrors =
                !in_place || (mode_ == zero_copy_mode::require && has(flags, map::close));
            const umem::result<void*> address = table_.enter(on_, at, size, flags);
            if (!succeeds(address, mirrors)) {
                return;
            }
            if (known != nullptr || (mirrors && size != 0)) {
                entered(known, asked, flags, address.value(), fresh);
            } else {
                expect(address.value() == (mirrors ? nullptr : at), "it has no mirror");
            }
        } else if (choice < 4) {
            if (succeeds(table_.exit(on_, at, size, flags), !in_place) && known != nullptr) {
                exited(*known, asked, flags);
            }
        } else if (has(flags, map::to) != has(flags, map::from)) {
            if (succeeds(table_.update(on_, at, size, flags), !in_place) && known != nullptr) {
                copy(*known, asked, has(flags, map::to));
            }
        }
    }

    void entered(entry* known, part asked, map flags, void* address, int fresh) {
        const bool is_new = known == nullptr;
        if (is_new) {
            known = &*entries_.insert(
                std::ranges::upper_bound(entries_, asked.begin, {}, &part::begin), {asked});
        }
        ++known->counts[has(flags, map::hold) ? 1 : 0];
        auto* const base = static_cast<int*>(table_.device_address(&host_[known->begin]));
        expect(pool::address_of(address) - pool::address_of(base) ==
                   (asked.begin - known->begin) * sizeof(int),
               "the address is in the model's entry");
        if (has(flags, map::to) && (is_new || has(flags, map::always))) {
            copy(*known, asked, true);
        } else if (is_new || roll_.one_in(2)) {
            on_.fill(base, fresh, known->end - known->begin).value();
            std::fill(&device_[known->begin], &device_[known->end], fresh);
        }
    }

    void exited(entry& known, part asked, map flags) {
        std::uint64_t& count = known.counts[has(flags, map::hold) ? 1 : 0];
        count = has(flags, map::remove) || count == 0 ? 0 : count - 1;
        const bool last = known.counts[0] + known.counts[1] == 0;
        if (has(flags, map::from) && (last || has(flags, map::always))) {
            copy(known, asked, false);
        }
        std::erase_if(entries_, [&](const entry& other) { return last && &other == &known; });
    }

    void copy(const entry& known, part asked, bool to_device) {
        for (std::size_t at = std::max(known.begin, asked.begin);
             at < std::min(known.end, asked.end); ++at) {
            (to_device ? device_ : expected_)[at] = (to_device ? expected_ : device_)[at];
        }
    }

    void check_entries() const {
        std::array<const entry*, length> owners{};
        for (const entry& known : entries_) {
            std::fill(&owners[known.begin], &owners[known.end], &known);
        }
        for (std::size_t at = 0; at < length; ++at) {
            const std::optional<umem::map_info> info = table_.find(&host_[at]);
            const entry* const known = owners[at];
            expect(info.has_value() == (known != nullptr), "the same ints are mapped");
            expect(known == nullptr ||
                       (info->host_base == &host_[known->begin] &&
                        std::array{info->dynamic_count, info->hold_count} == known->counts),
                   "an entry has the model's start and counts");
        }
    }

    map_table table_;
    queue on_;
    zero_copy_mode mode_;
    dice roll_;
    values host_{};
    values expected_{};
    values device_{};
    std::vector<entry> entries_; ///< By address.
};

TEST_CASE("A map table follows a model of LLVM's rules", "[map_table]") {
    const zero_copy_mode mode =
        GENERATE(zero_copy_mode::forbid, zero_copy_mode::force, zero_copy_mode::require);
    const std::size_t threads = GENERATE(1U, 4U);
    const std::size_t seed = GENERATE(from_range(model_seeds(1)));
    CAPTURE(mode, threads, seed);
    if (device_allows(mode)) {
        const table_rig r({.zero_copy = mode},
                          threads == 1 ? umem::copier_options{} : small_ring());
        run_threads(threads, [&](std::size_t thread) {
            modelled_array(r, mode, (seed * threads) + thread).run(1000);
        });
        CHECK(r.table.size() == 0);
        CHECK(r.table.mirrors().stats().live_bytes == 0);
    }
}

TEST_CASE("Thousands of entries keep their own counts", "[map_table]") {
    const table_rig r;
    const std::vector<int> host(3000);
    run_threads(4, [&](std::size_t) {
        for (const int& value : host) {
            const void* device = r.table.enter(r.main, &value, sizeof value, map::alloc).value();
            expect(r.table.device_address(&value) == device, "an entry is found again");
        }
    });
    CHECK(r.table.size() == host.size());
    CHECK(std::ranges::all_of(
        host, [&](const int& value) { return r.table.find(&value).value().dynamic_count == 4; }));
}

/// One thread's target region: it adds 10 to its own int of `host`.
void target_region(const table_rig& r, const queue& on, std::span<int> host, std::size_t index,
                   auto before_exit) {
    void* const device = r.table.enter(on, host.data(), host.size_bytes(), map::to).value();
    add(on, static_cast<int*>(device) + index, 10).value();
    before_exit();
    r.table.exit(on, host.data(), host.size_bytes(), map::from).value();
}

TEST_CASE("One variable: no launch precedes the upload, and one exit copies back",
          "[map_table][field]") {
    table_rig r;
    gate shut = r.make_gate();
    stall(r.main, shut);
    const strict::counters before = strict::counts();
    std::latch launched(table_rig::size);
    std::atomic<int> launches = 0;
    std::vector<std::future<void>> threads;
    for (std::size_t index = 0; index < table_rig::size; ++index) {
        threads.push_back(elsewhere([&, index, on = index == 0 ? r.main : r.make_queue()] {
            target_region(r, on, r.host, index, [&] {
                ++launches;
                launched.arrive_and_wait();
            });
        }));
        CHECK(pool::eventually([&] { return r.table.size() == 1; }));
    }
    CHECK(is_blocked(threads.back()));
    CHECK(launches == 0);
    CHECK_FALSE(r.table.find(r.host.data()));
    shut.open();
    for (std::future<void>& thread : threads) {
        thread.get();
    }
    CHECK(r.host == table_rig::ints{11, 12, 13, 14});
    const std::size_t counted = strict::active() ? sizeof r.host : 0;
    CHECK(strict::counts().bytes_to_device - before.bytes_to_device == counted);
    CHECK(strict::counts().bytes_to_host - before.bytes_to_host == counted);
}

TEST_CASE("One variable: no launch is lost as threads map and unmap it freely",
          "[map_table][field]") {
    with_and_without_zero_copy([](table_rig& r) {
        constexpr std::size_t threads = 16;
        constexpr int rounds = 15;
        std::vector<int> shared(threads, 1);
        run_threads(threads, [&](std::size_t index) {
            const queue own = r.make_queue();
            for (int round = 0; round < rounds; ++round) {
                target_region(r, own, shared, index, [] {});
            }
        });
        CHECK(shared == std::vector(threads, 1 + (10 * rounds)));
        CHECK(r.table.size() == 0);
    });
}

TEST_CASE("The last exit waits for another thread's copy of the entry", "[map_table][strict]") {
    table_rig r;
    const queue other = r.make_queue();
    r.enter(map::to);
    gate shut = r.make_gate();
    stall(other, shut);
    auto update = ordering::pending_wait(
        [&] { return r.table.update(other, r.host.data(), sizeof r.host, map::to); });
    check_waits_for(shut, [&] { r.exit(map::alloc); });
    CHECK(update.get());
}

TEST_CASE("A callable does not wait for another thread's copy of an entry", "[map_table][strict]") {
    table_rig r;
    const queue other = r.make_queue();
    const bool is_new = GENERATE(true, false);
    if (!is_new) {
        r.enter(map::to);
    }
    gate shut = r.make_gate();
    stall(other, shut);
    auto upload = ordering::pending_wait([&]() -> umem::result<void> {
        if (is_new) {
            UMEM_TRY(r.table.enter(other, r.host.data(), sizeof r.host, map::to));
            return {};
        }
        return r.table.update(other, r.host.data(), sizeof r.host, map::to);
    });
    umem::result<void> inside;
    const auto callable = [&] {
        inside = r.table.exit(r.main, r.host.data(), sizeof r.host, map::alloc);
        return success;
    };
    auto call = elsewhere([&] { return r.main.submit({}, callable); });
    CHECK(call.wait_for(std::chrono::seconds(10)) == std::future_status::ready);
    shut.open();
    CHECK(call.get());
    CHECK(upload.get());
    check_error(inside, errc::inside_callable);
    CHECK(r.table.find(r.host.data()).has_value());
}

} // namespace
} // namespace suite::transfers
