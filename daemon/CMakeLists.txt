hlod_library(hlod_daemon hlod_analysis hlod_cache hlod_protocol hlod_sdk ${CMAKE_DL_LIBS})
set_source_files_properties(system/version.cc PROPERTIES
                            COMPILE_DEFINITIONS HLOD_VERSION="${PROJECT_VERSION}")

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS memory/page.html)
file(READ memory/page.html page)
file(CONFIGURE OUTPUT memory_page.inc CONTENT "constexpr char kPage[] = R\"html(@page@)html\";" @ONLY)
set_source_files_properties(memory/page.cc PROPERTIES INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})

add_executable(hlod main.cc)
target_link_libraries(hlod PRIVATE hlod_daemon)
# The build id tells one hlod from another, for the daemon and the cache.
target_link_options(hlod PRIVATE LINKER:--build-id)
set_target_properties(hlod PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
