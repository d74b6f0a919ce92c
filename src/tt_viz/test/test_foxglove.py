"""Foxglove's port, for programs and for pages in a real browser."""

import asyncio
import shutil
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import aiohttp
import pytest
from playwright.sync_api import sync_playwright

from tt_viz.foxglove_server import Channel, FoxgloveServer
from tt_viz.settings import FoxgloveSettings

CHANNELS = {1: Channel("/score", "a/msg/Score", "int32 x"), 2: Channel("/shots", "a/msg/Shot", "int8 y")}
CONNECTS = """url => new Promise(answer => {
    const socket = new WebSocket(url, "foxglove.websocket.v1");
    socket.onmessage = () => answer(true);
    socket.onerror = () => answer(false);
})"""


async def until(condition):
    while not condition():
        await asyncio.sleep(0.01)


@pytest.mark.parametrize("origin", [None, "https://app.foxglove.dev", "file://"])
def test_a_viewer_gets_what_it_subscribes_to(origin):
    server = FoxgloveServer(0, CHANNELS, FoxgloveSettings().origins.split(), pytest.fail)

    async def watch():
        async with (
            aiohttp.ClientSession() as session,
            session.ws_connect(server.url, protocols=["foxglove.sdk.v1"], origin=origin) as socket,
        ):
            assert (socket.protocol, (await socket.receive_json())["op"]) == ("foxglove.sdk.v1", "serverInfo")
            shots = (await socket.receive_json())["channels"][1]
            assert (shots["id"], shots["topic"], shots["schema"]) == (2, "/shots", "int8 y")
            await socket.send_str("not JSON")
            await socket.send_json({"op": "subscribe", "subscriptions": [{"id": 9, "channelId": 2}]})
            await until(lambda: server.is_watched(2))
            server.publish(1, b"unasked")
            server.publish(2, b"asked")
            message = await socket.receive_bytes()
            assert (message[:5], message[13:]) == (b"\x01\x09\0\0\0", b"asked")
            await socket.send_json({"op": "subscribe", "subscriptions": [{"id": 3, "channelId": 1}]})
            await socket.send_json({"op": "unsubscribe", "subscriptionIds": [9]})
            await until(lambda: server.is_watched(1) and not server.is_watched(2))
        await until(lambda: not server.is_watched(1))

    asyncio.run(asyncio.wait_for(watch(), 60))


def test_only_pages_from_a_named_site_connect(tmp_path, monkeypatch):
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not installed")
    monkeypatch.chdir(tmp_path)
    (tmp_path / "index.html").write_text("<iframe sandbox=allow-scripts srcdoc=framed></iframe>")
    with (
        ThreadingHTTPServer(("127.0.0.1", 0), SimpleHTTPRequestHandler) as site,
        sync_playwright() as playwright,
    ):
        threading.Thread(target=site.serve_forever, daemon=True).start()
        viewer, other = (f"http://{host}:{site.server_port}" for host in ("127.0.0.1", "localhost"))
        refused = []
        server = FoxgloveServer(0, CHANNELS, [*FoxgloveSettings().origins.split(), viewer], refused.append)
        browser = playwright.chromium.launch(
            executable_path=chromium, args=["--disable-background-networking"]
        )
        page = browser.new_page()
        for address, connects in (
            (viewer, True),
            (other, False),
            ((tmp_path / "index.html").as_uri(), False),
        ):
            page.goto(address)
            assert page.evaluate(CONNECTS, server.url) == connects, address
            assert not page.frames[1].evaluate(CONNECTS, server.url)
        browser.close()
        site.shutdown()
    assert set(refused) == {other, "null"}
