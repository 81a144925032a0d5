# The man page and the bash completion are printed by the command itself.
if(CMAKE_CROSSCOMPILING AND NOT CMAKE_CROSSCOMPILING_EMULATOR)
  return()
endif()
add_custom_command(OUTPUT spectral.1 spectral.bash DEPENDS spectral_command spectral
                   COMMAND spectral_command help man > spectral.1
                   COMMAND spectral_command help bash > spectral.bash)
add_custom_target(spectral_manual ALL DEPENDS spectral.1 spectral.bash)
if(SPECTRAL_INSTALL)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/spectral.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1
          COMPONENT tools)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/spectral.bash RENAME spectral
          DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions COMPONENT tools)
endif()

add_custom_target(options_page
                  COMMAND spectral_command help options
                          > ${PROJECT_SOURCE_DIR}/docs/reference/options.md)
