hlod_library(hlod_daemon hlod_analysis hlod_cache hlod_protocol hlod_host)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS reports/memory_page.html)
file(READ reports/memory_page.html page)
file(CONFIGURE OUTPUT memory_page.inc CONTENT "constexpr char kPage[] = R\"html(@page@)html\";" @ONLY)
target_include_directories(hlod_daemon PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
