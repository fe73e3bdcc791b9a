if(TARGET pitchkit_dlpack)
  add_library(torch_edges MODULE "${CMAKE_CURRENT_LIST_DIR}/library/torch_edges.cu")
  target_link_libraries(torch_edges PRIVATE pitchkit_options pitchkit_dlpack)
endif()
