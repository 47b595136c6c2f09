#include <hip/hip_runtime_api.h>

#define STRICT_HIP_NAME(code)                                                                      \
    case code:                                                                                     \
        return #code

const char* hipGetErrorName(hipError_t error) {
    switch (error) {
        STRICT_HIP_NAME(hipSuccess);
        STRICT_HIP_NAME(hipErrorInvalidValue);
        STRICT_HIP_NAME(hipErrorOutOfMemory);
        STRICT_HIP_NAME(hipErrorNotInitialized);
        STRICT_HIP_NAME(hipErrorDeinitialized);
        STRICT_HIP_NAME(hipErrorInvalidConfiguration);
        STRICT_HIP_NAME(hipErrorInvalidPitchValue);
        STRICT_HIP_NAME(hipErrorInvalidDevicePointer);
        STRICT_HIP_NAME(hipErrorInvalidMemcpyDirection);
        STRICT_HIP_NAME(hipErrorNoDevice);
        STRICT_HIP_NAME(hipErrorInvalidDevice);
        STRICT_HIP_NAME(hipErrorInvalidImage);
        STRICT_HIP_NAME(hipErrorInvalidContext);
        STRICT_HIP_NAME(hipErrorECCNotCorrectable);
        STRICT_HIP_NAME(hipErrorInvalidHandle);
        STRICT_HIP_NAME(hipErrorIllegalState);
        STRICT_HIP_NAME(hipErrorNotFound);
        STRICT_HIP_NAME(hipErrorNotReady);
        STRICT_HIP_NAME(hipErrorIllegalAddress);
        STRICT_HIP_NAME(hipErrorLaunchOutOfResources);
        STRICT_HIP_NAME(hipErrorLaunchTimeOut);
        STRICT_HIP_NAME(hipErrorContextIsDestroyed);
        STRICT_HIP_NAME(hipErrorHostMemoryAlreadyRegistered);
        STRICT_HIP_NAME(hipErrorHostMemoryNotRegistered);
        STRICT_HIP_NAME(hipErrorLaunchFailure);
        STRICT_HIP_NAME(hipErrorNotSupported);
        STRICT_HIP_NAME(hipErrorStreamCaptureUnsupported);
        STRICT_HIP_NAME(hipErrorStreamCaptureInvalidated);
        STRICT_HIP_NAME(hipErrorStreamCaptureMerge);
        STRICT_HIP_NAME(hipErrorStreamCaptureUnmatched);
        STRICT_HIP_NAME(hipErrorStreamCaptureUnjoined);
        STRICT_HIP_NAME(hipErrorStreamCaptureIsolation);
        STRICT_HIP_NAME(hipErrorStreamCaptureImplicit);
        STRICT_HIP_NAME(hipErrorCapturedEvent);
        STRICT_HIP_NAME(hipErrorStreamCaptureWrongThread);
    default:
        return "hipErrorUnknown";
    }
}

const char* hipGetErrorString(hipError_t error) {
    return hipGetErrorName(error);
}
