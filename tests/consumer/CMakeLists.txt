# A user's project, which gets the library in the way that FROM names.
cmake_minimum_required(VERSION 3.21)
project(consumer C)

set(LIBRARY spectral::spectral CACHE STRING "The target to link")
if(FROM STREQUAL "package")
  find_package(spectral 1 REQUIRED)
elseif(FROM STREQUAL "git")
  include(FetchContent)
  FetchContent_Declare(spectral GIT_REPOSITORY file://${SOURCE} GIT_TAG ${COMMIT})
  FetchContent_MakeAvailable(spectral)
elseif(FROM STREQUAL "subdirectory")
  # FetchContent's folder, so that a build that has used that compiles nothing again.
  add_subdirectory(${SOURCE} _deps/spectral-build)
endif()

add_executable(moons two_moons.c)
target_link_libraries(moons PRIVATE ${LIBRARY} m)
install(TARGETS moons)
