add_library(hlod_sdk INTERFACE)
target_include_directories(hlod_sdk INTERFACE ${CMAKE_CURRENT_SOURCE_DIR}/sdk/include)

# The build tree has the layout of an installed hlod, so `hlod plugin build` works from either.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/include)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/sdk/include/hlod ${PROJECT_BINARY_DIR}/include/hlod
     SYMBOLIC)

add_subdirectory(bundled)
add_subdirectory(host)
