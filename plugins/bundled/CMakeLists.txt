# Each folder is a plugin, built as a user's would be: it sees only the SDK.

add_custom_target(hlod_plugins)
file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
list(REMOVE_ITEM folders CMakeLists.txt)
foreach(folder ${folders})
  hlod_units(${CMAKE_CURRENT_SOURCE_DIR}/${folder} units)
  add_library(plugin_${folder} MODULE ${units})
  target_link_libraries(plugin_${folder} PRIVATE hlod_sdk)
  target_link_options(plugin_${folder} PRIVATE LINKER:--no-undefined)
  set_target_properties(
    plugin_${folder}
    PROPERTIES PREFIX ""
               OUTPUT_NAME ${folder}
               LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/hlod/plugins
               CXX_VISIBILITY_PRESET hidden
               VISIBILITY_INLINES_HIDDEN ON)
  add_dependencies(hlod_plugins plugin_${folder})
endforeach()
