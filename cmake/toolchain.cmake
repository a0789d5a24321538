# Compiler settings, and the function that makes a folder a target.

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers)
# To gcc, a source that a unit includes looks like a header that leaks its anonymous namespace.
add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>)
# gcc 12 merges like functions of unlike types, and then warns that one overruns the other.
add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,GNU>:-fno-ipa-icf>)
# A unit takes gcc up to a gigabyte anyway, and collecting garbage below that only costs time.
add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,GNU>:--param=ggc-min-heapsize=800000>)
add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,Clang>:-Wthread-safety>)
include_directories(${PROJECT_SOURCE_DIR})
if(HLOD_ASSERTIONS OR HLOD_SANITIZER)
  add_compile_definitions(HLOD_ASSERTIONS)
endif()

find_program(HLOD_CCACHE ccache)
if(HLOD_CCACHE)
  # Paths relative to the checkout let several checkouts share one cache. Without the
  # sloppiness, ccache leaves out whatever uses a precompiled header.
  set(CMAKE_CXX_COMPILER_LAUNCHER
      env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_DEPEND=1
      CCACHE_SLOPPINESS=pch_defines,time_macros ${HLOD_CCACHE})
endif()

find_package(Threads REQUIRED)
find_package(absl REQUIRED)

# Programs need only the C library at run time. They start sooner for it, a build system can carry
# them as files, and their bytes say all about their behaviour, as the cache assumes.
get_directory_property(imported IMPORTED_TARGETS)
list(FILTER imported INCLUDE REGEX "^absl::")
foreach(target ${imported})
  get_target_property(location ${target} IMPORTED_LOCATION_NONE)
  if(location)
    string(REGEX REPLACE "\\.so[.0-9]*$" ".a" archive ${location})
    set_target_properties(${target} PROPERTIES IMPORTED_LOCATION_NONE ${archive})
  endif()
endforeach()
if(NOT HLOD_SANITIZER)
  string(APPEND CMAKE_EXE_LINKER_FLAGS " -static-libstdc++ -static-libgcc")
endif()
add_link_options(LINKER:--as-needed)

# Sets `result` to what the compiler gets for the sources under `folder`: one unit for each folder
# that holds any. Headers and their templates cost more than our own code, and are so read once.
# The units name their sources relative to the root, so that checkouts share a ccache.
function(hlod_units folder result)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${folder}/*.cc)
  list(FILTER sources EXCLUDE REGEX "/main\\.cc$")
  set(units "")
  set(parents "")
  foreach(source ${sources})
    cmake_path(GET source PARENT_PATH parent)
    list(APPEND parents ${parent})
    string(APPEND includes_${parent} "#include \"${source}\"\n")
  endforeach()
  list(REMOVE_DUPLICATES parents)
  foreach(parent ${parents})
    set(unit ${PROJECT_BINARY_DIR}/units/${parent}.cc)
    file(CONFIGURE OUTPUT ${unit} CONTENT "${includes_${parent}}")
    list(APPEND units ${unit})
  endforeach()
  set(${result} ${units} PARENT_SCOPE)
endfunction()

# A static library of every source under the current folder, linked to the targets that follow.
function(hlod_library name)
  hlod_units(${CMAKE_CURRENT_SOURCE_DIR} units)
  add_library(${name} STATIC ${units})
  target_link_libraries(${name} PUBLIC ${ARGN})
endfunction()

# Sets `result` to the targets of a folder and of the folders that it adds.
function(hlod_targets_in folder result)
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  get_directory_property(children DIRECTORY ${folder} SUBDIRECTORIES)
  foreach(child ${children})
    hlod_targets_in(${child} below)
    list(APPEND targets ${below})
  endforeach()
  set(${result} ${targets} PARENT_SCOPE)
endfunction()
