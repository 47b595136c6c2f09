#include "survey.hpp"

#include "backends.hpp"

namespace info {
namespace {

using umem::detail::folded;

struct backend_entry {
    const char* id;
    const char* name;
    std::vector<candidate> (*list)(); ///< Null if it was not built.
};

// The build defines each of these macros as the backend's function or as nullptr.
constexpr std::array known_backends{
    backend_entry{"opencl", "OpenCL", UMEM_INFO_LIST_OPENCL},
    backend_entry{"level_zero", "Level Zero", UMEM_INFO_LIST_LEVEL_ZERO},
    backend_entry{"hip", "HIP", UMEM_INFO_LIST_HIP}};

std::vector<candidate> list_devices(const backend_entry& backend, std::string& note) try {
    if (backend.list == nullptr) {
        note = "not built in, since its headers or its library were not found";
        return {};
    }
    std::vector<candidate> devices = backend.list();
    note = devices.empty() ? "there is no " + std::string(backend.name) + " device" : "";
    return devices;
} catch (const std::exception& failure) {
    note = failure.what();
    return {};
}

device_report examine_device(const candidate& device, std::size_t index, const options& chosen) {
    const umem::detail::device_description& listed = device.description;
    device_report found{.index = index,
                        .name = listed.name,
                        .platform = listed.platform_name,
                        .error = listed.flaw};
    try {
        if (listed.flaw.empty()) {
            device.examine(chosen, found);
        }
    } catch (const std::exception& failure) {
        found.error = failure.what();
    }
    return found;
}

} // namespace

report survey(const options& chosen) {
    report found;
    std::string passed_over;
    bool matched = false;
    for (const backend_entry& backend : known_backends) {
        if (!chosen.backend.empty() && folded(chosen.backend) != folded(backend.id)) {
            continue;
        }
        backend_report& part = found.emplace_back(backend_report{backend.id, backend.name});
        const std::vector<candidate> devices = list_devices(backend, part.note);
        for (std::size_t index = 0; index < devices.size(); ++index) {
            if (answers_to(devices[index].description, index, folded(chosen.device))) {
                part.devices.push_back(examine_device(devices[index], index, chosen));
                matched = true;
            } else {
                passed_over += "\n  " + part.name + " " + std::to_string(index) + ": " +
                               devices[index].description.name;
            }
        }
    }
    if (found.empty()) {
        throw usage_error("\"" + chosen.backend +
                          "\" is not a backend; choose opencl, level_zero or hip");
    }
    if (!chosen.device.empty() && !matched) {
        throw usage_error("no device matches \"" + chosen.device +
                          "\". Devices:" + (passed_over.empty() ? " none" : passed_over));
    }
    return found;
}

} // namespace info
