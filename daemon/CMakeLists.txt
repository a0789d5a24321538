hlod_library(hlod_daemon hlod_analysis hlod_cache hlod_protocol hlod_sdk ${CMAKE_DL_LIBS})
set_source_files_properties(system/version.cc PROPERTIES
                            COMPILE_DEFINITIONS HLOD_VERSION="${PROJECT_VERSION}")

add_executable(hlod main.cc)
target_link_libraries(hlod PRIVATE hlod_daemon)
# The build id tells one hlod from another, for the daemon and the cache.
target_link_options(hlod PRIVATE LINKER:--build-id)
set_target_properties(hlod PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
