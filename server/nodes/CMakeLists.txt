sinew_library(nodes
  animation.cpp cache.cpp context.cpp kinds.cpp wig_bindings.cpp

  attach_hair.cpp build_shell.cpp carry_curvenet.cpp conform_scalp.cpp fit_curvenet.cpp
  follow_shell.cpp follow_surface.cpp grow_hair.cpp landmark_refit.cpp measure_refit.cpp
  picture.cpp profile_mover.cpp propose_curvenet.cpp propose_shaping.cpp refit_shells.cpp
  seat_hair.cpp shape_shell.cpp transfer_map.cpp upload.cpp wrap.cpp

  circuits.cpp glsl_field.cpp isolate_region.cpp mesh_field.cpp mesh_to_volume.cpp part_masks.cpp
  ray_distance.cpp shape_rig.cpp transfer_attributes.cpp

  checkpoint.cpp muscles.cpp propose_skin.cpp setup_character.cpp skin.cpp skin_inputs.cpp
  skinning.cpp

  measure_tail.cpp tail.cpp)
target_link_libraries(sinew_nodes PUBLIC sinew::wire
                      PRIVATE sinew::creature sinew::implicit sinew::picture sinew::tail sinew::wig)
sinew_batch(sinew_nodes 14)
