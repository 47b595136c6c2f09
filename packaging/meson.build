# What `meson install` installs. Each file finds the others from its own place, so the prefix can move.
datadir = get_option('datadir')
includedir = get_option('includedir')

install_subdir('../include/umem', install_dir: includedir)
install_subdir('../src', install_dir: datadir / 'umem', strip_directory: true)

# Meson leaves a folder absolute only if it is outside the prefix.
prefix_from_datadir = datadir.startswith('/') ? get_option('prefix') : ''
foreach folder : datadir.startswith('/') ? [] : datadir.split('/')
  prefix_from_datadir += folder in ['', '.'] ? '' : '../'
endforeach
include_from_datadir = prefix_from_datadir / includedir

version = meson.project_version()
configure_file(
  input: 'umem.pc.in',
  output: 'umem.pc',
  configuration: {'VERSION': version, 'INCLUDE_DIR': '${pcfiledir}/..' / include_from_datadir},
  install_dir: datadir / 'pkgconfig',
)

# Before 1.0, a new minor version may break programs.
numbers = version.split('.')
foreach name : ['umem-config.cmake', 'umem-config-version.cmake']
  configure_file(
    input: name + '.in',
    output: name,
    configuration: {
      'VERSION': version,
      'OLDEST_COMPATIBLE': numbers[0] == '0' ? '0.' + numbers[1] : numbers[0],
      'INCLUDE_DIR': '../..' / include_from_datadir,
    },
    install_dir: datadir / 'cmake/umem',
  )
endforeach
install_data('umem-targets.cmake', install_dir: datadir / 'cmake/umem')
