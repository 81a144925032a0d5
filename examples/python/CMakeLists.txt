# Run by pip: puts the shared object into the wheel.
cmake_minimum_required(VERSION 3.21)
project(libspectral_wheel LANGUAGES NONE)

set(SPECTRAL_LIBRARY "" CACHE FILEPATH "A libspectral.so to pack, instead of building one")
if(SPECTRAL_LIBRARY)
  file(REAL_PATH ${SPECTRAL_LIBRARY} shared_object)
else()
  enable_language(C)
  add_subdirectory(../.. spectral EXCLUDE_FROM_ALL)
  add_custom_target(wheel ALL)
  add_dependencies(wheel spectral)
  set(shared_object $<TARGET_FILE:spectral>)
endif()

install(PROGRAMS ${shared_object} DESTINATION libspectral RENAME libspectral.so.1)
install(FILES ../../LICENSE DESTINATION ${SKBUILD_METADATA_DIR}/licenses)
