# Each folder but sdk/ is a bundled plugin, built as a user's would be: it sees only the SDK.

add_library(hlod_sdk INTERFACE)
target_include_directories(hlod_sdk INTERFACE ${CMAKE_CURRENT_SOURCE_DIR}/sdk/include)

# The build tree has the layout of an installed hlod, so `hlod plugin build` works from either.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/include)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/sdk/include/hlod ${PROJECT_BINARY_DIR}/include/hlod
     SYMBOLIC)

add_custom_target(hlod_plugins)
file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
list(REMOVE_ITEM folders sdk CMakeLists.txt)
foreach(folder ${folders})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cc)
  if(NOT sources)
    continue()
  endif()
  add_library(plugin_${folder} MODULE ${sources})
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
