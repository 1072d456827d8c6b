pythia_module(page USES pythia_base)

if(PYTHIA_WEB)
  set(page ${PROJECT_BINARY_DIR}/web/page.html)
  add_dependencies(pythia_page web_page)
  set_source_files_properties(page.c PROPERTIES
    OBJECT_DEPENDS ${page}
    COMPILE_DEFINITIONS PAGE_PATH="${page}")
endif()
