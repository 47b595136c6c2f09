// The process's handler for SIGSEGV, which is there only while some heap protects pages.
#pragma once

#include <umem/detail/pages/fault_mailbox.hpp>
#include <umem/detail/pages/handler_chain.hpp>
#include <umem/detail/pool/directory.hpp>
#include <umem/detail/spin_lock.hpp>

#if defined(__linux__)

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <mutex>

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
/// and as a target's visitor before it stops reading, and `remove` waits for both counts. Every
/// access is sequentially consistent, so either `remove` sees a reader or that sees the new list.
class fault_handler {
public:
    static void add(fault_target& target) {
        const std::lock_guard lock(writer_);
        if (first_.load() == nullptr) {
            chain::install();
        }
        target.next.store(first_.load());
        first_.store(&target);
    }

    static void remove(fault_target& target) {
        {
            const std::lock_guard lock(writer_);
            std::atomic<fault_target*>* link = &first_;
            while (link->load() != &target) {
                link = &link->load()->next;
            }
            link->store(target.next.load());
            if (first_.load() == nullptr) {
                chain::uninstall();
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

    static bool handle(siginfo_t* info) {
        const int saved_errno = errno;
        const fault_verdict verdict =
            info->si_code == SEGV_ACCERR ? judge(info->si_addr) : fault_verdict::foreign;
        errno = saved_errno;
        if (verdict == fault_verdict::fatal) {
            std::abort();
        }
        return verdict != fault_verdict::foreign;
    }

    using chain = handler_chain<handle>;

    static inline spin_lock writer_;
    static inline std::atomic<fault_target*> first_{nullptr};
    static inline std::atomic<unsigned> readers_{0};
};

} // namespace umem::detail

#endif
