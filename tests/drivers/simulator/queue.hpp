// Queues and commands, for drivers. A command is ordered after another only through its queue's
// rules, its waits, or because the host saw the other end before submitting it. What one host
// thread has seen counts for all.
#pragma once

#include "work.hpp"

#include <chrono>

namespace simulator {

struct command;
using command_ptr = std::shared_ptr<command>;

/// The host sees a command end with either scope. Only scope::host also hands back the exclusive
/// memory of that command and of those before it.
enum class scope : std::uint8_t { device, host };

enum class status : std::uint8_t { pending, complete, failed };

enum class queue_order : std::uint8_t {
    in_order,       ///< Every command is after_earlier and before_later.
    start_in_order, ///< Commands overlap, but a command's waits hold the later ones too.
};

struct ordering {
    std::vector<command_ptr> waits{};
    bool after_earlier = false; ///< Starts once all earlier commands of the queue have ended.
    bool before_later = false;  ///< Later commands of the queue start once it has ended.
};

/// Costs no thread, and counts in counters::live_queues only if the driver counts it. Its work goes
/// on when it is destroyed.
class queue {
public:
    queue(place where, queue_order order);

    [[nodiscard]] const place& where() const { return where_; }

    /// Null, without effect, if validate() refuses the work. `call` must last.
    command_ptr submit(const char* call, work what, const ordering& order = {});

    /// Ends when all that was submitted so far has. Holds nothing up.
    command_ptr end_of_work();

private:
    place where_;
    queue_order order_;
    std::uint64_t lane_;
    std::uint64_t submitted_ = 0;
    command_ptr hold_;                  ///< What the next command must follow.
    std::vector<command_ptr> trailing_; ///< The last after_earlier command, and those since.
};

/// A command of no queue that is pending until raised: one use of an event. It may be waited for
/// before anyone knows what will raise it. Raising it again has no effect.
command_ptr make_signal();
/// From the host, now.
void raise(const command_ptr& signal);
/// When `cause` ends.
void raise_after(const command_ptr& signal, const command_ptr& cause);

/// The host looks, and so sees the command end if it has.
status query(const command_ptr& target, scope seen);
/// Releases the mutex while it sleeps. Pending if the time ran out.
status wait(const command_ptr& target, scope seen,
            std::optional<std::chrono::nanoseconds> timeout = std::nullopt);

/// For the driver's own bookkeeping: tells the host nothing.
status peek(const command_ptr& target);
/// Sleeps until it ends, and tells the host nothing: for calls that block without promising to.
void stall(const command_ptr& target);
/// Whether the host has seen it end, itself or through a later command. A marker or kernel that
/// signals an event, or comes from a list, must be so before these are reset or destroyed.
bool host_has_seen(const command_ptr& target);

/// Once `target` ends, the host sees that with scope::host and `function` runs, with the mutex
/// held, on a thread that nothing else needs.
void call_after(const command_ptr& target, std::function<void(status)> function);

} // namespace simulator
