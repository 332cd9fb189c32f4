"""Times the Python client on the trip that service_bench's `transport` times for the C++ one.

python_client.py PROGRAMS
"""

import re
import statistics
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

import sinew

POINTS = 2_000_000


def cpp_milliseconds(programs: Path) -> float:
    words = [str(programs / "service_bench"), str(programs), "", "transport"]
    table = subprocess.check_output(words, text=True)
    return float(re.findall(r"The same with packing \| (\d+) ms", table)[0])


def round_trips(address: str) -> float:
    cloud = sinew.Geometry(np.random.default_rng(0).random((POINTS, 3), np.float32))
    rig = sinew.Rig()
    rig.add_output("same", rig.upload("points", cloud))
    seconds = []
    with sinew.connect(address) as client, client.preview(rig) as preview:
        preview.wait()
        for _ in range(9):
            cloud.points *= 1.01
            start = time.perf_counter()
            preview.upload("points", cloud)
            same = preview.wait()["same"]
            seconds.append(time.perf_counter() - start)
            np.testing.assert_array_equal(same.points, cloud.points)
    return 1000 * statistics.median(seconds)


def python_milliseconds(programs: Path) -> float:
    words = [str(programs / "sinewd"), "--listen=127.0.0.1:0", "--until-eof"]
    with subprocess.Popen(
        words, stdin=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as server:
        listening = next(line for line in server.stderr or () if "event=listening" in line)
        return round_trips(re.findall(r'address="(.+)"', listening)[0])


if __name__ == "__main__":
    programs = Path(sys.argv[1])
    cpp, python = (1e6 / POINTS * own(programs) for own in (cpp_milliseconds, python_milliseconds))
    print("| Client | A million points there and back |\n|---|--:|")
    print(f"| C++ | {cpp:.0f} ms |")
    print(f"| Python (target: twice) | {python:.0f} ms, {python / cpp:.2f} times |")
