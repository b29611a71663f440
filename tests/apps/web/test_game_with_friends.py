"""Several people and some bots, each person in a browser of their own."""

import re
from contextlib import ExitStack, closing

from apps.web.playing import (
    SET_HIDDEN,
    as_host,
    ask_for_a_seat,
    at_table,
    downloaded_record,
    hand,
    opponents,
    press,
    seat_friends,
    sit_down,
    step,
    to_act,
)
from apps.web.serving import Command, cards_in, check_nothing_hidden
from apps.web.wire import Wire
from support import HOSTILE_NAME

BO = HOSTILE_NAME[:32]
LAPTOP = {"width": 1280, "height": 800}


def test_a_game_through_a_reload_a_lost_connection_a_killed_server_and_a_stand_in(phones):
    server = Command("--seed", "1")
    wires = {seat: Wire(server.port) for seat in (0, 1, 3)}
    try:
        ann = at_table(phones(), wires[0].url(server.host_token))
        bo = at_table(phones(), wires[1].url(server.guest_token))
        bo.get_by_text("The host is setting the table up").wait_for()
        seat_friends(ann, "=", "heuristic", "=", "random")
        ann.select_option("[name=schedule]", "own")
        ann.fill("[name=hands]", "1 4 3")
        ann.tap("summary")
        ann.select_option("[name=bidding]", "sealed")
        ann.select_option("[name=blind]", "true")
        press(ann, "start")
        ann.locator("dialog code", has_text=server.guest_token).wait_for()
        cy = at_table(phones(), wires[3].url(server.guest_token))
        cy.fill("[name=name]", "C")
        sit_down(bo, BO)
        cy.locator("[data-key=place-1]:disabled").wait_for()
        cy.keyboard.type("y")  # the news has not disturbed the typing
        press(cy, "sit")
        ann.locator(".guest", has_text="Cy · here").wait_for()
        press(ann, "cancel")
        pages = [ann, bo, cy]

        assert step(pages) is ann
        cy.get_by_role("heading", name=f"Waiting for {BO}").wait_for()
        assert [cy.locator(card).count() for card in (".card.held", ".hand .back")] == [4, 1]
        for _ in range(6):
            step(pages)

        before = hand(bo)
        bo.reload()
        assert hand(bo) == before

        assert to_act(pages) is cy
        wires[3].cut()
        cy.locator(".trouble", has_text="does not answer").wait_for()
        ann.get_by_role("heading", name="Waiting for Cy (offline)").wait_for()
        wires[3].is_cut = False
        cy.wait_for_selector(".trouble:empty", state="attached")
        assert step(pages) is cy

        while not to_act(pages).locator(".slot .card:not(.taking, .beaten, .held)").count():
            step(pages)
        before = [hand(page) for page in pages]
        server.kill()
        for page in pages:
            page.locator(".trouble", has_text="does not answer").wait_for()
        server = Command(port=server.port)
        for page in pages:
            page.wait_for_selector(".trouble:empty", state="attached")
        assert [hand(page) for page in pages] == before

        while to_act(pages) is not bo:
            step(pages)
        before = hand(bo)
        bo.context.close()
        press(ann, "seats", "stand-in-1")
        ann.locator(".guest", has_text="a bot plays").wait_for()
        press(ann, "free-1")
        ann.tap("dialog .primary")
        ann.locator(".guest", has_text="free, a bot plays").wait_for()
        press(ann, "cancel")
        bo = at_table(phones(), wires[1].url(server.guest_token))
        sit_down(bo, BO)
        assert set(hand(bo)) < set(before)
        pages, movers = [ann, bo, cy], []
        while mover := step(pages):
            movers.append(mover)
        assert movers.count(bo) > 4

        received = {seat: wire.messages() for seat, wire in wires.items()}
        record = downloaded_record(cy)
        assert record.names == ("Ann", BO, "heuristic", "Cy", "random")
        for page, (seat, (messages, rest)) in zip(pages, received.items(), strict=True):
            totals = [f"Total{n}" for n in record.totals[seat:] + record.totals[:seat]]
            assert page.locator(".score").all_text_contents() == totals
            assert not page.locator("img").count()
            assert check_nothing_hidden(messages, seat, record) > 50
            assert not re.search(r'"[2-9TJQKA][CDHS]"', rest)
    finally:
        server.kill()
        for wire in wires.values():
            wire.close()


def test_a_sleeping_phone_hints_turned_off_and_a_second_game(phones, serve):
    server = serve(lan=True, seed=1, rules={"schedule": [2]})
    ann = as_host(phones(), server)
    bo = at_table(phones(), server.invitation)
    pages = [ann, bo]
    seat_friends(ann, "=", "random")
    press(ann, "start")
    sit_down(bo, "Bo")
    press(ann, "cancel", "menu", "hints")
    bo.wait_for_selector("[data-key=hint]", state="detached")
    press(bo, "menu")
    assert bo.locator("dialog button").all_inner_texts() == ["Rules", "Close"]
    press(bo, "cancel")

    bo.evaluate(SET_HIDDEN, True)
    step([ann])
    press(ann, "seats", "stand-in-1")
    ann.wait_for_selector("[data-key=give-back-1]")
    bo.evaluate(SET_HIDDEN, False)
    bo.get_by_text("A bot plays for you").wait_for()
    press(ann, "give-back-1", "cancel")
    bo.get_by_text("A bot plays for you").wait_for(state="detached")
    movers = list(iter(lambda: step(pages), None))
    assert movers.count(bo) == 2

    press(ann, "new")
    assert opponents(ann) == ["Bo", "random"]
    press(ann, "start")
    press(bo, "follow")
    bo.get_by_role("heading", name="Waiting for Ann").wait_for()


def games_in(messages, game_id):
    """Each state of one game that the server's answers and news held."""
    games = [each.get("game", each) for each in messages if isinstance(each, dict)]
    return [game for game in games if game and game.get("id") == game_id]


def test_a_whole_evening(phones, serve):
    """Ann is the host. Bo opens the wrong code, and Cy comes late."""
    server = serve(lan=True, opens_code=False, seed=1)
    codes = server.keys
    with ExitStack() as stack:
        people = ("laptop", "phone", "Bo", "Cy")
        wires = {each: stack.enter_context(closing(Wire(server.port))) for each in people}

        laptop = at_table(phones(viewport=LAPTOP), wires["laptop"].url(codes.host))
        seat_friends(laptop, "=", "heuristic", "random")
        laptop.select_option("[name=hints]", "false")
        laptop.select_option("[name=schedule]", "own")
        laptop.fill("[name=hands]", "3 2")
        laptop.select_option("[name=scoring]", "rikiki")
        press(laptop, "start")
        laptop.wait_for_selector("dialog .invitation img")
        assert laptop.locator(".card").count() == 0

        bo = at_table(phones(), wires["Bo"].url(codes.host))
        bo.get_by_text("This is the host’s code").wait_for()
        laptop.get_by_text("asks to be host").last.wait_for()
        bo.goto(wires["Bo"].url(codes.invitation))
        sit_down(bo, "Bo")
        laptop.locator("dialog [data-key^=agree]").wait_for(state="detached")

        ann = at_table(phones(), wires["phone"].url(codes.host))
        number = ann.locator("section h2").inner_text().split()[-1]
        laptop.tap(f"dialog [data-key=agree-{number}]")
        laptop.tap("dialog .primary")
        assert len(hand(ann)) == 3
        assert step([ann, bo]) is ann

        cy = at_table(phones(), wires["Cy"].url(codes.invitation))
        ask_for_a_seat(cy, "Cy")
        ann.get_by_text("Waiting for a seat: Cy").wait_for()
        press(ann, "see-waiting", "give-3", "cancel")
        assert len(hand(cy)) == 3
        pages = [ann, bo, cy]
        movers = list(iter(lambda: step(pages), None))
        assert movers.count(cy) == 7
        ids = [server.session.now.saved.id]
        records = [downloaded_record(cy)]

        press(ann, "new")
        assert opponents(ann) == ["Bo", "heuristic", "Cy"]
        kept = [ann.input_value(f"[name={name}]") for name in ("name", "hints", "hands", "scoring")]
        assert kept == ["Ann", "false", "3 2", "rikiki"]
        press(ann, "start")
        press(bo, "follow")
        press(cy, "follow")
        for page in pages:
            assert len(hand(page)) == 3
            assert page.locator("[data-key=hint]").count() == 0
        while step(pages):
            pass
        ids.append(server.session.now.saved.id)
        records.append(downloaded_record(bo))

        # The laptop has shown the friends' code all evening.
        assert laptop.is_visible("dialog .invitation img")
        assert laptop.locator(".card").count() == 0
        assert [record.names for record in records] == [("Ann", "Bo", "heuristic", "Cy")] * 2
        assert records[0].rules == records[1].rules
        assert records[0].rounds != records[1].rounds
        for who, seat in {"laptop": 0, "phone": 0, "Bo": 1, "Cy": 3}.items():
            messages, rest = wires[who].messages()
            assert not re.search(r'"[2-9TJQKA][CDHS]"', rest)
            checked = []
            for game_id, record in zip(ids, records, strict=True):
                games = games_in(messages, game_id)
                assert check_nothing_hidden(games, seat, record) > 20
                checked += games
            for message in messages:
                assert not cards_in(without(message, checked)) or is_record(message), message


def without(message, games):
    """The part of a message that is not one of those `games`."""
    if message in games:
        return None
    if isinstance(message, dict) and message.get("game") in games:
        return message | {"game": None}
    return message


def is_record(message):
    return isinstance(message, dict) and message.get("format") == "ascenseur-game"
