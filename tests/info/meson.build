# umem-info on the strict HIP runtime. The environment chooses the other two strict drivers.
simulated_info = executable(
  'umem-info-simulated',
  'simulated.cpp',
  objects: umem_info.extract_all_objects(recursive: false),
  dependencies: [info_deps, strict_hip_dep],
  build_by_default: false,
)

test(
  'umem-info',
  find_program('info_test.py'),
  env: {
    'UMEM_INFO': umem_info.full_path(),
    'UMEM_INFO_SIMULATED': simulated_info.full_path(),
    'UMEM_INFO_VERSION': meson.project_version(),
    'UMEM_STRICT_LAYER': strict_layer.full_path(),
    'UMEM_STRICT_LEVEL_ZERO': strict_level_zero.full_path(),
  },
  depends: [umem_info, simulated_info, strict_layer, strict_level_zero],
  suite: 'info',
  timeout: 300,
)
