#pragma once

#include <umem/block_info.hpp>
#include <umem/capabilities.hpp>
#include <umem/detail/wrapped_handle.hpp>
#include <umem/policy/catalog.hpp>
#include <umem/queue.hpp>

#include <memory>
#include <optional>
#include <span>
#include <type_traits>
#include <vector>

namespace umem {

class observer;

/// One device of the caller's context, or several that share heaps, and the owner of its queues and
/// heaps. A cheap shared handle; thread-safe.
///
/// Queues, heaps and events keep their device alive. Dropping the last handle of them all does
/// what `shutdown` does, so it waits. Once a call returns `errc::device_lost`, every later one
/// does.
template <backend Backend>
class device {
public:
    /// Retains the context, or borrows it if the driver counts no references. Fails
    /// on a null handle, or a device that is not in the context.
    static result<device> adopt(Backend::context_type context, Backend::device_type id);

    /// Several devices of one context as one: every heap works on the queues of each, and offers
    /// what they all do.
    static result<device> adopt(Backend::context_type context,
                                std::span<const typename Backend::device_type> ids);

    /// For a driver that has no contexts.
    static result<device> adopt(Backend::device_type id)
        requires std::is_empty_v<typename Backend::context_type>;

    static result<device> adopt(std::span<const typename Backend::device_type> ids)
        requires std::is_empty_v<typename Backend::context_type>
    {
        return adopt({}, ids);
    }

    /// This and the next two take a `cl::Context`, a `cl::Device` or a list of those from Khronos's
    /// `CL/opencl.hpp`, each in place of its C handle.
    template <detail::wrapper_of<typename Backend::context_type> Context, class Ids>
    static result<device> adopt(const Context& context, const Ids& ids) {
        return adopt(context(), ids);
    }

    template <detail::wrapper_of<typename Backend::device_type> Id>
    static result<device> adopt(Backend::context_type context, const Id& id) {
        return adopt(context, id());
    }

    template <detail::wrappers_of<typename Backend::device_type> Ids>
    static result<device> adopt(Backend::context_type context, const Ids& ids) {
        std::vector<typename Backend::device_type> plain;
        const bool listed = detail::fits_in_memory([&] {
            for (const auto& id : ids) {
                plain.push_back(id());
            }
        });
        return listed ? adopt(context, plain) : detail::no_host_memory().from("device::adopt");
    }

    /// Retains a queue of this device, or borrows it if the driver counts no references.
    /// Adopting the same queue again gives another handle to it, except for a per-thread stream.
    result<queue<Backend>> adopt(Backend::queue_type native) const;

    /// The same for a `cl::CommandQueue`.
    template <detail::wrapper_of<typename Backend::queue_type> Queue>
    result<queue<Backend>> adopt(const Queue& native) const {
        return adopt(native());
    }

    /// The live block that holds `pointer`, in any heap. It takes no lock.
    [[nodiscard]] UMEM_HOT_MEMBER std::optional<block_info>
    find(const void* pointer) const noexcept;

    /// The registered range that holds `pointer`, or whose mirror does.
    [[nodiscard]] std::optional<registered_info> find_registered(const void* pointer) const;

    /// Waits for the work, on any queue, that could use the block or registered range that holds
    /// `pointer`, and gives it back. Under zero-copy it takes any host pointer too, and then waits
    /// for every submit that named ordinary host memory or had no use list.
    result<void> finish_using(const void* pointer) const;

    /// Brings part of a block back as a touch of each page would, for a system call or a driver,
    /// which cannot fault it in. It stays until a submit takes it. Memory of a heap that remaps
    /// eagerly, and the caller's own, needs nothing.
    result<void> prefault(const void* pointer, std::size_t bytes) const;

    /// Waits for everything submitted on any queue, and gives back every heap.
    result<void> finish() const;

    /// Waits for all work and writes buffers back, then frees every block and releases every driver
    /// handle. Later calls fail with `errc::closed`. If it fails, nothing in use was freed and it
    /// can be called again.
    result<void> shutdown() const;

    /// For when the driver has gone: umem makes no more driver calls, and leaks what it held.
    void abandon() const noexcept;

    /// Tells `added` what the device does, until it shuts down. It fails once the device has made a
    /// heap. The device shares the observer until its own last handle goes.
    result<void> observe(const std::shared_ptr<observer>& added) const;

    /// Once this returns, the device neither calls nor shares `unwanted`. Fails if it was not
    /// attached.
    result<void> stop_observing(const observer& unwanted) const;

    [[nodiscard]] umem::capabilities capabilities() const;

    /// What each policy, with each of its variants, would give here or why it would fail.
    [[nodiscard]] std::vector<policy_report> policies() const;

    bool operator==(const device&) const = default;

private:
    friend class sync_guard<Backend>;
    friend class basic_heap<Backend>;
    friend detail::internals;

    using state_type = detail::device_state<Backend>;

    explicit device(detail::device_handle<Backend> held) : handle_(std::move(held)) {}

    detail::device_handle<Backend> handle_;
};

} // namespace umem

#if !defined(UMEM_SEPARATE_COMPILATION)
#include <umem/definitions/device.hpp>
#endif
