sinew_library(creature
  capsule.cpp character_muscles.cpp fat.cpp first_maps.cpp first_setup.cpp flesh.cpp limb_bones.cpp
  limb_muscles.cpp limbs.cpp membrane_kernel.cpp
  muscle_attachments.cpp muscle_collisions.cpp muscle_curve.cpp muscle_shape.cpp
  muscle_surface.cpp muscle_timing.cpp muscles.cpp painting.cpp placement.cpp skeleton_branches.cpp
  skin_carrier.cpp skin_contacts.cpp skin_dynamic.cpp skin_energy.cpp skin_forces.cpp
  skin_joints.cpp skin_mesh.cpp skin_organs.cpp skin_scale.cpp skin_static.cpp skinning.cpp
  tessellation.cpp unscaled_pose.cpp)
target_link_libraries(sinew_creature PUBLIC sinew::solve PRIVATE hwy::hwy)
sinew_batch(sinew_creature 8 membrane_kernel.cpp)
