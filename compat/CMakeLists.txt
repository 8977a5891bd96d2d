# What lets CUDA programs build and run unchanged. It reaches the rest of Polykern through the public headers alone.

# The build folder mirrors an install.
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/include include/*)
foreach(header IN LISTS headers)
  configure_file(include/${header} ${PROJECT_BINARY_DIR}/include/polykern/cuda/${header} COPYONLY)
endforeach()
install(DIRECTORY include/ DESTINATION include/polykern/cuda COMPONENT compiler)

file(GLOB parts CONFIGURE_DEPENDS */CMakeLists.txt)
list(TRANSFORM parts REPLACE "/CMakeLists.txt$" "")
foreach(part IN LISTS parts)
  add_subdirectory(${part})
endforeach()
