"""Several people and some bots, each person in a browser of their own."""

import json
import re
import socket
import socketserver
import time
from contextlib import suppress
from threading import Thread

from support import HOSTILE_NAME
from web.playing import at_table, lowest_move, press, seat_friends, settled, sit_down
from web.serving import Command, check_nothing_hidden

import ascenseur as asc

BO = HOSTILE_NAME[:32]


class Wire(socketserver.ThreadingTCPServer):
    """Between one phone and the server. It keeps all that the phone is sent, and can be cut."""

    daemon_threads = True

    def __init__(self, port):
        super().__init__(("127.0.0.1", 0), _Relay)
        self.to_port, self.is_cut, self.ends, self.received = port, False, [], []
        Thread(target=self.serve_forever, daemon=True).start()

    def url(self, token):
        return f"http://127.0.0.1:{self.server_address[1]}/?token={token}"

    def cut(self):
        self.is_cut = True
        for end in self.ends:
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)

    def messages(self):
        """Every JSON answer and event, and all the rest as text."""
        found, rest = [], []
        for line in b"\n".join(self.received).replace(b"HTTP/1.1", b"\n").splitlines():
            try:
                found.append(json.loads(line.removeprefix(b"data: ")))
            except ValueError:
                rest.append(line.decode(errors="replace"))
        return found, "\n".join(rest)


class _Relay(socketserver.BaseRequestHandler):
    def handle(self):
        if self.server.is_cut:
            return
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.server.to_port)) as far:
            self.server.ends += [far, self.request]
            self.server.received.append(kept := bytearray())
            Thread(target=_pass_on, args=[self.request, far, bytearray()], daemon=True).start()
            _pass_on(far, self.request, kept)


def _pass_on(source, target, kept):
    with suppress(OSError):
        while data := source.recv(65536):
            kept += data
            target.sendall(data)
    with suppress(OSError):
        target.shutdown(socket.SHUT_RDWR)


def to_act(pages):
    """The page of the person whose turn it is, once all show that round. None at the end."""
    deadline = time.monotonic() + 120
    while not all(page.locator("[data-key=download]").count() for page in pages):
        assert time.monotonic() < deadline, [page.inner_text("#app") for page in pages]
        for page in pages:
            if page.locator("[data-key=next]:enabled").count():
                press(page, "next")
        ready = [page for page in pages if page.locator(".dock[aria-busy=false] .legal").count()]
        if ready and len({page.inner_text("h1") for page in pages}) == 1:
            return ready[0]
    return None


def step(pages):
    if page := to_act(pages):
        lowest_move(page).tap()
        settled(page)
    return page


def hand(page):
    page.wait_for_selector(".hand .card")
    return page.locator(".hand button").evaluate_all("(all) => all.map((e) => e.dataset.key)")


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
        settled(ann)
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
        with cy.expect_download() as download:
            press(cy, "download")
        (record,) = asc.read_records(download.value.path())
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
            wire.shutdown()
            wire.server_close()


def test_a_sleeping_phone_hints_turned_off_and_a_second_game(phones, serve):
    def sleep(page, is_asleep):
        page.evaluate(
            "(value) => { Object.defineProperty(document, 'hidden', { value, configurable: true });"
            "  document.dispatchEvent(new Event('visibilitychange')) }",
            is_asleep,
        )

    server = serve(lan=True, seed=1, rules={"schedule": [2]})
    ann, bo = pages = [at_table(phones(), url) for url in (server.own_url, server.invitation)]
    seat_friends(ann, "=", "random")
    press(ann, "start")
    sit_down(bo, "Bo")
    press(ann, "cancel", "menu", "hints")
    bo.wait_for_selector("[data-key=hint]", state="detached")
    press(bo, "menu")
    assert bo.locator("dialog button").all_inner_texts() == ["Rules", "Close"]
    press(bo, "cancel")

    sleep(bo, True)
    step([ann])
    press(ann, "seats", "stand-in-1")
    ann.wait_for_selector("[data-key=give-back-1]")
    sleep(bo, False)
    bo.get_by_text("A bot plays for you").wait_for()
    settled(ann)
    press(ann, "give-back-1", "cancel")
    movers = list(iter(lambda: step(pages), None))
    assert movers.count(bo) == 2

    press(ann, "new")
    assert ann.input_value("[data-key=bot-0]") == "=Bo"
    press(ann, "start")
    press(bo, "follow")
    bo.get_by_role("heading", name="Waiting for Ann").wait_for()
