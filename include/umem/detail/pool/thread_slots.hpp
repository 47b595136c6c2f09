#pragma once

#include <umem/detail/hot_path.hpp>
#include <umem/detail/threads.hpp>

#include <array>
#include <atomic>
#include <cstdint>
#include <cstring>

namespace umem::detail {

inline constexpr std::size_t cache_line = 64;

/// Gives each thread a small number, the same in every shared library, with no thread-local state
/// and no exit hook. A slot is never handed back, but passes to a later thread that gets the same
/// id. Threads that find none free share the upper half of the numbers.
///
/// An owner is written once, so a thread's probes always end at the same slot. Relaxed order will
/// do: whatever hands an id to a new thread has seen the old one end.
class thread_slots {
public:
    static constexpr unsigned count = 256;

    /// True if only one running thread has this slot.
    static bool is_exclusive(unsigned slot) { return slot < exclusive_count; }

    UMEM_HOT unsigned mine() noexcept {
        const std::uint64_t thread = this_thread();
        const auto home = static_cast<unsigned>((thread * 0x9E3779B97F4A7C15U) >> 57U);
        if (owners_[home].load(std::memory_order_relaxed) == thread) [[likely]] {
            return home;
        }
        return claim(home, thread);
    }

private:
    static constexpr unsigned exclusive_count = count / 2;

    static std::uint64_t this_thread() noexcept {
#if defined(__linux__) && (defined(__x86_64__) || defined(__aarch64__))
        return reinterpret_cast<std::uintptr_t>(__builtin_thread_pointer()); // Spares a call.
#else
        const std::thread::id id = std::this_thread::get_id();
        std::uint64_t bits = 0;
        static_assert(sizeof(id) <= sizeof(bits));
        std::memcpy(&bits, &id, sizeof(id));
        return bits;
#endif
    }

    [[gnu::cold, gnu::noinline]] unsigned claim(unsigned home, std::uint64_t thread) noexcept {
        constexpr unsigned probes = 8;
        for (unsigned probe = 0; probe < probes; ++probe) {
            const unsigned slot = (home + probe) % exclusive_count;
            std::uint64_t owner = owners_[slot].load(std::memory_order_relaxed);
            if (owner == thread || (owner == 0 && owners_[slot].compare_exchange_strong(
                                                      owner, thread, std::memory_order_relaxed))) {
                return slot;
            }
        }
        return exclusive_count + home;
    }

    std::array<std::atomic<std::uint64_t>, exclusive_count> owners_{};
};

} // namespace umem::detail
