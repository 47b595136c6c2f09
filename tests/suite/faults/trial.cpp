#include "trial.hpp"

#include "../pool/helpers.hpp"

namespace suite::faults {
namespace {

constexpr int bystander_value = 0x5EED;

/// Far more than umem tries by itself. It ends, since a caller may be blocked in the driver.
constexpr std::size_t lasting_failures = 200;

bool strikes_host(fault kind) {
    return kind == fault::host_allocation || kind == fault::host_allocations;
}

} // namespace

std::ostream& operator<<(std::ostream& out, fault kind) {
    constexpr std::array names{"driver call",      "driver calls", "host allocation",
                               "host allocations", "lost device",  "failed work"};
    return out << names.at(static_cast<std::size_t>(kind));
}

trial::trial(fault chosen, std::size_t nth, queue_order order, policies::heap_maker make_heap)
    : kind(chosen), r(order), other(r.make_queue(order)), heap(make_heap(r.gpu).value()), nth_(nth),
      bystander_(new_block(bystander_value)) {
    // More than one trial uses. TSan would otherwise shadow all that thousands of them touch.
    strict::recycle_addresses(128 * mib);
}

trial::~trial() {
    end_fault();
}

void trial::begin() {
    begun_ = true;
    strict::set_schedule(strict::schedule::late); // So that every run makes the same steps.
    const std::size_t count = is_lasting() ? lasting_failures : 1;
    if (strikes_host(kind)) {
        fail_allocations(nth_, count);
    } else if (kind == fault::lost_device) {
        strict::lose_device_at_call(nth_);
    } else if (kind == fault::failed_work) {
        strict::fail_work(nth_);
    } else {
        strict::fail_calls(nth_, count, facts::passing_failure);
    }
}

bool trial::is_pending() const {
    return strikes_host(kind) ? allocation_failure_pending() : strict::failure_pending();
}

void trial::end_fault() {
    if (std::exchange(begun_, false)) {
        struck_ = !is_pending();
        fail_allocations(0);
        strict::clear_failure();
    }
}

void trial::check_explained(const umem::error& failure) const {
    INFO(failure.message());
    REQUIRE((struck_ || (begun_ && !is_pending())));
    REQUIRE(errors <= (is_lasting() ? 4 : 1));
    const errc code = failure.code();
    if (kind == fault::lost_device || kind == fault::failed_work) {
        const bool may_survive = kind == fault::failed_work && facts::survives_failed_work;
        CHECK(code == (may_survive ? errc::work_failed : errc::device_lost));
    } else if (code == errc::still_taken) {
        CHECK(is_lasting());
    } else if (strikes_host(kind)) {
        CHECK(code == errc::out_of_memory);
        CHECK_THAT(failure.message(), contains_text("host"));
    } else {
        CHECK((code == errc::driver_failure || (is_lasting() && code == errc::out_of_memory)));
        CHECK(failure.driver_code() != 0);
    }
}

void trial::note(const umem::error& failure) {
    ++errors;
    check_explained(failure);
    if (kind == fault::lost_device || kind == fault::failed_work) {
        throw interrupted{};
    }
    if (is_lasting()) {
        end_fault();
    }
    if (failure.code() == errc::still_taken) {
        must([&] { return r.gpu.finish(); });
    }
}

void trial::launch_once(const queue& on, std::optional<std::vector<umem::use>> uses,
                        const std::function<status(umem::indirect_pointers)>& launch,
                        const std::function<void()>& refused, bool declares) {
    bool ever_ran = false;
    for (bool launched = false; !launched;) {
        const auto declaring = [&](umem::indirect_pointers declared) {
            const exposure own_code(false);
            const status outcome = launch(declared);
            ever_ran = true;
            launched = outcome == success;
            return outcome;
        };
        const auto plain = [&] { return declaring({}); };
        const umem::result<void> submitted = exposed([&] {
            if (declares) {
                return on.submit(declaring);
            }
            return uses ? on.submit(*uses, plain) : on.submit(plain);
        });
        if (!submitted) {
            note(submitted.error());
        }
        if (!ever_ran) {
            REQUIRE_FALSE(static_cast<bool>(submitted));
            refused();
        }
    }
}

void trial::add(const queue& on, int* value, int amount, naming how, bool is_hosts) {
    std::optional<std::vector<umem::use>> uses;
    if (how == naming::block || how == naming::heap) {
        uses = {how == naming::block ? read_write(value) : read_write(heap)};
    }
    int expected = is_hosts ? *value : 0;
    launch_once(
        on, uses,
        [&](umem::indirect_pointers declared) {
            return launch_kernel(on, "add", 1, declared, value, amount);
        },
        [&] {
            if (is_hosts) { // If this store is lost, the sum is wrong.
                CHECK(*value == expected);
                *value = --expected;
                ++amount;
            }
        },
        how == naming::indirect);
}

int* trial::new_block(int value, std::size_t bytes) {
    auto* block = static_cast<int*>(must([&] { return heap.allocate(bytes); }));
    *block = value;
    return block;
}

void trial::free(void* block) {
    if (const umem::result<void> freed = exposed([&] { return heap.deallocate(block); }); !freed) {
        REQUIRE(freed.error().code() == errc::device_lost);
        note(freed.error());
    }
}

void trial::finish(const queue& on) {
    must([&] { return on.finish(); });
}

void trial::check_lost() {
    check_error(r.main.finish(), errc::device_lost);
    check_error(other.submit({}, ordering::must_not_run), errc::device_lost);
    check_error(heap.allocate(4), errc::device_lost);
    check_error(r.gpu.finish(), errc::device_lost);
}

bool trial::conclude(bool completed) {
    end_fault();
    if (struck_ && (kind == fault::lost_device ||
                    (kind == fault::failed_work && !facts::survives_failed_work))) {
        check_lost();
        return true;
    }
    // Each queue and the device may have kept one failure, and that must be of this fault.
    for (int kept = 0; !r.gpu.finish(); ++kept) {
        REQUIRE(struck_);
        REQUIRE(kept < 3);
        ++errors;
    }
    CHECK(*bystander_ == bystander_value);
    *bystander_ = 1;
    suite::add(other, bystander_, 2).value();
    other.finish().value();
    CHECK(*bystander_ == 3);

    heap.deallocate(bystander_).value();
    heap.trim().value();
    if (completed) {
        CHECK(heap.stats().live_bytes == 0);
        // A destructor that gave up may have left a copy running, and a trim does not wait.
        CHECK((is_lasting() ? pool::trims_to_nothing(heap) : heap.stats().reserved_bytes == 0));
    }
    return struck_;
}

void sweep(void (*scenario)(trial&), const sweep_options& options) {
    const queue_order order = either_order();
    options.prepare_driver();
    if (const rig r; !options.make_heap(r.gpu)) {
        const umem::error refusal = options.make_heap(r.gpu).error();
        REQUIRE(refusal.code() == errc::unsupported);
        return skip(refusal.message());
    }
    int errors = 0;
    for (const fault kind : options.faults) {
        bool struck = true;
        for (std::size_t nth = 1; struck; ++nth) {
            CAPTURE(order, kind, nth);
            options.prepare_driver();
            trial run(kind, nth, order, options.make_heap);
            bool completed = true;
            try {
                scenario(run);
            } catch (const interrupted&) {
                completed = false;
            }
            struck = run.conclude(completed);
            errors += run.errors;
            if (options.reports_every_call && kind == fault::driver_call && !facts::pools_events) {
                CHECK(run.errors == int{struck});
            }
        }
    }
    CHECK(errors > 0);
}

} // namespace suite::faults
