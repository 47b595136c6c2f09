// A race that needs two narrow windows at once, so page faults hold the thread in them.
#include "bare_pool.hpp"
#include "own_handler.hpp"

#include <umem/detail/pages/fault_mailbox.hpp>

#include <sys/mman.h>

namespace lock_free {
namespace {

fault_mailbox table_faults;

TEST_CASE("A bad free does not write to a table that another slab has taken over") {
    constexpr slab_format finest = sized_format(request(min_alignment, min_alignment));
    const auto page_bytes = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
    bare_pool shared;
    cell* const table = shared.add_slab(made_up_address(0), mib, finest).layout.read().cells;
    const std::uintptr_t page = round_up(reinterpret_cast<std::uintptr_t>(table), page_bytes);
    const auto protect = [&](int access) { mprotect(reinterpret_cast<void*>(page), 1, access); };
    const auto offset =
        static_cast<std::size_t>(reinterpret_cast<cell*>(page) - table) * min_alignment;

    // The first fault is the free's read of the table, and any other is a write.
    std::size_t faults = 0;
    const cell* taken_over = nullptr;
    const auto answer = [&](std::byte* /*address*/) {
        protect(PROT_READ | PROT_WRITE);
        if (++faults == 1) {
            shared.remove_spares();
            taken_over = shared.add_slab(made_up_address(mib), mib, finest).layout.read().cells;
            for (std::size_t filled = 0; filled <= offset; filled += min_alignment) {
                static_cast<void>(shared.allocate(min_alignment));
            }
            protect(PROT_READ);
        }
        return fault_verdict::retry;
    };
    std::thread other([&] { table_faults.serve(answer); });
    const own_handler installed([](int, siginfo_t*, void*) { table_faults.ask(nullptr); });
    protect(PROT_NONE);
    const bool freed = shared.deallocate(made_up_address(offset));
    protect(PROT_READ | PROT_WRITE);
    table_faults.close();
    other.join();

    CHECK_FALSE(freed);
    CHECK(taken_over == table);
    CHECK(faults == 1);
    CHECK(shared.deallocate(made_up_address(mib + offset)));
}

} // namespace
} // namespace lock_free
