"""Run by Blender: writes a character as FBX and STL, and what Blender itself makes of it."""

import os

import bpy
import numpy as np

bpy.ops.wm.read_factory_settings(use_empty=True)
scene = bpy.context.scene
scene.frame_end = 13

bpy.ops.object.armature_add(location=(1, 2, 0.5), rotation=(0.2, 0, 0.4), enter_editmode=True)
rig = bpy.context.object
upper = rig.data.edit_bones.new("Upper")
upper.head, upper.tail, upper.roll = (0, 0, 1), (0, 0.3, 2), 0.7
upper.parent = rig.data.edit_bones["Bone"]
bpy.ops.object.mode_set(mode="OBJECT")

bpy.ops.mesh.primitive_monkey_add(location=(0, 0, 1))
body = bpy.context.object
body.parent = rig
body.modifiers.new("Skin", "ARMATURE").object = rig
groups = [body.vertex_groups.new(name=name) for name in ("Bone", "Upper")]
body.shape_key_add(name="Basis")
smile = body.shape_key_add(name="Smile.L")
for point in body.data.vertices:
    share = min(max(point.co.z + 0.5, 0), 1)
    groups[0].add([point.index], 1 - share, "REPLACE")
    groups[1].add([point.index], share, "REPLACE")
    smile.data[point.index].co.x *= 1 + share
body.data.uv_layers.new(name="Second")
alpha = np.linspace(0, 1, len(body.data.vertices))
colors = body.data.color_attributes.new("Paint", "FLOAT_COLOR", "POINT")
colors.data.foreach_set("color", np.c_[np.ones((len(alpha), 3)), alpha].ravel())

material = bpy.data.materials.new("Fur")
material.use_nodes = True
shader = material.node_tree.nodes["Principled BSDF"]
shader.inputs["Metallic"].default_value = 0.25
shader.inputs["Roughness"].default_value = 0.75
texture = material.node_tree.nodes.new("ShaderNodeTexImage")
texture.image = bpy.data.images.load(os.path.abspath("fur.png"))
material.node_tree.links.new(texture.outputs["Color"], shader.inputs["Base Color"])
body.data.materials.append(material)

bpy.ops.mesh.primitive_cone_add(vertices=7, location=(0.2, 0, 0))
hat = bpy.context.object
hat.scale = (-0.5, 0.4, 0.3)
hat.parent, hat.parent_type, hat.parent_bone = rig, "BONE", "Upper"

bone = rig.pose.bones["Upper"]
for frame, share in ((1, 0), (13, 1)):
    bone.rotation_quaternion = (1, 0.6 * share, 0.3 * share, 0)
    bone.scale = (1, 1 + 0.5 * share, 1)
    rig.location.x = 1 + 2 * share
    smile.value = share
    for owner, path in (
        (bone, "rotation_quaternion"),
        (bone, "scale"),
        (rig, "location"),
        (smile, "value"),
    ):
        owner.keyframe_insert(path, frame=frame)

scene.frame_set(6)
shown = [own.evaluated_get(bpy.context.evaluated_depsgraph_get()) for own in (hat, body)]
np.savez(
    "blender.npz",
    **{own.name: [own.matrix_world @ point.co for point in own.data.vertices] for own in shown},
    alpha=alpha,
)
bpy.ops.export_mesh.stl(filepath="binary.stl", use_selection=True)
bpy.ops.export_mesh.stl(filepath="text.stl", use_selection=True, ascii=True)
options = {
    "bake_anim_use_all_actions": False,
    "bake_anim_use_nla_strips": False,
    "bake_anim_simplify_factor": 0,
}
scene.frame_set(1)
bpy.ops.export_scene.fbx(filepath="y.fbx", path_mode="COPY", embed_textures=True, **options)
bpy.ops.export_scene.fbx(
    filepath="z.fbx", axis_up="Z", axis_forward="Y", apply_scale_options="FBX_SCALE_ALL", **options
)
bpy.ops.export_scene.fbx(
    filepath="bare.fbx",
    object_types={"ARMATURE"},
    primary_bone_axis="X",
    secondary_bone_axis="Z",
    **options,
)
