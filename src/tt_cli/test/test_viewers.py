"""The page in a real browser, and Foxglove's WebSocket, against the real graph."""

import asyncio
import json
import urllib.error
import urllib.request

import aiohttp
from playwright.sync_api import expect

from tt_app import address
from tt_app.server import PageServer

NAME = "<script>alert(1)</script>"


def test_a_game_is_played_stopped_and_corrected_from_the_page(graph, page, eventually):
    table = graph(headless=False, viewers="page", player=NAME, params={"sim": {"skill": 1.0}})
    page.goto(table.url)
    expect(page.locator("#name0")).to_have_text(NAME)
    page.click("#sound")
    expect(page.locator("#points0")).to_have_text("1")
    expect(page.locator("#spots circle")).to_have_count(4)
    expect(page.locator("#detail")).to_contain_text("km/h")
    assert page.locator("#camera").evaluate("picture => picture.src")

    expect(page.locator("#status")).to_have_text("4 of 4 valid")
    expect(page.locator("#round")).to_have_text(f"{NAME} wins")

    def correct(call, verdict):
        page.click("#correct")
        page.get_by_label(call).click()
        page.click(f"#correction button[value={verdict}]")

    correct("Shot 4:", "out")
    page.reload()
    expect(page.locator("#round")).to_have_text("Machine wins")
    expect(page.locator("#detail")).to_contain_text("corrected")
    expect(page.locator("#status")).to_have_text("3 of 4 valid")
    assert [table.session["shots"][3][key] for key in ("outcome", "corrected_from")] == ["out", "valid"]
    correct("Shot 2:", "remove")
    expect(page.locator("#status")).to_have_text("2 of 3 valid")
    correct("Removed:", "valid")
    expect(page.locator("#status")).to_have_text("3 of 4 valid")

    page.select_option("#drills", "falkenberg")
    page.click("#start")
    expect(page.locator("#round")).to_have_text("Round 1 of 9")
    page.click("#pause")
    expect(page.locator("#status")).to_contain_text("paused")
    page.click("#stop")
    expect(page.locator("#status")).to_contain_text("was stopped")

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
    page.click("#show-report")
    expect(page.frame_locator("#report-page").locator("h1")).to_have_text(NAME)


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
    expect(page.locator(".serving")).to_have_text("Left")
    page.click("#correct")
    page.click("#correction >> text=Point to Left")
    expect(page.locator("#points0")).to_have_text("1")
    page.click("#new-game")
    page.click("#abandon button[value=new]")
    expect(page.locator(".points", has_text="0")).to_have_count(2)
    table.signal("tt_sim.node", 18)


def status(url, **headers):
    try:
        return urllib.request.urlopen(urllib.request.Request(url, headers=headers), timeout=10).status
    except urllib.error.HTTPError as error:
        return error.code


def test_other_origins_and_names_are_refused():
    where = address.Address.take("127.0.0.1", 0)
    PageServer(where, print, str)
    assert status(where.url) == 200
    assert status(f"{where.url}live", Origin="http://other.example") == 403
    assert status(where.url, Host="other.example") == 403


def test_a_token_is_enforced_and_outlives_a_restart(tmp_path, monkeypatch):
    monkeypatch.setattr(address, "is_loopback", lambda _: False)  # a test may listen nowhere else
    first = address.Address.take("127.0.0.1", 0, tmp_path / "address")
    url, bare = first.url, first.url.partition("?")[0]
    first.listener.close()
    PageServer(address.Address.take("127.0.0.1", 0, tmp_path / "address"), print, str)
    assert [status(one) for one in (bare, f"{bare}?token=wrong", url)] == [403, 403, 200]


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
                    if {
                        "table",
                        "net",
                        "flights",
                        "bounces",
                        "score",
                        "camera",
                        "predicted_crossing",
                    } <= seen:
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
