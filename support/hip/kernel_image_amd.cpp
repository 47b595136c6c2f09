#include "kernel_image.hpp"

#include <dlfcn.h>
#include <hip/hip_runtime_api.h>
#include <hip/hiprtc.h>
#include <support/hip/embedded_text.hpp>
#include <support/kernels/source.hpp>

#include <filesystem>
#include <memory>
#include <stdexcept>

// hiprtc is looked up at run time, so that the same objects link against the strict runtime.
#define HIPRTC(function) reinterpret_cast<decltype(&(function))>(find_in_hiprtc(#function))

namespace support::hip {
namespace {

/// Early versions have hiprtc in the runtime itself, and later ones in a library beside it.
void* find_in_hiprtc(const char* name) {
    if (void* found = dlsym(RTLD_DEFAULT, name)) {
        return found;
    }
    Dl_info runtime{.dli_fname = "", .dli_fbase = {}, .dli_sname = {}, .dli_saddr = {}};
    dladdr(dlsym(RTLD_DEFAULT, "hipModuleLoadData"), &runtime);
    const auto path = std::filesystem::path(runtime.dli_fname).replace_filename("libhiprtc.so");
    void* library = dlopen(path.c_str(), RTLD_NOW);
    void* found = library != nullptr ? dlsym(library, name) : nullptr;
    if (found == nullptr) {
        throw std::runtime_error("the kernels need " + std::string(name) + " of " + path.string());
    }
    return found;
}

std::string read_text(hiprtcProgram program, auto get_size, auto get_text) {
    std::size_t size = 0;
    if (get_size(program, &size) != HIPRTC_SUCCESS) {
        return {};
    }
    std::string text(size, '\0');
    return size != 0 && get_text(program, text.data()) == HIPRTC_SUCCESS ? text : std::string();
}

} // namespace

std::string kernel_image(const std::string& architecture) {
    const std::string source = std::string(kernel_source) + embedded_text;
    hiprtcProgram program = nullptr;
    if (HIPRTC(hiprtcCreateProgram)(&program, source.c_str(), "kernels.hip", 0, nullptr, nullptr) !=
        HIPRTC_SUCCESS) {
        throw std::runtime_error("hiprtcCreateProgram failed");
    }
    const std::unique_ptr<hiprtcProgram, decltype(&hiprtcDestroyProgram)> cleanup(
        &program, HIPRTC(hiprtcDestroyProgram));

    const std::string target = "--gpu-architecture=" + architecture;
    const char* option = target.c_str();
    const bool compiled = HIPRTC(hiprtcCompileProgram)(program, 1, &option) == HIPRTC_SUCCESS;
    std::string code =
        compiled ? read_text(program, HIPRTC(hiprtcGetCodeSize), HIPRTC(hiprtcGetCode)) : "";
    if (code.empty()) {
        throw std::runtime_error(
            "hiprtc could not compile the kernels for " + architecture + ":\n" +
            read_text(program, HIPRTC(hiprtcGetProgramLogSize), HIPRTC(hiprtcGetProgramLog)));
    }
    return code;
}

} // namespace support::hip
