#include "every_call.hpp"

#include <support/level_zero/session.hpp>
#include <umem/backend/level_zero/calls.hpp>
#include <umem/level_zero.hpp>

namespace bench::width {
namespace {

namespace ze = support::level_zero;

/// The calls of `opencl_by_hand`, on immediate lists that are in order if the driver has those.
class level_zero_by_hand {
    // UMEM_DEVICE is for OpenCL here.
    ze::session session_{ze::choose_device("")};

public:
    using backend = umem::level_zero;
    static constexpr const char* name = "Level Zero";
    static constexpr ze_memory_advice_t advice = ZE_MEMORY_ADVICE_CLEAR_READ_MOSTLY;

    [[nodiscard]] ze_context_handle_t context() const { return session_.context(); }
    [[nodiscard]] ze_device_handle_t device() const { return session_.device(); }
    [[nodiscard]] umem::level_zero_queue queue() const { return described(list_); }
    [[nodiscard]] umem::level_zero_queue other_queue() const { return described(other_list_); }

    void use_kind(umem::memory_kind /*kind*/) {}

    /// The event of the wait that follows has host scope, which is all that the host needs.
    void map(void* /*block*/, std::size_t /*bytes*/) const {}

    void unmap(void* block, std::size_t bytes) const {
        appended(zeCommandListAppendMemoryPrefetch(list_.get(), block, bytes), "a prefetch");
    }

    void copy(void* to, const void* from, std::size_t bytes) const {
        appended(zeCommandListAppendMemoryCopy(list_.get(), to, from, bytes, nullptr, 0, nullptr),
                 "a copy");
    }

    void fill(void* to, std::uint8_t pattern, std::size_t bytes) const {
        appended(
            zeCommandListAppendMemoryFill(list_.get(), to, &pattern, 1, bytes, nullptr, 0, nullptr),
            "a fill");
    }

    void finish() { wait_for_event(); }

    void wait_for_event() { await(mark(list_, event_)); }

    void poll_event() {
        ze_event_handle_t end = mark(list_, event_);
        while (zeEventQueryStatus(end) == ZE_RESULT_NOT_READY) {
        }
        await(end);
    }

    /// There are no callbacks, so the caller's own thread runs the function after a wait.
    void call_back_and_finish() { finish(); }

    void finish_through_other_queue() {
        ze_event_handle_t first = mark(list_, event_);
        ze::check(zeCommandListAppendWaitOnEvents(other_list_.get(), 1, &first), "a wait");
        await(mark(other_list_, other_event_));
        await(first);
    }

    umem::backend_calls<backend> driver = open_driver(*this);

private:
    [[nodiscard]] umem::level_zero_queue described(const ze::owned_list& list) const {
        return in_order_ ? umem::level_zero_queue::in_order(list.get()) : list.get();
    }

    [[nodiscard]] ze::owned_list make_list() const {
        return session_.make_immediate_list(
            ze::queue_description(session_.compute_group(), in_order_ ? ze::in_order_flag : 0));
    }

    void appended(ze_result_t status, const char* command) const {
        ze::check(status, command);
        if (!in_order_) {
            mark(list_, {});
        }
    }

    static ze_event_handle_t mark(const ze::owned_list& on, const ze::owned_event& end) {
        ze::check(zeCommandListAppendBarrier(on.get(), end.get(), 0, nullptr), "a barrier");
        return end.get();
    }

    static void await(ze_event_handle_t end) {
        ze::check(zeEventHostSynchronize(end, ze::forever), "zeEventHostSynchronize");
        ze::check(zeEventHostReset(end), "zeEventHostReset");
    }

    bool in_order_ = session_.info().api_minor_version >= ze::in_order_since;
    ze::owned_list list_ = make_list();
    ze::owned_list other_list_ = make_list();
    ze::owned_event_pool pool_ = session_.make_event_pool(2);
    ze::owned_event event_ = ze::make_event(pool_, 0);
    ze::owned_event other_event_ = ze::make_event(pool_, 1);
};

} // namespace

std::string enter_level_zero() {
    return enter_backend<level_zero_by_hand>();
}

} // namespace bench::width
