drivers_include = include_directories('.')
driver_build = ['optimization=1'] # Unoptimised, the drivers take half of the suite's time.
common_sources = files(
  'common/control.cpp',
  'common/scheduler.cpp',
  'common/state.cpp',
  'common/twin_pages.cpp',
)

if opencl_dep.found()
  subdir('strict_opencl')
else
  strict_dep = disabler()
  strict_env = disabler()
endif

if level_zero_dep.found() or hip_dep.found()
  subdir('simulator')
endif
if hip_dep.found() and not hip_is_nvidia
  subdir('strict_hip')
endif
if level_zero_dep.found()
  subdir('strict_level_zero')
endif
