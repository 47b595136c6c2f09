#pragma once

#include <umem/backend/concept.hpp>

#include <atomic>

namespace soak {

/// What umem holds of the driver's.
struct holdings {
    std::atomic<std::size_t> events{0};
    std::atomic<std::size_t> queues{0}; ///< Its own, and those that it has adopted.
    std::atomic<std::size_t> allocations{0};
    std::atomic<std::size_t> bytes{0};
};

inline holdings held;

/// `Base`, keeping count in `held`, since a real driver tells none of this.
template <umem::backend Base>
class counting : public Base {
public:
    using queue_type = Base::queue_type;
    using event_type = Base::event_type;
    using hold_type = Base::hold_type;
    using event_list = std::span<const event_type>;
    using status = umem::driver_status;

    static umem::result<counting> open(Base::context_type context,
                                       std::span<const typename Base::device_type> devices) {
        umem::result<Base> opened = Base::open(context, devices);
        if (!opened) {
            return opened.error();
        }
        return counting(std::move(opened).value());
    }

    umem::result<umem::queue_traits> adopt_queue(queue_type queue) {
        umem::result<umem::queue_traits> adopted = Base::adopt_queue(queue);
        held.queues += adopted ? 1U : 0U;
        return adopted;
    }

    void release_queue(queue_type queue) {
        --held.queues;
        Base::release_queue(queue);
    }

    status create_queue(queue_type& queue, umem::own_queue_role role) {
        return count(held.queues, Base::create_queue(queue, role));
    }

    void destroy_queue(queue_type queue) {
        --held.queues;
        Base::destroy_queue(queue);
    }

    status allocate(umem::allocation& memory, queue_type own) {
        const status outcome = count(held.allocations, Base::allocate(memory, own));
        return count(held.bytes, outcome, memory.bytes);
    }

    void free(const umem::allocation& memory, queue_type own) {
        --held.allocations;
        held.bytes -= memory.bytes;
        Base::free(memory, own);
    }

    status map(queue_type queue, void* at, std::size_t bytes, event_list after, event_type& done) {
        return count(held.events, Base::map(queue, at, bytes, after, done));
    }

    status unmap(queue_type queue, void* at, std::size_t bytes, event_list after,
                 event_type& done) {
        return count(held.events, Base::unmap(queue, at, bytes, after, done));
    }

    status mark(queue_type queue, event_type& done) {
        return count(held.events, Base::mark(queue, done));
    }

    status copy(queue_type queue, const umem::operand& to, const umem::operand& from,
                std::size_t bytes, event_list after, event_type* done) {
        return count(held.events, Base::copy(queue, to, from, bytes, after, done),
                     done != nullptr ? 1 : 0);
    }

    void release_event(event_type event) {
        --held.events;
        Base::release_event(event);
    }

    status hold(queue_type queue, hold_type& until) {
        return count(held.events, Base::hold(queue, until));
    }

    status let_go(hold_type& until) {
        const status outcome = Base::let_go(until);
        held.events -= outcome.code == 0 ? 1U : 0U;
        return outcome;
    }

private:
    explicit counting(Base opened) : Base(std::move(opened)) {}

    static status count(std::atomic<std::size_t>& total, status outcome, std::size_t more = 1) {
        total += outcome.code == 0 ? more : 0;
        return outcome;
    }
};

} // namespace soak
