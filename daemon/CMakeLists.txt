hlod_library(hlod_daemon hlod_analysis hlod_cache hlod_protocol hlod_host)

# Each part of a page becomes a string literal, in NAME.inc.
file(GLOB_RECURSE page_parts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.html *.css *.js)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page_parts})
foreach(part ${page_parts})
  file(READ ${part} text)
  file(CONFIGURE OUTPUT ${part}.inc CONTENT "R\"page(@text@)page\"" @ONLY)
endforeach()
target_include_directories(hlod_daemon PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
