#include "kernel.hpp"

#include "command.hpp"
#include "control.hpp"

#include <algorithm>
#include <list>
#include <stdexcept>

namespace simulator {
namespace {

struct kernel_registry {
    kernel_registry() {
        add({gate::kernel_name, {value_parameter<std::uint64_t>}, [](auto&) {}});
    }

    void add(kernel added) {
        const auto kept = std::make_shared<const kernel>(std::move(added));
        by_name[kept->name] = kept;
    }

    std::map<std::string, std::shared_ptr<const kernel>, std::less<>> by_name;
};

bool allows(capabilities granted, access how) {
    return how == access::atomic ? granted.atomic : granted.access;
}

capabilities capabilities_for(std::size_t device, const storage& holder, const void* pointer) {
    const device_profile& profile = profile_of(device);
    const bool own = holder.owner.device == device;
    if (holder.is_host_alias(pointer)) {
        return profile.system;
    }
    if (!own && !holder.all_devices) {
        return no_access;
    }
    if (holder.kind == memory_kind::shared) {
        return own ? profile.shared : profile.cross_device_shared;
    }
    return holder.kind == memory_kind::device ? profile.device : profile.host;
}

class checked_invocation final : public invocation {
public:
    checked_invocation(command& running, const launch& what)
        : running_{running}, what_{what}, subject_{"the kernel " + what.code->name},
          reached_{running.operands.begin(), running.operands.end()} {}

    [[nodiscard]] std::size_t items() const override { return what_.items; }

private:
    [[nodiscard]] const void* argument_bytes(std::size_t index, std::size_t size) const override {
        if (what_.arguments.at(index).size() != size) {
            throw std::logic_error{subject_ + " reads an argument as a type of another size"};
        }
        return what_.arguments[index].data();
    }

    void* reach(const void* pointer, std::size_t size, access how) override {
        const std::lock_guard lock{strict::state().mutex};
        void* const found = size == 0 ? nullptr : try_reach(pointer, size, how);
        return found != nullptr ? found : scratch_.emplace_back(size).data();
    }

    void* try_reach(const void* pointer, std::size_t size, access how) {
        const place& where = running_.where;
        const storage_ptr holder = find_storage(pointer);
        if (!holder && !in_arena(pointer)) {
            const bool reachable = pointer && allows(profile_of(where.device).system, how);
            return reachable ? const_cast<void*>(pointer) : report_unreachable(pointer);
        }
        if (!require_range(subject_.c_str(), where.context, pointer, size)) {
            return nullptr;
        }
        if (!allows(capabilities_for(where.device, *holder, pointer), how)) {
            return report_unreachable(pointer);
        }
        if (reached_.insert(holder).second) {
            begin_indirect_use(*holder);
        }
        return holder->touch(running_.self, running_.past, pointer, size, how);
    }

    void* report_unreachable(const void* pointer) const {
        strict::report(strict::breach_kind::unreachable_memory, subject_, " uses ", pointer,
                       " in a way that its device cannot");
        return nullptr;
    }

    void begin_indirect_use(storage& holder) const {
        const std::size_t device = running_.where.device;
        if (!profile_of(device).on_demand_paging && !what_.indirect.contains(holder.kind) &&
            !holder.resident_on.contains(device)) {
            strict::report(strict::breach_kind::not_resident, subject_, " follows a pointer into ",
                           holder, ", which is not resident");
        }
        holder.begin_use(*running_.self);
        holder.lend(*running_.self);
    }

    command& running_;
    const launch& what_;
    std::string subject_;
    std::set<storage_ptr> reached_;
    std::list<std::vector<std::byte>> scratch_;
};

} // namespace

void register_kernel(kernel added) {
    const std::lock_guard lock{strict::state().mutex};
    strict::immortal<kernel_registry>().add(std::move(added));
}

std::shared_ptr<const kernel> find_kernel(std::string_view name) {
    const auto& kernels = strict::immortal<kernel_registry>().by_name;
    const auto found = kernels.find(name);
    return found == kernels.end() ? nullptr : found->second;
}

void run_kernel(command& running, const launch& what) {
    checked_invocation checked{running, what};
    strict::unlocked([&] { what.code->body(checked); });
}

} // namespace simulator
