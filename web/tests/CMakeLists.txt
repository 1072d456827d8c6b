# Each *.test.js drives Chromium against the real program. They share one run of the demo.
set(environment "PYTHIA_BUILD=${PROJECT_BINARY_DIR}")
add_test(NAME web_demo COMMAND ${NODE} ${CMAKE_CURRENT_SOURCE_DIR}/record_demo.js)
set_tests_properties(web_demo PROPERTIES
  ENVIRONMENT ${environment} FIXTURES_SETUP demo LABELS lengthy COST 60 TIMEOUT 600)

file(GLOB scripts CONFIGURE_DEPENDS *.test.js)
foreach(script IN LISTS scripts)
  cmake_path(GET script STEM stem)
  add_test(NAME web_${stem} COMMAND ${NODE} ${script})
  set_tests_properties(web_${stem} PROPERTIES
    ENVIRONMENT ${environment} FIXTURES_REQUIRED demo LABELS lengthy COST 20 TIMEOUT 600)
endforeach()
