"""The page in a real browser, and Foxglove's WebSocket, against the real graph."""

import asyncio
import json
import shutil
import urllib.error
import urllib.request

import aiohttp
import pytest
from playwright.sync_api import expect, sync_playwright

from tt_app.server import PageServer

NAME = "<script>alert(1)</script>"
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-gpu", "--disable-quic"]


@pytest.fixture
def page():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not installed")
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        page, faults = playwright.chromium.launch(executable_path=chromium, args=QUIET).new_page(), []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: faults.append(dialog.message))
        yield page
        assert not faults


def test_a_game_is_played_stopped_and_corrected_from_the_page(graph, page, eventually):
    table = graph(headless=False, viewers="page", player=NAME, params={"sim": {"skill": 1.0}})
    page.goto(table.url)
    expect(page.locator("#name0")).to_have_text(NAME)
    page.click("#sound")
    expect(page.locator("#points0")).to_have_text("1")
    expect(page.locator("#spots circle")).to_have_count(4)
    expect(page.locator("#detail")).to_contain_text("km/h")
    assert page.locator("#camera").evaluate("picture => picture.src")

    page.click("#correct")
    page.click("#correction button[value=out]")
    page.reload()
    expect(page.locator("#points1")).to_have_text("1")
    expect(page.locator("#detail")).to_contain_text("corrected")
    assert [table.session["shots"][3][key] for key in ("outcome", "corrected_from")] == ["out", "valid"]

    page.select_option("#drills", "forehand")
    page.click("#start")
    expect(page.locator("#points1")).to_have_text("0")
    page.click("#pause")
    expect(page.locator("#status")).to_contain_text("paused")
    page.click("#stop")
    expect(page.locator("#status")).to_contain_text("was stopped")
    page.click("#start")
    page.keyboard.press("Space")
    expect(page.locator("#emergency")).to_have_text("Release the stop")
    expect(page.locator("#start")).to_be_disabled()

    before = table.session["table"]["corners"]
    page.click("#edit-table")
    expect(page.locator("#corners")).to_be_visible()
    box = page.locator("#corners").bounding_box()
    page.mouse.move(box["x"] + box["width"] * 0.3, box["y"] + box["height"] * 0.6)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] * 0.3 - 6, box["y"] + box["height"] * 0.6)
    page.mouse.up()
    page.click("#table-editor button[value=save]")
    eventually(lambda: sum(corner not in before for corner in table.session["table"]["corners"]) == 1)

    page.set_viewport_size({"width": 360, "height": 740})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.goto(f"{table.url}report")
    expect(page.locator("h1")).to_have_text(NAME)


def test_a_match_shows_the_server_and_undoes_a_point(graph, page):
    table = graph(headless=False, viewers="page", mode="match", player="Left", opponent="Right")
    page.goto(table.url)
    expect(page.locator(".points", has_text="1")).to_have_count(1)
    table.signal("tt_sim.node", 19)  # SIGSTOP: no further points
    expect(page.locator("#problems")).to_contain_text("no pictures", ignore_case=True)
    expect(page.locator(".serving")).to_have_text("Left")
    page.click("#undo")
    expect(page.locator(".points", has_text="0")).to_have_count(2)
    page.click("#award1")
    expect(page.locator("#points1")).to_have_text("1")
    table.signal("tt_sim.node", 18)


def status(url, **headers):
    try:
        return urllib.request.urlopen(urllib.request.Request(url, headers=headers), timeout=10).status
    except urllib.error.HTTPError as error:
        return error.code


def test_other_origins_and_names_are_refused_and_a_token_is_enforced():
    server = PageServer("127.0.0.1", 0, print, str)
    assert status(server.url) == 200
    assert status(f"{server.url}live", Origin="http://other.example") == 403
    assert status(server.url, Host="other.example") == 403
    server.token = "secret"  # as on any address but loopback, on which a test may not listen
    assert [status(server.url + query) for query in ("", "?token=wrong", "?token=secret")] == [403, 403, 200]


def test_a_foxglove_client_gets_live_markers(graph, eventually):
    from tt_core.ros.schemas import typestore

    table = graph(viewers="foxglove", rounds=7, params={"foxglove": {"port": 18765}})
    eventually(lambda: "Foxglove:" in table.log)

    async def namespaces():
        seen = set()
        async with (
            aiohttp.ClientSession() as session,
            session.ws_connect("ws://127.0.0.1:18765", protocols=["foxglove.sdk.v1"]) as socket,
        ):
            async for message in socket:
                if message.type == aiohttp.WSMsgType.BINARY:
                    seen |= {
                        marker.ns
                        for marker in typestore()
                        .deserialize_cdr(message.data[13:], "visualization_msgs/msg/MarkerArray")
                        .markers
                    }
                    if {"table", "net", "flights", "bounces", "score", "camera"} <= seen:
                        return seen
                for channel in (
                    json.loads(message.data).get("channels", [])
                    if message.type == aiohttp.WSMsgType.TEXT
                    else []
                ):
                    if channel["topic"] == "/markers":
                        await socket.send_json(
                            {"op": "subscribe", "subscriptions": [{"id": 1, "channelId": channel["id"]}]}
                        )

    assert asyncio.run(asyncio.wait_for(namespaces(), 90))
