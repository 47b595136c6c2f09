// The bytes of an allocation, and who may touch them.
#pragma once

#include "../common/twin_pages.hpp"
#include "access_log.hpp"

namespace simulator {

/// Devices work at a private address. Whenever the host may not touch the bytes, `base` shows a
/// decoy. Commands share ownership, so one that wrongly outlives a free still has memory.
class storage : public allocation, public std::enable_shared_from_this<storage> {
public:
    /// The allocation starts `lead` bytes into `pages`.
    storage(const memory_request& request, std::unique_ptr<strict::twin_pages> pages,
            std::size_t lead);
    storage(const storage&) = delete;
    storage& operator=(const storage&) = delete;
    ~storage();

    /// Whether `pointer` is the host's address of a registered byte.
    [[nodiscard]] bool is_host_alias(const void* pointer) const;
    [[nodiscard]] std::size_t offset_of(const void* pointer) const;

    void begin_use(stamp& user);
    void end_use() { --unseen_uses_; }
    /// Takes exclusive memory from the host, until as many calls of take_back().
    void lend(stamp& user);
    void take_back();

    /// Reports any race, and returns where devices find the bytes.
    std::byte* touch(const stamp_ptr& user, const history& past, const void* pointer,
                     std::size_t count, access how);

    void check_free(const char* call) const;

private:
    void check_decoy() const;

    std::unique_ptr<strict::twin_pages> pages_;
    std::byte* bytes_;
    access_log log_;
    std::size_t unseen_uses_ = 0;
    std::size_t loans_ = 0;
};

std::ostream& operator<<(std::ostream& out, const allocation& subject);

/// find_allocation(), for the simulator itself.
storage_ptr find_storage(const void* pointer);

/// Whether `pointer` lies where allocations are or have been.
bool in_arena(const void* pointer);

} // namespace simulator
