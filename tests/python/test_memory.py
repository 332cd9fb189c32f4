"""A server keeps to its memory budget, as the kernel measures it, whatever its clients ask."""

import hashlib
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

import sinew
from daemons import BALL, Daemon, DaemonCase, address_space, ball, cloud

ALLOWED = 1.15
FINE_BALL = "blob mesh ball.glsl --bounds 1.2 --voxel 0.0013 -o ball.ply"


def need_in(text):
    return int(re.findall(r"needs (?:about|over) (\d+) MB", str(text))[0])


def volume(voxel_size):
    rig = ball(0.05)
    rig.add_output("volume", rig.add("v", "mesh_to_volume", mesh="mesh", voxel_size=voxel_size))
    return rig


def digest(client, rig, frames, output, **options):
    bytes_seen = hashlib.sha256()
    for frame in client.run(rig, frames, output, accept_poor=True, **options):
        value = frame[output]
        [name] = {"points", "pixels", "content"} & set(vars(value))
        bytes_seen.update(np.ascontiguousarray(getattr(value, name)).tobytes())
    return bytes_seen.hexdigest()


class Budget(DaemonCase):
    def setUp(self):
        super().setUp()
        Path("ball.glsl").write_text(BALL)

    def heavy_work(self):
        """Each takes from 150 to 300 MB."""
        wig = self.example("wig", {"hair_grow.count": 100_000, "preview.tile_size": 1200})
        return {
            "mesher": (ball(0.005), 1, "body"),
            "volume": (volume(0.005), 1, "volume"),
            "hair": (wig, 1, "hair_render"),
            "tail": (sinew.rigs.tail(count=800), 1, "feathers"),
            "picture": (wig, 1, "preview"),
        }

    def test_what_can_never_fit_is_refused_once_with_its_need(self):
        server = self.daemon("--memory-mb=1024")
        said = self.command(f"{FINE_BALL} --server {server.address}", code=3)
        # It takes 2.4 GB where nothing limits it.
        self.assertAlmostEqual(need_in(said), 2400, delta=600)
        self.assertEqual(server.ends(1), ["INVALID_ARGUMENT"])
        self.assertLess(server.peak_megabytes(), ALLOWED * 1024)
        self.assertFalse(Path("ball.ply").exists())

    def test_a_stated_need_follows_the_area_of_the_mesh(self):
        server = self.daemon("--memory-mb=110")
        for voxel in (0.0011, 0.0013, 0.0017, 0.002, 0.003, 0.004):
            with self.assertRaises(sinew.InputError) as refusal:
                digest(server.client, ball(voxel), 1, "body")
            # A unit ball crosses one and a half edges of a lattice for each square of its area.
            faces = 1.5 * 4 * np.pi / voxel**2
            millions = float(re.search(r"([\d.]+) million", str(refusal.exception))[1])
            self.assertAlmostEqual(1e6 * millions / faces, 1, delta=0.25, msg=voxel)

    def test_every_solver_keeps_to_it_alone_and_among_others(self):
        heavy = self.heavy_work()
        self.check_clients_that_do_not_fit_together_wait(heavy, self.check_stated_needs(heavy))

    def check_stated_needs(self, heavy):
        """Each is refused with a need, which is then enough. Returns the results' digests."""
        small, digests = self.daemon("--memory-mb=110"), {}
        for name, work in heavy.items():
            with self.subTest(name):
                with self.assertRaisesRegex(sinew.InputError, "budget is 110 MB") as refusal:
                    digest(small.client, *work)
                self.assertLess(small.peak_megabytes(), ALLOWED * 110)
                if name == "picture":  # It has no estimate, and is stopped by the meter alone.
                    continue
                need = need_in(refusal.exception)
                with Daemon(f"--memory-mb={need}") as large:
                    digests[name] = digest(large.client, *work)
                    self.assertLess(large.peak_megabytes(), ALLOWED * need)
        self.assertEqual(small.ends(5), 5 * ["INVALID_ARGUMENT"])
        self.assertGreater(len(small.client.solve(ball(0.05))["body"].points), 1000)
        return digests

    def check_clients_that_do_not_fit_together_wait(self, heavy, digests):
        """Each gets the result that it gets alone."""
        dynamic = self.example("skin", {"skin.solver": "dynamic", "skin.dynamics.run_up_frames": 1})
        named = heavy | {"skin": (dynamic, "1-4", "skin"), "upload": (cloud(40), 1, "same")}
        work = list(named.values())
        with Daemon() as roomy:
            wanted = [digests.get(name) or digest(roomy.client, *named[name]) for name in named]
        server, waits = self.daemon("--memory-mb=400", "--workers=4"), []
        with ThreadPoolExecutor(2 * len(work)) as pool:
            found = pool.map(
                lambda one: digest(server.client, *one, on_waiting=waits.append), 2 * work
            )
            self.assertEqual(list(found), 2 * wanted)
        self.assertIn("memory", waits)
        self.assertLess(server.peak_megabytes(), ALLOWED * 400)

    def test_caches_and_earlier_frames_make_way_for_a_large_frame(self):
        server = self.daemon("--memory-mb=250", "--cache-mb=1000")
        for seed in range(8):
            server.client.solve(cloud(20, seed))
        rig = sinew.rigs.glsl(BALL.replace("1.0", "1.0 - 0.1 * iTime"), 1.2, 0.005)
        for frame in server.client.run(rig, "1-3"):
            radii = np.linalg.norm(frame["body"].points, axis=1)
            np.testing.assert_allclose(radii, 1 + (frame.time - 1) / 240, atol=1e-3)
        self.assertLess(server.peak_megabytes(), ALLOWED * 250)

    def test_a_preview_that_cannot_fit_is_mended_by_the_next_edit(self):
        server = self.daemon("--memory-mb=150")
        with server.client.preview(ball(0.003)) as preview:
            self.assertRaisesRegex(sinew.InputError, "budget is 150 MB", preview.wait)
            preview.update(ball(0.05))
            self.assertGreater(len(preview.wait()["body"].points), 1000)
        self.assertLess(server.peak_megabytes(), ALLOWED * 150)

    def test_an_upload_waits_for_room_and_a_stalled_one_loses_it(self):
        server, waits = self.daemon("--memory-mb=300"), []
        with server.stalled_upload(100 << 20):
            server.client.solve(cloud(1))
            [frame] = server.client.run(cloud(20), 1, on_waiting=waits.append)
        self.assertEqual(len(frame["same"].points), (20 << 20) // 12)
        self.assertEqual(waits, ["memory"])
        self.assertEqual(server.ends(3), ["OK", "UNAVAILABLE", "OK"])

    def test_a_limit_on_address_space_is_the_budget_of_a_command_and_of_a_server(self):
        capped = {"preexec_fn": address_space(1280)}
        server = self.daemon("--memory-mb=8000", **capped)
        for said in (
            self.command(FINE_BALL, code=3, **capped),
            self.command(f"{FINE_BALL} --server {server.address}", code=3),
        ):
            self.assertGreater(need_in(said), 1280)
        self.command(FINE_BALL.replace("0.0013", "0.005"), **capped)

    def test_a_server_with_little_address_space_serves_large_uploads_and_stops(self):
        server = self.daemon(preexec_fn=address_space(1280))

        def echo(seed):
            rig = cloud(60, seed)
            return np.array_equal(
                server.client.solve(rig)["same"].points, rig.value("points").points
            )

        with ThreadPoolExecutor(8) as pool:
            self.assertEqual(list(pool.map(echo, range(8))), 8 * [True])
        server.process.terminate()
        self.assertEqual(server.process.wait(), 0)
