pythia_module(oversight USES pythia_node ${CMAKE_DL_LIBS})
