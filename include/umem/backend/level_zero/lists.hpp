#pragma once

#include <umem/backend/level_zero/regular_lists.hpp>

#include <algorithm>
#include <array>
#include <memory>
#include <mutex>
#include <span>
#include <utility>
#include <vector>

namespace umem::detail {

inline driver_status ze_barrier(ze_command_list_handle_t list, ze_event_handle_t signal,
                                ze_events waits = {}) {
    auto* first = const_cast<ze_event_handle_t*>(waits.data()); // The driver only reads them.
    return {"zeCommandListAppendBarrier",
            zeCommandListAppendBarrier(list, signal, static_cast<std::uint32_t>(waits.size()),
                                       waits.empty() ? nullptr : first)};
}

/// umem's own lists need a group that copies. Lists of one group and index share an engine, so the
/// prompt one avoids those that run the caller's kernels.
inline std::uint32_t ze_group_for(own_queue_role role,
                                  std::span<const ze_command_queue_group_properties_t> groups) {
    const auto suits = [role](const ze_command_queue_group_properties_t& group) {
        const bool computes = (group.flags & ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE) != 0;
        return std::pair((group.flags & ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY) != 0,
                         computes == (role == own_queue_role::waiting));
    };
    const auto best =
        std::max_element(groups.begin(), groups.end(),
                         [&](const auto& a, const auto& b) { return suits(a) < suits(b); });
    return static_cast<std::uint32_t>(best - groups.begin());
}

/// Level Zero's lists, queues and events. Thread-safe, but one thread at a time may name a list.
class ze_lists {
public:
    explicit ze_lists(ze_facts known) : shared_(std::make_unique<shared>(std::move(known))) {}

    /// Nothing may be destroyed while the device still refers to it.
    void close() {
        shared_->events.wait_for_all();
        shared_->regular.destroy_all();
        for (ze_command_list_handle_t list : std::exchange(shared_->spare_lists, {})) {
            zeCommandListDestroy(list);
        }
        shared_->events.destroy_all();
    }

    driver_status create_queue(level_zero_queue& made, own_queue_role role) {
        const std::lock_guard lock(shared_->spare_mutex);
        if (!shared_->spare_lists.empty()) {
            made = shared_->spare_lists.back();
            shared_->spare_lists.pop_back();
            return {};
        }
        shared_->spare_lists.reserve(shared_->lists_made + 1); // For `destroy_queue`.
        const driver_status created = ze_create_list(facts().context, facts().devices.front(),
                                                     ze_group_for(role, facts().groups), made.list);
        if (created.code == 0) {
            ++shared_->lists_made;
        }
        if (created.code == 0 && role == own_queue_role::prompt) {
            prompt_ = made.list;
        }
        return created;
    }

    /// It may still hold a barrier, so it is kept until `close`.
    void destroy_queue(const level_zero_queue& own) const {
        const std::lock_guard lock(shared_->spare_mutex);
        shared_->spare_lists.push_back(own.list);
    }

    void release_queue(const level_zero_queue& borrowed) const {
        if (borrowed.queue != nullptr) {
            shared_->regular.release(borrowed);
        }
    }

    static driver_status flush(const level_zero_queue& /*queue*/) { return {}; }

    driver_status mark(const level_zero_queue& on, ze_event_handle_t& done) const {
        return enqueue(on, {}, &done,
                       [](auto list, auto signal) { return ze_barrier(list, signal); });
    }

    driver_status barrier(const level_zero_queue& on, ze_events after) const {
        return enqueue(on, after, nullptr, [&](auto list, auto /*signal*/) {
            return after.empty() && on.list != nullptr ? ze_barrier(list, nullptr)
                                                       : driver_status{};
        });
    }

    driver_status hold(const level_zero_queue& on, ze_event_handle_t& until) const {
        ze_taken_event gate(shared_->events);
        const driver_status outcome = ze_in_turn(
            [&] { return gate.take(); }, [&] { return barrier(on, std::array{gate.get()}); });
        if (outcome.code == 0) {
            until = gate.hand_on();
        }
        return outcome;
    }

    driver_status let_go(ze_event_handle_t hold) const {
        const ze_result_t code = zeEventHostSignal(hold);
        if (code == ZE_RESULT_SUCCESS) {
            release_event(hold);
        }
        return {"zeEventHostSignal", code};
    }

    static driver_status query(ze_event_handle_t event, command_state& state) {
        const ze_result_t code = zeEventQueryStatus(event);
        state = {.ended = code == ZE_RESULT_SUCCESS};
        return {"zeEventQueryStatus", code == ZE_RESULT_NOT_READY ? ZE_RESULT_SUCCESS : code};
    }

    static driver_status wait(ze_event_handle_t event) {
        return {"zeEventHostSynchronize", zeEventHostSynchronize(event, UINT64_MAX)};
    }

    void release_event(ze_event_handle_t event) const { shared_->events.release(event); }

protected:
    [[nodiscard]] const ze_facts& facts() const { return shared_->facts; }

    [[nodiscard]] bool is_prompt(const level_zero_queue& on) const { return on.list == prompt_; }

    /// An event that has ended.
    driver_status signalled(ze_event_handle_t& done) const {
        ze_taken_event event(shared_->events);
        const driver_status outcome = ze_in_turn(
            [&] { return event.take(); },
            [&] { return driver_status{"zeEventHostSignal", zeEventHostSignal(event.get())}; });
        if (outcome.code == 0) {
            done = event.hand_on();
        }
        return outcome;
    }

    /// Enqueues `command(list, signal)` behind `after`. It signals `signal`, which is null unless
    /// `done` is set.
    template <class Command>
    driver_status enqueue(const level_zero_queue& on, ze_events after, ze_event_handle_t* done,
                          Command command) const {
        ze_taken_event signal(shared_->events);
        driver_status outcome = done != nullptr ? signal.take() : driver_status{};
        if (outcome.code == 0) {
            const auto append = [&](ze_command_list_handle_t list) {
                return command(list, signal.get());
            };
            outcome = on.list != nullptr ? append_now(on.list, after, append)
                                         : execute(on, after, append);
        }
        if (done != nullptr && outcome.code == 0) {
            shared_->events.enqueued(signal.get(), {});
            *done = signal.hand_on();
        }
        return outcome;
    }

private:
    struct shared {
        explicit shared(ze_facts known) : facts(std::move(known)) {}

        const ze_facts facts;
        ze_event_pools events{facts};
        ze_regular_lists regular{facts, events};
        std::mutex spare_mutex;
        std::vector<ze_command_list_handle_t> spare_lists;
        std::size_t lists_made = 0;
    };

    /// The barrier signals an event of its own, to tell when `after` may be reused.
    template <class Append>
    driver_status append_now(ze_command_list_handle_t list, ze_events after, Append append) const {
        if (!after.empty()) {
            ze_taken_event passed(shared_->events);
            const driver_status held =
                ze_in_turn([&] { return passed.take(after.size()); },
                           [&] { return ze_barrier(list, passed.get(), after); });
            if (held.code != 0) {
                return held;
            }
            shared_->events.enqueued(passed.get(), after);
        }
        return append(list);
    }

    template <class Append>
    driver_status execute(const level_zero_queue& on, ze_events after, Append append) const {
        ze_taken_event end(shared_->events);
        const auto fill = [&](ze_command_list_handle_t list) {
            return ze_in_turn(
                [&] { return after.empty() ? driver_status{} : ze_barrier(list, nullptr, after); },
                [&] { return append(list); }, [&] { return ze_barrier(list, end.get()); });
        };
        return ze_in_turn([&] { return end.take(after.size()); },
                          [&] { return shared_->regular.execute(on, end, after, fill); });
    }

    std::unique_ptr<shared> shared_;
    ze_command_list_handle_t prompt_ = nullptr; // Set before any memory exists.
};

} // namespace umem::detail
