"""One client does not hurt another: turns, replicas, the log, health and the socket."""

import os
import re
import stat
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grpc

import sinew
from daemons import BALL, DaemonCase, ball
from sinew._schema import message
from support import PROGRAMS, rising

SERVICE = "sinew.v1.SinewService"


class Turns(DaemonCase):
    def occupy(self, server, rig, frames, node):
        """Starts a bake that would take hours, and returns once it is in that node."""
        has_begun = threading.Event()
        bake = server.client.run(
            rig, frames, on_progress=lambda _, name: name == node and has_begun.set()
        )
        running = self.enterContext(ThreadPoolExecutor(1)).submit(list, map(bool, bake))
        self.addCleanup(bake.cancel)
        self.assertTrue(has_begun.wait(120))
        return running

    def assert_gets_a_turn(self, server, others):
        waits = []
        [frame] = server.client.run(ball(0.1), 1, on_waiting=waits.append)
        self.assertGreater(len(frame["body"].points), 1000)
        self.assertEqual(set(waits), {"a worker"})
        Path("ball.glsl").write_text(BALL)
        said = self.command(f"blob mesh ball.glsl --bounds 2 -o a.ply --server {server.address}")
        self.assertIn("a worker", said)
        self.assertFalse(any(other.done() for other in others))

    def test_a_short_bake_passes_simulations_that_are_far_from_their_frame(self):
        server, others = self.daemon("--workers=2"), []
        skin = self.example("skin", {"skin.solver": "dynamic", "character.outside": "loop"})
        skin.set("skin.dynamics.run_up_frames", 1)
        for substeps in (50, 51):
            rig = skin.copy()
            rig.set("skin.dynamics.substeps", substeps)
            server.client.solve(rig)  # Binds it, so that what follows is all simulation.
            others.append(self.occupy(server, rig, 50_000, "skin"))
        self.assert_gets_a_turn(server, others)

    def test_a_short_bake_passes_one_of_many_frames(self):
        server = self.daemon("--workers=1")
        rig = sinew.rigs.glsl(BALL.replace("1.0", "1.0 + 0.1 * sin(iTime)"), 1.2, 0.01)
        self.assert_gets_a_turn(server, [self.occupy(server, rig, "1-100000", "mesh")])


class Replicas(DaemonCase):
    def test_a_full_replica_is_left_for_an_idle_one(self):
        full, idle = self.daemon("--workers=1", "--queue=0"), self.daemon()
        both = f"ipv4:{full.address},{idle.address}"
        Path("ball.glsl").write_text(BALL)
        with full.stalled_upload(1), sinew.connect(both) as client:
            self.command(f"blob mesh ball.glsl --bounds 2 --voxel 0.1 -o a.ply --server {both}")
            client.solve(ball(0.1))
            self.assertEqual(set(full.ends(2)), {"RESOURCE_EXHAUSTED"})
        self.assertEqual(idle.ends(2), ["OK", "OK"])

    def test_a_bake_does_not_go_on_with_another_version(self):
        versions = iter("12")

        def one_frame(requests, call):
            time = type(message("BakeRequest")).FromString(next(requests)).start.frames[0]
            yield message("BakeResponse", missing={}).SerializeToString()
            frame = {"time": time, "version": next(versions)}
            yield message("BakeResponse", frame=frame).SerializeToString()
            call.abort(grpc.StatusCode.UNAVAILABLE, "Stopping")

        handlers = {"Bake": grpc.stream_stream_rpc_method_handler(one_frame)}
        service = grpc.method_handlers_generic_handler(SERVICE, handlers)
        changing = grpc.server(self.enterContext(ThreadPoolExecutor(2)), [service])
        address = f"unix:{os.getcwd()}/socket"
        changing.add_insecure_port(address)
        changing.start()
        self.addCleanup(lambda: changing.stop(None).wait())
        with sinew.connect(address) as client:
            bake = client.run(rising(), "1-2")
            self.assertEqual(next(bake).time, 1)
            self.assertRaisesRegex(sinew.Unavailable, "version '1' to '2'", next, bake)


class Operation(DaemonCase):
    def test_it_serves_and_stops_though_nobody_reads_its_log(self):
        faulty = rising()
        faulty.add_output("other", "x" * 2000)
        for reads_at_last in (False, True):
            words = [PROGRAMS / "sinewd", "--listen=127.0.0.1:0"]
            server = self.enterContext(subprocess.Popen(words, stderr=subprocess.PIPE, text=True))
            self.addCleanup(server.kill)
            line = next(line for line in server.stderr if "event=listening" in line)
            with sinew.connect(re.findall('"(.+)"', line)[0]) as client:
                # Far more than a pipe and the server's own buffer hold.
                for _ in range(1000):
                    self.assertRaises(sinew.InputError, client.solve, faulty, 1, "other")
                self.assertEqual(client.solve(rising(), 5).time, 5)
            server.terminate()
            if reads_at_last:
                self.assertRegex(server.stderr.read(), r"event=dropped lines=\d+")
            self.assertEqual(server.wait(), 0)

    def test_its_service_is_unhealthy_while_it_can_take_no_bake(self):
        server = self.daemon("--workers=1", "--queue=0")
        channel = self.enterContext(grpc.insecure_channel(server.address))
        serving, not_serving = b"\x08\x01", b"\x08\x02"

        def health(name):
            request = bytes([0x0A, len(name)]) + name.encode()
            return channel.unary_unary("/grpc.health.v1.Health/Check")(request)

        self.assertEqual(health(SERVICE), serving)
        with server.stalled_upload(1):
            self.eventually(lambda: health(SERVICE) == not_serving)
            self.assertEqual(health(""), serving)
        self.eventually(lambda: health(SERVICE) == serving)

    def test_only_its_owner_can_connect_to_its_socket(self):
        for mask in (0o002, 0):
            server = self.daemon(listen=f"unix:{os.getcwd()}/a%23{mask}", umask=mask)
            self.assertEqual(stat.S_IMODE(os.stat(f"a#{mask}").st_mode), 0o600)
            self.assertIn("version", server.client.capabilities())
