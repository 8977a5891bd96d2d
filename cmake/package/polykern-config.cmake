# Gives the library polykern::polykern, the command polykern::cli, and polykern_add_bundle().
if(CMAKE_VERSION VERSION_LESS 3.22)
  set(polykern_FOUND FALSE)
  set(polykern_NOT_FOUND_MESSAGE "Polykern's package needs CMake 3.22 or later")
  return()
endif()

# CMake may have come here through a link, such as /lib for /usr/lib.
get_filename_component(_polykern_folder "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
include("${_polykern_folder}/polykern-targets.cmake")
include("${_polykern_folder}/PolykernBundle.cmake")

if(NOT TARGET polykern::cli)
  get_filename_component(_polykern_command "${_polykern_folder}/../../../bin/polykern" ABSOLUTE)
  add_executable(polykern::cli IMPORTED)
  set_target_properties(polykern::cli PROPERTIES IMPORTED_LOCATION "${_polykern_command}")
endif()
unset(_polykern_folder)
unset(_polykern_command)
