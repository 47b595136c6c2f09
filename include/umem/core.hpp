// Everything that a backend's header gives its users, apart from the backend.
#pragma once

#include <umem/device.hpp>
#include <umem/heap.hpp>
#include <umem/open_default.hpp>
#include <umem/policy/catalog.hpp>
#include <umem/policy/device_only.hpp>
#include <umem/queue.hpp>
#include <umem/sync_guard.hpp>
#include <umem/version.hpp>

namespace umem::detail {

template <backend B>
inline constexpr bool has_every_policy =
    policy<FineGrain<B>> && policy<CoarseGrainMapped<B>> && policy<USM<B>> &&
    policy<PinnedHost<B>> && policy<AutoZeroCopy<B>> && policy<DeviceOnly<B>>;

} // namespace umem::detail
