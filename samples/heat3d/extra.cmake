if(TARGET pitchkit::mpi)
  target_link_libraries(heat3d PRIVATE pitchkit::mpi)
  target_compile_definitions(heat3d PRIVATE PITCHKIT_HAVE_MPI)
endif()
