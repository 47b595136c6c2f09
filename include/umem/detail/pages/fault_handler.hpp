// The process's handler for SIGSEGV, which is there only while some heap protects pages.
#pragma once

#include <umem/detail/pages/fault_mailbox.hpp>
#include <umem/detail/pool/directory.hpp>
#include <umem/detail/spin_lock.hpp>

#if defined(__linux__)

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <mutex>
#include <utility>

namespace umem::detail {

/// One heap, as the handler sees it.
struct fault_target {
    const directory* slabs = nullptr;
    const block_pool* owner = nullptr;
    fault_mailbox mailbox{};
    std::atomic<fault_target*> next{nullptr};
    std::atomic<unsigned> visitors{0};
};

/// Thread-safe. The handler takes no lock: it counts itself as a reader while it walks the list,
/// and as a target's visitor before it stops reading, and `remove` waits for both counts.
class fault_handler {
public:
    static void add(fault_target& target) {
        const std::lock_guard lock(writer_);
        if (first_.load() == nullptr && !is_current()) {
            older_ = previous_;
            sigaction(SIGSEGV, nullptr, &previous_);
            struct sigaction mine{};
            mine.sa_sigaction = handle;
            mine.sa_mask = previous_.sa_mask;
            mine.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESTART;
            sigaction(SIGSEGV, &mine, nullptr);
        }
        target.next.store(first_.load());
        first_.store(&target);
    }

    /// A handler that was installed later may pass faults on to this one, which then has to stay.
    static void remove(fault_target& target) {
        {
            const std::lock_guard lock(writer_);
            std::atomic<fault_target*>* link = &first_;
            while (link->load() != &target) {
                link = &link->load()->next;
            }
            link->store(target.next.load());
            if (first_.load() == nullptr && is_current()) {
                sigaction(SIGSEGV, &previous_, nullptr);
                previous_ = older_; // What was put back may still lead here.
            }
            // Under the lock, or a reader could go on from here to a target removed later.
            for (backoff pace; readers_.load() != 0;) {
                pace.pause();
            }
        }
        for (backoff pace; target.visitors.load() != 0;) {
            pace.pause();
        }
    }

private:
    static bool is_current() {
        struct sigaction current{};
        sigaction(SIGSEGV, nullptr, &current);
        return (current.sa_flags & SA_SIGINFO) != 0 && current.sa_sigaction == handle;
    }

    static fault_verdict judge(void* address) {
        ++readers_;
        fault_target* target = first_.load();
        while (target != nullptr && target->slabs->slab_at(address).layout.owner != target->owner) {
            target = target->next.load();
        }
        if (target != nullptr) {
            ++target->visitors;
        }
        --readers_;
        if (target == nullptr) {
            return fault_verdict::foreign;
        }
        const fault_verdict verdict = target->mailbox.ask(static_cast<std::byte*>(address));
        --target->visitors;
        return verdict;
    }

    static void handle(int number, siginfo_t* info, void* context) {
        const int saved_errno = errno;
        const fault_verdict verdict =
            info->si_code == SEGV_ACCERR ? judge(info->si_addr) : fault_verdict::foreign;
        errno = saved_errno;
        if (verdict == fault_verdict::fatal) {
            std::abort();
        }
        if (verdict == fault_verdict::foreign) {
            pass_on(number, info, context);
        }
    }

    /// The previous handler may lead back here, if it was installed over an earlier install of this
    /// one. A mark in the fault's own record tells that apart from a new fault.
    static void pass_on(int number, siginfo_t* info, void* context) {
        const auto mark = static_cast<int>(reinterpret_cast<std::uintptr_t>(&previous_) | 1U);
        const struct sigaction& next =
            std::exchange(info->si_errno, mark) == mark ? older_ : previous_;
        const bool sent = info->si_code <= 0;
        const bool has_code = next.sa_handler != SIG_DFL && next.sa_handler != SIG_IGN;
        if (sent && next.sa_handler == SIG_IGN) {
            return;
        }
        if (!has_code || (static_cast<unsigned>(next.sa_flags) & SA_RESETHAND) != 0) {
            static_cast<void>(std::signal(SIGSEGV, SIG_DFL)); // The access then faults again.
        }
        if (has_code && (next.sa_flags & SA_SIGINFO) != 0) {
            next.sa_sigaction(number, info, context);
        } else if (has_code) {
            next.sa_handler(number);
        } else if (sent) {
            static_cast<void>(std::raise(number));
        }
    }

    static inline spin_lock writer_;
    static inline std::atomic<fault_target*> first_{nullptr};
    static inline std::atomic<unsigned> readers_{0};
    static inline struct sigaction previous_{};
    static inline struct sigaction older_{};
};

} // namespace umem::detail

#endif
