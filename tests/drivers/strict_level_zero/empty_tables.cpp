// The loader refuses a driver that lacks one of these tables, but takes them empty. It answers
// their calls with an error itself.
#include <level_zero/ze_api.h>

// The assembler name spares each function the type of its own table.
#define STRICT_ZE_EMPTY_TABLE(name)                                                                \
    ZE_DLLEXPORT ze_result_t name(ze_api_version_t, void*) asm(#name "ProcAddrTable");             \
    ze_result_t name(ze_api_version_t, void*) {                                                    \
        return ZE_RESULT_SUCCESS;                                                                  \
    }

STRICT_ZE_EMPTY_TABLE(zeGetDeviceExp)
STRICT_ZE_EMPTY_TABLE(zeGetEventExp)
STRICT_ZE_EMPTY_TABLE(zeGetFabricEdgeExp)
STRICT_ZE_EMPTY_TABLE(zeGetFabricVertexExp)
STRICT_ZE_EMPTY_TABLE(zeGetImage)
STRICT_ZE_EMPTY_TABLE(zeGetImageExp)
STRICT_ZE_EMPTY_TABLE(zeGetKernelExp)
STRICT_ZE_EMPTY_TABLE(zeGetModuleBuildLog)
STRICT_ZE_EMPTY_TABLE(zeGetPhysicalMem)
STRICT_ZE_EMPTY_TABLE(zeGetSampler)
STRICT_ZE_EMPTY_TABLE(zeGetVirtualMem)
STRICT_ZE_EMPTY_TABLE(zesGetDevice)
STRICT_ZE_EMPTY_TABLE(zesGetDiagnostics)
STRICT_ZE_EMPTY_TABLE(zesGetDriver)
STRICT_ZE_EMPTY_TABLE(zesGetEngine)
STRICT_ZE_EMPTY_TABLE(zesGetFabricPort)
STRICT_ZE_EMPTY_TABLE(zesGetFan)
STRICT_ZE_EMPTY_TABLE(zesGetFirmware)
STRICT_ZE_EMPTY_TABLE(zesGetFrequency)
STRICT_ZE_EMPTY_TABLE(zesGetLed)
STRICT_ZE_EMPTY_TABLE(zesGetMemory)
STRICT_ZE_EMPTY_TABLE(zesGetPerformanceFactor)
STRICT_ZE_EMPTY_TABLE(zesGetPower)
STRICT_ZE_EMPTY_TABLE(zesGetPsu)
STRICT_ZE_EMPTY_TABLE(zesGetRas)
STRICT_ZE_EMPTY_TABLE(zesGetScheduler)
STRICT_ZE_EMPTY_TABLE(zesGetStandby)
STRICT_ZE_EMPTY_TABLE(zesGetTemperature)
STRICT_ZE_EMPTY_TABLE(zetGetCommandList)
STRICT_ZE_EMPTY_TABLE(zetGetContext)
STRICT_ZE_EMPTY_TABLE(zetGetDebug)
STRICT_ZE_EMPTY_TABLE(zetGetDevice)
STRICT_ZE_EMPTY_TABLE(zetGetKernel)
STRICT_ZE_EMPTY_TABLE(zetGetMetric)
STRICT_ZE_EMPTY_TABLE(zetGetMetricGroup)
STRICT_ZE_EMPTY_TABLE(zetGetMetricGroupExp)
STRICT_ZE_EMPTY_TABLE(zetGetMetricQuery)
STRICT_ZE_EMPTY_TABLE(zetGetMetricQueryPool)
STRICT_ZE_EMPTY_TABLE(zetGetMetricStreamer)
STRICT_ZE_EMPTY_TABLE(zetGetModule)
STRICT_ZE_EMPTY_TABLE(zetGetTracerExp)
