"""A stream's password reaches the camera's server and nothing else."""

import base64
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import av
import pytest


@pytest.mark.parametrize(
    "arguments",
    [
        "analyze rtsp://ann:hush@127.0.0.1/hush other.mp4 --out o",
        "calibrate rtsp://ann:hush/hush@127.0.0.1/live",
        "run source=rtsp://ann:hush@127.0.0.1/live",
    ],
)
def test_a_mistyped_command_does_not_echo_the_url(tt, tmp_path, arguments):
    result = tt(*arguments.split(), cwd=tmp_path)
    assert (result.returncode, result.stderr.count("\n")) == (2, 1), result.stderr
    assert "hush" not in result.stdout + result.stderr


def test_a_recorded_stream_leaves_no_secret(graph, clip, eventually):
    requests = []

    class Camera(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append((self.path, self.headers["Authorization"]))
            self.send_response(200 if self.headers["Authorization"] else 401)
            self.send_header("WWW-Authenticate", 'Basic realm="camera"')
            self.end_headers()
            if self.headers["Authorization"]:
                with av.open(str(clip.path)) as video, av.open(self.wfile, "w", "mpegts") as stream:
                    copy = stream.add_stream_from_template(video.streams.video[0])
                    for packet, _ in zip(video.demux(), range(30), strict=False):
                        packet.stream = copy
                        stream.mux(packet)

    with ThreadingHTTPServer(("127.0.0.1", 0), Camera) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f'http://ann:hu"sh@127.0.0.1:{server.server_port}/hush?key=hush'
        table = graph(source=url, record=True, nodes="camera,recorder")
        eventually(lambda: "has stopped" in table.log and list(table.out.glob("bag/*")))
        table.process.terminate()
        table.wait()
        server.shutdown()
    assert ("/hush?key=hush", "Basic " + base64.b64encode(b'ann:hu"sh').decode()) in requests
    stored = [path.read_bytes() for path in table.out.rglob("*") if path.is_file()]
    for content in (table.log.encode(), *stored):
        assert b"hush" not in content
        assert b"ann:" not in content
