"""What all systems share: reaching a server, and keeping setups."""

import os
import subprocess
import sys
from pathlib import Path
from unittest import mock

import addon
import bpy
import numpy as np
import objects
from numpy.testing import assert_allclose

from sinew_blender import live, reading, writing


class Frame(addon.Case):
    def choose(self, **settings):
        preferences = bpy.context.preferences.addons["sinew_blender"].preferences
        for name, value in settings.items():
            self.addCleanup(setattr, preferences, name, "")
            setattr(preferences, name, value)

    def assert_refused(self, pattern):
        sheet, _ = objects.sheet_and_net()
        before = objects.contents()
        with self.assertRaisesRegex(RuntimeError, pattern):
            bpy.ops.sinew.profile_mover_bind()
        self.assertEqual(objects.contents(), before)
        self.assertTrue(sheet.visible_get())

    def test_it_loads_without_grpc_and_says_what_to_install(self):
        bpy.ops.preferences.addon_disable(module="sinew_blender")
        self.addCleanup(bpy.ops.preferences.addon_enable, module="sinew_blender")
        with mock.patch.dict(sys.modules, grpc=None):
            for name in [own for own in sys.modules if own.startswith("sinew")]:
                del sys.modules[name]
            bpy.ops.preferences.addon_enable(module="sinew_blender")
            try:
                self.assert_refused("install python3-grpcio")
            finally:
                bpy.ops.preferences.addon_disable(module="sinew_blender")

    def test_missing_programs_are_named(self):
        self.choose(programs=str(self.folder))
        self.assert_refused("sinewd was not found.*Programs Folder")

    def test_a_stopped_server_is_reported_and_used_when_it_is_back(self):
        address = f"unix:{self.folder / 'socket'}"
        self.choose(address=address)
        self.assert_refused("unreachable.*Check that it runs")
        command = [Path(os.environ["SINEW_BIN"], "sinewd"), "--listen", address]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as server:
            try:
                next(line for line in server.stdout if b"event=listening" in line)
                bpy.ops.sinew.profile_mover_bind()
                result, net = bpy.data.objects["sheet posed"], bpy.data.objects["net posed"]
                net.location.z += 1
                live.wait()
                assert_allclose(objects.world_points(result)[:, 2], 4, 1e-5)
            finally:
                server.kill()
        net.location.z += 1
        with self.assertRaisesRegex(Exception, "unreachable"):
            live.wait()
        assert_allclose(objects.world_points(result)[:, 2], 4, 1e-5)

    def test_a_setup_of_a_later_release_is_refused(self):
        objects.sheet_and_net()
        bpy.ops.sinew.profile_mover_bind()
        bpy.data.objects["sheet posed"].sinew_profile_mover.format_version += 1
        objects.reopen(self.folder)
        with self.assertRaisesRegex(RuntimeError, "later Sinew"):
            bpy.ops.sinew.update()

    def test_a_mirrored_mesh_is_read_right_side_out_with_its_uvs(self):
        bpy.ops.mesh.primitive_cube_add(location=(1, 2, 3))
        cube = bpy.context.view_layer.objects.active
        cube.scale = (-1, 2, 3)
        copy = objects.link("copy", bpy.data.meshes.new("copy"))
        writing.mesh(copy, reading.mesh(cube))
        self.assertFalse(copy.data.validate())
        assert_allclose(objects.world_points(copy), objects.world_points(cube))
        for face in copy.data.polygons:
            self.assertGreater(np.dot(face.normal, face.center - cube.location), 0)

        def uvs(mesh):
            layer = mesh.uv_layers[0].data
            return {(own.vertex_index, layer[own.index].uv[:]) for own in mesh.loops}

        self.assertEqual(uvs(copy.data), uvs(cube.data))
