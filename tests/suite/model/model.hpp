// Follows a program step by step: which objects it has, and what each byte must hold.
#pragma once

#include "promises.hpp"

#include <optional>

namespace suite::model {

inline constexpr std::int16_t any_value = -1;
using contents = std::vector<std::int16_t>;

/// A legal program, with what it must read.
struct scenario {
    program code;
    std::vector<contents> reads{};                ///< For each step.
    std::array<contents, max_objects> leftover{}; ///< In each array, once every handle has gone.
};

enum class sort : std::uint8_t { none, block, buffer, array, mirror };

enum class role : std::uint8_t { plain, registered, mapped, lent, written_back };

struct object {
    sort is = sort::none;
    role has = role::plain;
    bool alive = false;
    std::size_t heap = 0;
    shape size{};
    std::size_t storage = 0; ///< Its own number, or its array's under zero-copy.
    std::size_t array = 0;   ///< Of a mirror, or of a buffer that writes back.
    std::size_t entries = 0; ///< A mirror's count.
    step_set before{};       ///< The steps that had returned when it was made or registered.
};

inline touch whole(const object& known, bool writes) {
    return {known.storage, 0, known.size.window, writes};
}

inline bool overlap(const touch& first, const touch& second) {
    return first.storage == second.storage && first.begin < second.end && second.begin < first.end;
}

inline contents part_of(const contents& all, const touch& part) {
    return {all.begin() + static_cast<std::ptrdiff_t>(part.begin),
            all.begin() + static_cast<std::ptrdiff_t>(part.end)};
}

class model {
public:
    /// `setting` has no steps.
    model(program setting, const machine& on);

    /// Appends the step if it is legal.
    bool admit(const step& next);

    [[nodiscard]] const program& code() const { return made_.code; }
    [[nodiscard]] const std::array<object, max_objects>& objects() const { return objects_; }
    [[nodiscard]] scenario finish() &&;

private:
    enum class queue_state : std::uint8_t { attached, detached, dropped };
    enum class gate_state : std::uint8_t { unused, shut, open };

    struct slabs_claim {
        std::size_t heap;
        std::size_t object;
        std::size_t slabs;
        std::optional<std::size_t> ended_at;
    };

    // Each of these judges a step, and applies it if it is legal.
    bool make(const step& next);
    bool make_buffer_over(const step& next);
    bool free(const step& next);
    bool change_registration(const step& next);
    bool touch_on_host(const step& next);
    bool write_back(const step& next);
    bool compute(const step& next);
    bool copy(const step& next);
    bool fill_or_migrate(const step& next);
    bool order_queue(const step& next);
    bool wait(const step& next);
    bool use_event(const step& next);
    bool map(const step& next);
    bool use_entry(const step& next);
    bool use_heap(const step& next);
    bool tear_down(const step& next);
    bool judge(const step& next);

    [[nodiscard]] const heap_sort& sort_of(std::size_t heap) const;
    [[nodiscard]] pool_set pool_of(const object& known) const;
    [[nodiscard]] pool_set unlisted_pools() const;
    [[nodiscard]] bool host_can_use(const object& known) const;
    [[nodiscard]] bool kernels_can_use(const object& known) const;
    [[nodiscard]] bool zero_copy() const { return machine_->tables[code().table].zero_copy; }

    object& need_object(std::size_t number);
    object& need_new_object(std::size_t number);
    touch need_bytes(const place& at, std::size_t bytes, bool writes);
    void need_queue(std::size_t queue, bool attached);
    void need_heap(std::size_t heap);
    void need_device();
    void need_room(std::size_t heap, const shape& size, std::size_t slabs);
    void wait_for_view(const object& buffer, bool to_write);
    void judge_transfer(const step& next, const object& mirror, bool down);

    void create(std::size_t number, const object& made);
    void end(std::size_t number);
    void carry(const touch& to, const touch& from, int amount);
    void transfer(const step& next, const object& mirror, bool down);
    contents& bytes_of(const object& known) { return storage_[known.storage]; }

    const machine* machine_;
    scenario made_;
    promises order_;
    contents read_; // By the step being judged.

    std::array<object, max_objects> objects_;
    std::array<contents, max_objects> storage_;
    std::vector<slabs_claim> claims_;
    std::array<queue_state, max_queues> queues_{};
    std::array<bool, max_heaps> heap_dropped_{};
    std::array<std::optional<std::size_t>, max_signals> events_; // The step that recorded each.
    std::array<gate_state, max_signals> gates_{};
    bool device_dropped_ = false;
    bool shut_down_ = false;
};

/// `code` without the steps that are not legal.
scenario legal_part(const program& code, const machine& on);

} // namespace suite::model
