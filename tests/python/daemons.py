"""Real servers that a test can limit and watch, and rigs that load them."""

import contextlib
import itertools
import re
import resource
import subprocess
import time
from pathlib import Path

import grpc
import numpy as np

import sinew
from sinew._schema import message
from support import PROGRAMS, Case

BALL = "float sdf(vec3 p) { return length(p) - 1.0; }"
_numbers = itertools.count()


def ball(voxel_size):
    return sinew.rigs.glsl(BALL, 1.2, voxel_size)


def cloud(megabytes, seed=0):
    """A rig that uploads that much, and gives it back."""
    points = np.random.default_rng(seed).random(((megabytes << 20) // 12, 3), "f")
    rig = sinew.Rig()
    rig.add_output("same", rig.upload("points", sinew.Geometry(points)))
    return rig


def address_space(megabytes):
    return lambda: resource.setrlimit(resource.RLIMIT_AS, (megabytes << 20,) * 2)


class Daemon:
    def __init__(self, *options, listen="127.0.0.1:0", **how):
        self._log = Path(f"sinewd.{next(_numbers)}.log")
        with self._log.open("w") as log:
            words = [PROGRAMS / "sinewd", "--listen", listen, *options]
            self.process = subprocess.Popen(words, stderr=log, **how)

    def __enter__(self):
        self.address = self.logged(r'event=listening address="(.+)"')[1]
        self.client = sinew.connect(self.address)
        return self

    def __exit__(self, *error):
        self.client.close()
        self.process.kill()
        self.process.wait()

    def logged(self, pattern):
        for _ in range(6000):
            if match := re.search(pattern, self._log.read_text()):
                return match
            time.sleep(0.01)
        raise AssertionError(f"No {pattern} in {self._log.read_text()}")

    def ends(self, count):
        """The status codes of its calls, once that many have ended."""
        self.logged(f"(?s)(event=end.*?){{{count}}}")
        return re.findall(r"event=end .*? code=(\w+)", self._log.read_text())

    def peak_megabytes(self):
        """As the kernel has seen it."""
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.findall(r"VmHWM:\s+(\d+)", status)[0]) / 1024

    @contextlib.contextmanager
    def stalled_upload(self, size):
        """Holds a place, with a bake that announces that many bytes and never sends them."""
        content = {"sha256": bytes(32), "size_bytes": size}
        rig = {
            "nodes": [
                {"name": "a", "upload": {"value": {"document": {"format": 1, "content": content}}}}
            ],
            "outputs": [{"name": "a", "from": {"node": "a"}}],
        }
        with contextlib.ExitStack() as stack:
            channel = stack.enter_context(grpc.insecure_channel(self.address))
            stream = sinew._transport.Stream(channel, "Bake")
            stack.callback(stream.cancel)
            stream.send(start=message("BakeRequest", start={"rig": rig}).start)
            assert next(stream.responses()).HasField("missing")
            yield


class DaemonCase(Case):
    def daemon(self, *options, **how):
        return self.enterContext(Daemon(*options, **how))

    def command(self, line, code=0, **how):
        """Returns what `sinew` said."""
        words = [PROGRAMS / "sinew", *line.split()]
        done = subprocess.run(words, capture_output=True, text=True, **how)
        self.assertEqual(done.returncode, code, done.stderr)
        return done.stderr

    def example(self, name, settings):
        self.command(f"example {name} {name}")
        rig = sinew.load_job(f"{name}/job.json")
        for path, value in settings.items():
            rig.set(path, value)
        return rig
