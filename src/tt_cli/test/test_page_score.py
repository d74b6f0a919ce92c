"""What the page makes of a given record, through the real scoring node and a real browser."""

import signal

from playwright.sync_api import expect

from tt_core.calls import Point, Shot
from tt_sessions.session import Session


def show(graph, page, eventually, calls, **arguments):
    """The scoring node takes up the session that it finds when it restarts."""
    table = graph(nodes="scoring,scoreboard", viewers="page", headless=False, launcher="none", **arguments)
    page.goto(table.url)
    eventually((table.out / "session.json").exists)
    table.signal("tt_scoring.node", signal.SIGSTOP)
    session = Session.load(table.out)
    for call in calls:
        session.record = session.record.with_entry(call)
        session.duration_s = call.time_s
    session.save(table.out)
    table.signal("tt_scoring.node")


def test_unsure_shots_are_marked_and_come_first_and_a_new_game_starts(graph, page, eventually):
    shots = [
        Shot(0, 0.0, "valid", (0.8, 0.1)),
        Shot(0, 0.0, "out", (1.4, 0.3), failure="long", confidence=0.6),
        Shot(0, 0.0, "valid", (1.0, -0.4)),
        Shot(0, 0.0, "out", (1.42, -0.2), failure="long", confidence=0.7),
    ]
    show(graph, page, eventually, shots)
    expect(page.locator("#round")).to_have_text("Machine wins")
    expect(page.locator("#outcome")).to_have_text("Out?")
    for marks in ("#balls .unsure", "#spots .unsure"):
        expect(page.locator(marks)).to_have_count(2)
    expect(page.locator("#emergency")).to_be_hidden()

    page.get_by_role("button", name="Correct (2 unsure)").click()
    expect(page.locator("#which label")).to_have_text(
        ["Shot 4: Out, unsure", "Shot 2: Out, unsure", "Shot 3: Valid", "Shot 1: Valid"]
    )
    page.click("#correction button[value=valid]")
    expect(page.locator("#outcome")).to_have_text("Valid")
    expect(page.locator("#detail")).to_have_text("corrected")
    page.get_by_role("button", name="Correct (1 unsure)").click()
    page.click("#correction button[value=valid]")
    expect(page.locator("#round")).to_have_text("Player wins")
    expect(page.locator("main .unsure")).to_have_count(0)

    page.get_by_role("button", name="New game").click()
    expect(page.locator("#round")).to_have_text("Round 1 of 1")
    expect(page.locator("#spots circle")).to_have_count(0)


def test_a_match_names_its_winner_after_a_change_of_ends_and_further_rallies(graph, page, eventually):
    winners = ["left"] * 11 + ["right"] * 11 + ["left"] * 3  # the last three are knocked about afterwards
    points = [Point(float(second), end, "out") for second, end in enumerate(winners, 1)]
    names = {"player": "Ann", "opponent": "Bo"}
    show(graph, page, eventually, points, mode="match", params={"scoring": {"best_of": 3}}, **names)
    expect(page.locator("#outcome")).to_have_text("Ann wins")
    expect(page.locator(".name")).to_have_text(["Bo", "Ann"])
    expect(page.locator(".points")).to_have_text(["0", "11"])
    expect(page.locator("#round")).to_have_text("Games 0 – 2")  # noqa: RUF001
    page.click("#award0")
    expect(page.locator("#problems")).to_contain_text("the match is over")
