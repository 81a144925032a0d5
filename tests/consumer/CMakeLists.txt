# A user's project, which gets the library in the way that FROM names.
cmake_minimum_required(VERSION 3.21)
project(consumer C)

if(FROM STREQUAL "package")
  find_package(spectral 1 REQUIRED)
elseif(FROM STREQUAL "subdirectory")
  add_subdirectory(${SOURCE} spectral)
elseif(FROM STREQUAL "git")
  include(FetchContent)
  FetchContent_Declare(spectral GIT_REPOSITORY file://${SOURCE} GIT_TAG ${COMMIT})
  FetchContent_MakeAvailable(spectral)
endif()

add_executable(moons two_moons.c)
target_link_libraries(moons PRIVATE spectral::spectral m)
