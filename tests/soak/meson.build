# The long soak, which scripts/soak builds. The suite has a short one.
foreach backend, details : backends
  soak_code = static_library(
    'soak-' + backend,
    'main.cpp',
    cpp_args: '-DUMEM_SUITE_' + backend.to_upper(),
    include_directories: include_directories('..', '../drivers'),
    dependencies: [umem_dep, details['uses'], cpp23_dep],
    build_by_default: false,
  )
  foreach driver, setup : details['drivers']
    executable(
      'umem-soak-@0@-@1@'.format(backend, driver),
      link_whole: soak_code,
      dependencies: [umem_dep, details['uses'], setup['links']],
      build_by_default: false,
    )
  endforeach
endforeach
