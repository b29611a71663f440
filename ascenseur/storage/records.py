"""Game records as JSON Lines: one game a line, with its rules, its cards and every move."""

from __future__ import annotations

import io
import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import attrs

from ..engine.cards import as_cards, cards_text
from ..engine.game import Fault, GameRecord, totals_after, with_forfeits
from ..engine.round import Round
from ..engine.rules import Rules
from ..errors import AscenseurError, BadInput, shown
from .files import PathLike, encodings_of, file_errors, not_text, replacing
from .formats import check_format, structured, versioned_json

FORMAT = "ascenseur-game"
VERSION = 3
MAX_LINE = 32_000_000  # characters: room for 1,000 rounds with a fault at every move
_SAMPLE_BYTES = 2**20  # so much of a file's start is read to detect its encoding


@attrs.frozen
class StoredRound:
    """A round as it is stored. `hands` and `bids` are by seat, and `plays` is in order."""

    dealer: int
    hands: list[str]
    turned: str | None
    trump: str | None
    bids: list[int | None]
    plays: str

    @classmethod
    def of(cls, position: Round) -> StoredRound:
        """Give the stored form of a round, finished or not."""
        return cls(
            dealer=position.dealer,
            hands=[cards_text(hand) for hand in position.start.hands],
            turned=str(position.turned) if position.turned else None,
            trump=str(position.trump) if position.trump else None,
            bids=list(position.bids),
            plays=cards_text(card for _, card in position.plays),
        )

    def replayed(self, rules: Rules, earlier: Sequence[Round]) -> Round:
        """Play the round again, as the one after `earlier` in a game, checking every move."""
        position = Round.from_hands(
            rules,
            self.hands,
            self.dealer,
            self.turned,
            self.trump,
            round_index=len(earlier),
            totals=totals_after(earlier, rules.players),
        )
        _check_schedule(position)
        if len(self.bids) != rules.players:
            raise BadInput(f"it needs {rules.players} bids, not {len(self.bids)}")
        for seat in rules.bidding_order(self.dealer):
            bid = self.bids[seat]
            if bid is None:
                break
            position = position.bid(bid)
        for card in as_cards(self.plays):
            position = position.play(card)
        return position


@attrs.frozen
class _StoredGame:
    rules: Rules
    names: list[str]
    rounds: list[StoredRound]
    totals: list[int]
    faults: list[Fault] = attrs.Factory(list)


def write_records(path: PathLike, records: Iterable[GameRecord]) -> None:
    """Write games as JSON Lines. The file is replaced only once all of them are written.

    Args:
        path: The file.
        records: The games, as `play_game` or a tournament's `records()` gives them.

    Raises:
        BadInput: An item is not a game record, or the file cannot be written.
    """
    if not isinstance(path, str | Path) and not hasattr(path, "__fspath__"):
        raise BadInput("write_records takes the path first, then the records")
    with replacing(path) as partial, partial.open("w", encoding="utf-8", newline="\n") as file:
        for record in [records] if isinstance(records, GameRecord) else records:
            file.write(_record_to_line(record))


def read_records(path: PathLike) -> Iterator[GameRecord]:
    """Read the games that `write_records` wrote, checking every move against the rules.

    Args:
        path: The file.

    Yields:
        Each game in turn.

    Raises:
        BadInput: The file cannot be read, or a line is not a valid record. The message says which.
    """  # noqa: DOC501
    with file_errors("read", path), Path(path).open("rb", buffering=0) as file:
        raw = io.BufferedReader(file, _SAMPLE_BYTES)
        head = raw.peek(_SAMPLE_BYTES)
        # The sample must not end inside a character. So it ends before a brace, and at an even
        # offset in case the text is UTF-16.
        last_brace = head.rfind(b"}")
        encodings = encodings_of(head[: last_brace - last_brace % 2])
        if not encodings:
            raise not_text(path)
        text = io.TextIOWrapper(raw, encodings[0])
        number = 0
        try:
            while line := text.readline(MAX_LINE + 1):
                number += 1
                if len(line) > MAX_LINE:
                    raise BadInput(f"the line is longer than the limit of {MAX_LINE:,} characters")
                # Joining files leaves their byte-order marks at the starts of lines.
                line = line.strip("\ufeff\x1a \t\n")
                if line:
                    yield _record_from_line(line)
        except UnicodeError:
            raise not_text(path) from None
        except AscenseurError as error:
            raise BadInput(f"{path}, line {number}: {error}") from error


def _record_to_line(record: GameRecord) -> str:
    if not isinstance(record, GameRecord):
        raise BadInput(f"expected a game record, as play_game returns, not {shown(record)}")
    rounds = [StoredRound.of(finished) for finished in record.rounds]
    stored = _StoredGame(
        record.rules, list(record.names), rounds, list(record.totals), list(record.faults)
    )
    return versioned_json(FORMAT, stored, VERSION)


def _record_from_line(line: str) -> GameRecord:
    try:
        data = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise BadInput(
            f"the record is cut off or is not JSON ({error}); each line must hold one whole game"
        ) from None
    check_format(data, FORMAT, VERSION)
    stored = structured(data, _StoredGame)
    rules = stored.rules
    if len(stored.names) != rules.players:
        raise BadInput(f"it needs {rules.players} names, not {len(stored.names)}")
    if len(stored.rounds) != len(rules.hand_sizes):
        raise BadInput(f"its rules need {len(rules.hand_sizes)} rounds, not {len(stored.rounds)}")
    for fault in stored.faults:
        if not (0 <= fault.round_index < len(stored.rounds) and 0 <= fault.seat < rules.players):
            raise BadInput(f"a fault names a round or a seat that the game lacks: {shown(fault)}")
    rounds: list[Round] = []
    for number, stored_round in enumerate(stored.rounds, 1):
        try:
            finished = stored_round.replayed(rules, rounds)
            if not finished.is_over:
                raise BadInput("it stops before its last card")
        except AscenseurError as error:
            raise BadInput(f"round {number}: {error}") from error
        rounds.append(with_forfeits(finished, stored.faults))
    record = GameRecord(
        rules=rules, names=tuple(stored.names), rounds=tuple(rounds), faults=tuple(stored.faults)
    )
    if list(record.totals) != stored.totals:
        raise BadInput(f"its totals are {stored.totals}, but its moves give {list(record.totals)}")
    return record


def _check_schedule(dealt: Round) -> None:
    """Refuse a round whose hand size, dealer or trumps are not those that the rules set."""
    rules = dealt.rules
    index = dealt.round_index
    if index >= len(rules.hand_sizes):
        raise BadInput(f"the rules have only {len(rules.hand_sizes)} rounds")
    if dealt.hand_size != rules.hand_sizes[index]:
        raise BadInput(f"the rules deal {rules.hand_sizes[index]} cards, not {dealt.hand_size}")
    if dealt.dealer != rules.dealer(index):
        raise BadInput(f"the dealer must be seat {rules.dealer(index)}, not {dealt.dealer}")
    trump_rule = rules.trump_in(index)
    if bool(dealt.turned) != (trump_rule in ("turned", "dealer-card")):
        raise BadInput(f"the rules turn {'no' if dealt.turned else 'a'} card in this round")
    if trump_rule == "cut":
        if not dealt.trump:
            raise BadInput("the rules cut for trumps in this round, so it needs a suit")
    elif not dealt.turned and dealt.trump != rules.fixed_trump(index):
        raise BadInput(f"trumps must be {trump_rule} in this round")
