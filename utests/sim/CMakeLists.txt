if(NOT TARGET chronocl_sim)
  return()
endif()

chronocl_test(sim_batches SOURCES batches.c rig.c LIBRARIES chronocl_sim ${IGA_LIBRARY} LABELS asan)
chronocl_test(sim_ioctls SOURCES ioctls.c rig.c LIBRARIES chronocl_sim ${IGA_LIBRARY} LABELS asan)
