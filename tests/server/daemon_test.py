"""Meets a real sinewd with other people's clients: grpcurl, OpenSSL's certificates and plain HTTP.

daemon_test.py PROGRAMS GRPCURL
"""

import base64
import json
import re
import subprocess
import sys
import tempfile
import time
import unittest
import urllib.request
from pathlib import Path

PROGRAMS, GRPCURL = Path(sys.argv[1]), sys.argv[2]
SERVICE = "sinew.v1.SinewService"
HEALTH = ["-import-path", "/usr/share/grpc-proto", "-proto", "grpc/health/v1/health.proto"]


def run(*words, text=""):
    merged = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    return subprocess.run(words, input=text, text=True, timeout=120, **merged)


def encoded(data):
    return base64.b64encode(data).decode()


def start(size=0, **more):
    """Of a rig that gives back a document of that size."""
    content = {"sha256": encoded(bytes(32)), "size_bytes": size}
    document = {"format": 1, "content": content}
    rig = {
        "nodes": [{"name": "text", "upload": {"value": {"document": document}}}],
        "outputs": [{"name": "same", "from": {"node": "text"}}],
    }
    return {"start": {"rig": rig, **more}}


class Daemon(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def serve(self, *options, listen="127.0.0.1:0"):
        with (self.folder / "log").open("w") as log:
            words = [PROGRAMS / "sinewd", "--listen", listen, *options]
            self.addCleanup(self.enterContext(subprocess.Popen(words, stderr=log)).kill)
        self.address = self.logged(r'event=listening address="(.+)"')[1]

    def logged(self, pattern):
        for _ in range(3000):
            if match := re.search(pattern, (self.folder / "log").read_text()):
                return match
            time.sleep(0.01)
        self.fail(f"No {pattern} in {(self.folder / 'log').read_text()}")

    def call(self, rpc, *messages, options=()):
        words = [GRPCURL, "-plaintext", *options, "-d", "@", self.address, rpc]
        return run(*words, text="\n".join(map(json.dumps, messages))).stdout

    def hold_open(self, rpc):
        words = [GRPCURL, "-plaintext", "-d", "@", self.address, f"{SERVICE}/{rpc}"]
        client = subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL)
        self.addCleanup(self.enterContext(client).kill)
        self.logged(f"event=begin .* rpc={rpc}")
        return client

    def certify(self, name, signer=None, host="127.0.0.1"):
        """Returns the options that present it. With no signer, it is an authority."""
        key, certificate = self.folder / f"{name}.key", self.folder / f"{name}.pem"
        words = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes".split()
        if signer:
            words += ["-CA", self.folder / f"{signer}.pem", "-CAkey", self.folder / f"{signer}.key"]
            words += ["-addext", "basicConstraints=CA:FALSE"]
            words += ["-addext", f"subjectAltName=IP:{host}"]
        made = run(*words, "-subj", f"/CN={name}", "-keyout", key, "-out", certificate)
        self.assertEqual(made.returncode, 0, made.stdout)
        return ["--tls-cert", certificate, "--tls-key", key]

    def authority(self, name):
        self.certify(name)
        return ["--tls-ca", self.folder / f"{name}.pem"]

    def ping(self, *options):
        return run(PROGRAMS / "sinew", "ping", "--server", self.address, *options)

    def test_mutual_tls_admits_only_a_good_certificate(self):
        studio, stranger = self.authority("studio"), self.authority("stranger")
        good, wrong = self.certify("artist", "studio"), self.certify("intruder", "stranger")
        self.serve(*studio, *self.certify("server", "studio"))
        for case, options in {
            "wrong certificate": studio + wrong,
            "no certificate": studio,
            "no TLS": [],
            "server not trusted": stranger + good,
        }.items():
            with self.subTest(case):
                refused = self.ping(*options)
                self.assertEqual(refused.returncode, 75, refused.stdout)
                self.assertIn("TLS certificates", refused.stdout)
        admitted = self.ping(*studio, *good)
        self.assertEqual(admitted.returncode, 0, admitted.stdout)
        self.assertIn("seat_hair", admitted.stdout)
        foreign = [GRPCURL, "-cacert", studio[1], "-cert", good[1], "-key", good[3]]
        self.assertIn(SERVICE, run(*foreign, self.address, "list").stdout)

    def test_a_client_refuses_a_certificate_for_another_host(self):
        studio = self.authority("studio")
        self.serve(*studio, *self.certify("server", "studio", host="127.0.0.2"))
        self.assertEqual(self.ping(*studio, *self.certify("artist", "studio")).returncode, 75)

    def test_it_does_not_start_with_unusable_tls_files(self):
        good = self.authority("studio") + self.certify("server", "studio")
        (self.folder / "empty").write_text("")
        (self.folder / "damaged").write_text("-----BEGIN")
        cases = [(place, name) for place in (1, 3, 5) for name in ("empty", "damaged", "absent")]
        for place, name in [*cases, (5, "studio.key")]:
            with self.subTest(option=good[place - 1], file=name):
                options = [*good[:place], self.folder / name, *good[place + 1 :]]
                ended = run(PROGRAMS / "sinewd", "--listen", "127.0.0.1:0", "--until-eof", *options)
                self.assertIn(ended.returncode, (1, 2), ended.stdout)

    def test_a_second_server_leaves_a_unix_socket_to_the_first(self):
        self.serve(listen=f"unix:{self.folder}/socket")
        second = run(PROGRAMS / "sinewd", "--listen", self.address, "--until-eof")
        self.assertEqual(second.returncode, 1, second.stdout)
        self.assertEqual(self.ping().returncode, 0)

    def test_health_and_reflection(self):
        self.serve()
        described = run(GRPCURL, "-plaintext", self.address, "describe", SERVICE).stdout
        self.assertIn("rpc Preview ( stream .sinew.v1.PreviewRequest )", described)
        for name, answer in {"": '"SERVING"', SERVICE: '"SERVING"', "other": "NotFound"}.items():
            check = self.call("grpc.health.v1.Health/Check", {"service": name}, options=HEALTH)
            self.assertIn(answer, check)

    def test_a_request_id_is_in_the_trailers_and_stays_text_in_the_log(self):
        self.serve()
        answer = self.call(f"{SERVICE}/Bake", start(), options=["-v", "-H", 'x-request-id: a" b=c'])
        self.assertIn('x-request-id: a" b=c', answer.split("Response trailers")[1])
        self.logged(r'event=begin request="a\\" b=c" rpc=Bake')
        self.logged(r'event=end request="a\\" b=c" rpc=Bake code=OK frames=1')

    def test_metrics_count_each_call_by_how_it_ended(self):
        self.serve("--metrics", "127.0.0.1:0")
        self.hold_open("Bake").kill()
        self.logged("event=end")
        self.call(f"{SERVICE}/Bake", start(frames=[1, 2, 3]))
        self.call(f"{SERVICE}/Bake", start(outputs=["absent"]))
        port = self.logged(r"event=metrics port=(\d+)")[1]
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(f"http://127.0.0.1:{port}/metrics") as page:
            lines = page.read().decode().splitlines()
        for code in ("OK", "CANCELLED", "INVALID_ARGUMENT"):
            self.assertIn(f'sinew_calls_total{{code="{code}",rpc="Bake"}} 1', lines)
        self.assertIn('sinew_frame_seconds_count{rpc="Bake"} 3', lines)
        self.assertIn('sinew_calls_open{rpc="Bake"} 0', lines)

    def test_each_stated_limit_is_refused_before_any_upload(self):
        self.serve("--memory-mb", "30", "--workers", "1", "--queue", "0", "--previews", "1")
        stated = json.loads(self.call(f"{SERVICE}/GetCapabilities", {}))["limits"]
        limit = {name: int(value) for name, value in stated.items()}

        def with_nodes(count):
            request = start(1)
            nodes = request["start"]["rig"]["nodes"]
            nodes += [{**nodes[0], "name": str(k)} for k in range(count - 1)]
            return request

        for rpc, name, request, words in [
            ("Bake", "nodes", with_nodes, "4096 nodes"),
            ("Preview", "nodes", with_nodes, "4096 nodes"),
            ("Bake", "frames", lambda count: start(1, frames=[1] * count), "100000 frames"),
            ("Bake", "upload_bytes", start, "has memory for"),
            ("Preview", "upload_bytes", start, "has memory for"),
        ]:
            with self.subTest(rpc=rpc, limit=name):
                self.assertIn('"missing"', self.call(f"{SERVICE}/{rpc}", request(limit[name])))
                refusal = self.call(f"{SERVICE}/{rpc}", request(limit[name] + 1))
                self.assertRegex(refusal, rf"^ERROR:\s+Code: InvalidArgument\s.*{words}")

        piece = {"sha256": encoded(bytes(32)), "data": encoded(bytes(limit["chunk_bytes"] + 1))}
        refusal = self.call(f"{SERVICE}/Bake", start(2 * limit["chunk_bytes"]), {"chunk": piece})
        self.assertRegex(refusal, r"InvalidArgument\s.*1 to 1048576 bytes")
        refusal = self.call(f"{SERVICE}/Bake", start(outputs=["x" * limit["message_bytes"]]))
        self.assertRegex(refusal, r"ResourceExhausted\s.*larger than max")

    def test_a_call_past_the_last_place_is_told_to_retry(self):
        self.serve("--workers", "1", "--queue", "0", "--previews", "1")
        for rpc in ("Bake", "Preview"):
            self.hold_open(rpc)
            self.assertIn("ResourceExhausted", self.call(f"{SERVICE}/{rpc}", start()))


if __name__ == "__main__":
    unittest.main(argv=[sys.argv[0], *sys.argv[3:]])
