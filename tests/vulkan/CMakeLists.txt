find_library(POLYKERN_VULKAN_LOADER libvulkan.so.1 REQUIRED)

# It takes the loader's name, so the plugin finds it in a program that is linked to it.
add_library(polykern_vulkan_quirks SHARED linux_driver.cpp quirks.cpp)
set_target_properties(polykern_vulkan_quirks PROPERTIES OUTPUT_NAME vulkan SOVERSION 1
                                                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/rigs/vulkan)
target_compile_definitions(polykern_vulkan_quirks PRIVATE "POLYKERN_VULKAN_LOADER=\"${POLYKERN_VULKAN_LOADER}\"")
target_link_libraries(polykern_vulkan_quirks PRIVATE ${CMAKE_DL_LIBS})

add_executable(vulkan-tests drivers.cpp jobs.cpp native.cpp queues.cpp shared_pages.cpp)
target_compile_definitions(vulkan-tests PRIVATE "POLYKERN_WITH_RIG=\"${PROJECT_SOURCE_DIR}/tools/with-rig\"")
target_link_libraries(vulkan-tests PRIVATE polykern_abi polykern_test_support polykern_vulkan_quirks)
target_include_directories(vulkan-tests PRIVATE ${PROJECT_SOURCE_DIR}/backends)
add_dependencies(vulkan-tests polykern_vulkan)
polykern_add_rig_test(vulkan vulkan $<TARGET_FILE:vulkan-tests>)
