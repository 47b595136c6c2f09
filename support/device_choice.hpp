// Lists the OpenCL devices and picks the one to run on.
#pragma once

#include "opencl_handles.hpp"
#include "wanted_device.hpp"

#include <umem/backend/opencl/finder.hpp>

#include <string>
#include <string_view>
#include <vector>

namespace support {

struct device_info {
    cl_device_id id = nullptr;
    cl_platform_id platform = nullptr;
    std::string name;
    std::string platform_name;
    cl_device_type type = 0;
    cl_device_svm_capabilities svm = 0;

    [[nodiscard]] bool is_gpu() const { return (type & CL_DEVICE_TYPE_GPU) != 0; }
    [[nodiscard]] bool has_svm() const { return svm != 0; }
    [[nodiscard]] bool coarse_only() const { return svm == CL_DEVICE_SVM_COARSE_GRAIN_BUFFER; }
};

inline device_info describe(const umem::detail::found_device<cl_platform_id, cl_device_id>& found) {
    device_info device{found.id, found.platform, found.name, found.platform_name};
    check(clGetDeviceInfo(device.id, CL_DEVICE_TYPE, sizeof device.type, &device.type, nullptr),
          "clGetDeviceInfo");
    // An OpenCL 1.2 device refuses this query, which leaves the right answer: no SVM.
    clGetDeviceInfo(device.id, CL_DEVICE_SVM_CAPABILITIES, sizeof device.svm, &device.svm, nullptr);
    return device;
}

/// Every device of every platform, with or without SVM.
inline std::vector<device_info> list_devices() {
    std::vector<device_info> devices;
    for (const auto& found : find_devices<umem::opencl>()) {
        if (found.id != nullptr) {
            devices.push_back(describe(found));
        }
    }
    return devices;
}

inline device_info choose_device(std::string_view wanted = wanted_device()) {
    return describe(find_device<umem::opencl>(wanted));
}

} // namespace support
