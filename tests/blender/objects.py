"""Objects for the add-on's tests, made and measured without the add-on."""

import addon
import bpy
import numpy as np
from mathutils.bvhtree import BVHTree


def link(name, data):
    obj = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(obj)
    return obj


def select(*chosen):
    """The last becomes active."""
    bpy.context.view_layer.update()
    for obj in bpy.context.view_layer.objects:
        obj.select_set(obj in chosen)
    bpy.context.view_layer.objects.active = chosen[-1]


def polylines(name, strands, closed=False):
    data = bpy.data.curves.new(name, "CURVE")
    data.dimensions = "3D"
    for strand in strands:
        spline = data.splines.new("POLY")
        spline.points.add(len(strand) - 1)
        spline.points.foreach_set("co", [x for point in strand for x in (*point, 1)])
        spline.use_cyclic_u = closed
    return link(name, data)


def obj_points(path):
    return np.array([row.split()[1:4] for row in open_lines(path, "v ")], float)


def open_lines(path, start):
    return [row for row in path.read_text().splitlines() if row.startswith(start)]


def wig_example(folder, every=1):
    """The hair, the source and the target of `sinew example wig`, turned to stand in Z."""
    addon.sinew_command("example", "wig", folder)
    objects = []
    for name in ("source", "target"):
        bpy.ops.wm.obj_import(filepath=str(folder / f"{name}.obj"))
        objects.append(bpy.context.selected_objects[0])
        objects[-1].name = name
    points = obj_points(folder / "hair.obj")
    rows = open_lines(folder / "hair.obj", "l ")[::every]
    hair = polylines("hair", [points[np.array(row.split()[1:], int) - 1] for row in rows])
    hair.rotation_euler = objects[0].rotation_euler
    return hair, *objects


def values(items, field, width):
    numbers = np.empty(len(items) * width, np.float32)
    items.foreach_get(field, numbers)
    return numbers.reshape(-1, width).astype(float)


def world_points(obj, evaluated=False):
    depsgraph = bpy.context.evaluated_depsgraph_get()
    data = (obj.evaluated_get(depsgraph) if evaluated else obj).data
    if obj.type == "CURVE":
        points = np.array([point.co[:3] for spline in data.splines for point in spline.points])
    elif obj.type == "MESH":
        points = values(data.vertices, "co", 3)
    else:
        points = values(data.attributes["position"].data, "vector", 3)
    matrix = np.array(obj.matrix_world)
    return points @ matrix[:3, :3].T + matrix[:3, 3]


def distances(points, obj):
    faces = [face.vertices[:] for face in obj.data.polygons]
    tree = BVHTree.FromPolygons(world_points(obj).tolist(), faces)
    return np.array([tree.find_nearest(point)[3] for point in points])


def run_job(folder, *arguments):
    """Exports the active object's setup, and gives the points that `sinew run` writes."""
    bpy.ops.sinew.export_job(directory=str(folder / "job"))
    addon.sinew_command("run", folder / "job" / "job.json", "-o", folder / "out.obj", *arguments)
    return obj_points(folder / "out.obj")


def reopen(folder):
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "scene.blend"))
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.wm.open_mainfile(filepath=str(folder / "scene.blend"))


def contents():
    kinds = (bpy.data.objects, bpy.data.meshes, bpy.data.curves, bpy.data.hair_curves)
    return [sorted(kind.keys()) for kind in kinds]


def sheet_and_net():
    """Selects a flat sheet, and a net of three by three knots on it."""
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=10, y_subdivisions=10, location=(1, 2, 3))
    sheet = bpy.context.view_layer.objects.active
    sheet.name = "sheet"
    knots = np.array([[(x, y, 0) for x in (-0.9, 0, 0.9)] for y in (-0.9, 0, 0.9)])
    net = polylines("net", [*knots, *knots.transpose(1, 0, 2)])
    net.location = sheet.location
    select(sheet, net)
    return sheet, net
