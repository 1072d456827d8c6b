# Builds page.html, which src/page puts into the program.
find_program(NODE node REQUIRED)
find_program(NPM npm REQUIRED)

set(packages ${CMAKE_CURRENT_SOURCE_DIR}/node_modules/.package-lock.json)
add_custom_command(OUTPUT ${packages}
  COMMAND ${NPM} ci --ignore-scripts --no-audit --no-fund --prefer-offline --loglevel error
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  DEPENDS package-lock.json)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*)
add_custom_command(OUTPUT page.html
  COMMAND ${NODE} ${CMAKE_CURRENT_SOURCE_DIR}/build.js page.html
  DEPENDS build.js tsconfig.json ${sources} ${packages})
add_custom_target(web_page DEPENDS page.html)

if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
