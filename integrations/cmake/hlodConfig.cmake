# find_package(hlod) defines the program hlod::hlod, the header-only library hlod::sdk, and the two
# functions below.

if(NOT TARGET hlod::hlod)
  get_filename_component(_hlod_prefix "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
  get_filename_component(_hlod_prefix "${_hlod_prefix}/../../.." ABSOLUTE)
  file(GLOB _hlod_bundled "${_hlod_prefix}/lib/hlod/plugins/*.so")
  add_executable(hlod::hlod IMPORTED)
  set_target_properties(hlod::hlod PROPERTIES IMPORTED_LOCATION "${_hlod_prefix}/bin/hlod"
                                              HLOD_BUNDLED_PLUGINS "${_hlod_bundled}")
  add_library(hlod::sdk INTERFACE IMPORTED)
  target_include_directories(hlod::sdk INTERFACE "${_hlod_prefix}/include")
  unset(_hlod_prefix)
  unset(_hlod_bundled)
endif()

# hlod_add_plugin(<name> <source>...)
#
# Builds <name>.so from C++ or C.
function(hlod_add_plugin name)
  add_library(${name} MODULE ${ARGN})
  target_link_libraries(${name} PRIVATE hlod::sdk)
  target_link_options(${name} PRIVATE LINKER:--no-undefined)
  set_target_properties(${name} PROPERTIES PREFIX "" C_VISIBILITY_PRESET hidden
                                           CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  if(CMAKE_CXX_COMPILER_LOADED)
    target_compile_features(${name} PRIVATE cxx_std_20)
  endif()
endfunction()

# hlod_optimize(<name> INPUT <file> OUTPUT <file> PASSES <pass>...
#               [PLUGINS <target or file>...] [OPTIONS <argument of hlod opt>...])
#
# Adds a target to `all` that runs the passes again when the input, a plugin or hlod has changed.
function(hlod_optimize name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "INPUT;OUTPUT" "PASSES;PLUGINS;OPTIONS")
  if(NOT arg_INPUT OR NOT arg_OUTPUT OR NOT arg_PASSES OR arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "hlod_optimize(${name}) takes INPUT <file> OUTPUT <file> PASSES <pass>...")
  endif()
  get_filename_component(input "${arg_INPUT}" ABSOLUTE)
  get_filename_component(output "${arg_OUTPUT}" ABSOLUTE BASE_DIR "${CMAKE_CURRENT_BINARY_DIR}")
  get_filename_component(output_folder "${output}" DIRECTORY)
  get_target_property(libraries hlod::hlod HLOD_BUNDLED_PLUGINS)
  foreach(plugin IN LISTS arg_PLUGINS)
    if(TARGET ${plugin})
      set(library "$<TARGET_FILE:${plugin}>")
    else()
      get_filename_component(library "${plugin}" ABSOLUTE)
    endif()
    list(APPEND libraries "${library}")
    list(APPEND arg_OPTIONS --plugin "${library}")
  endforeach()
  list(JOIN arg_PASSES "," passes)
  add_custom_command(
    OUTPUT "${output}"
    COMMAND "${CMAKE_COMMAND}" -E make_directory "${output_folder}"
    COMMAND hlod::hlod opt "${input}" --passes "${passes}" ${arg_OPTIONS} -o "${output}"
    DEPENDS "${input}" "$<TARGET_FILE:hlod::hlod>" ${libraries}
    COMMENT "Optimizing ${arg_INPUT}"
    VERBATIM)
  add_custom_target(${name} ALL DEPENDS "${output}")
endfunction()
