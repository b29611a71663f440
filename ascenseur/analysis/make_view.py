"""Building a view from what one seat knows, as a person would type it or a unit test give it."""

import re
from collections.abc import Collection, Iterable, Sequence
from itertools import chain, islice

from ..engine.cards import Card, Rank, Suit, as_card, as_cards, as_suit, cards_text
from ..engine.round import Round
from ..engine.rules import Rules, rules_or_classic
from ..engine.tricks import Play, tricks_in
from ..engine.view import View
from ..engine.view_check import checked_view
from ..errors import BadInput, IllegalMove, shown, whole_number
from ..errors import shown as quoted
from ..players.positions import view_from_code
from ..storage.settings import rules_from_dict, rules_to_dict

Cards = str | Iterable[Card | str]

_FLAG = re.compile(r"--(hand|turned|trump|bids|played|place|shown)\b")
_RANKS = r"(?P<ranks>(?:10|[2-9TJQKAX])+)"
_SUIT = "(?P<suit>[CDHS♣♦♥♠♧♢♡♤])\ufe0f?"
_FORMS = [re.compile(form, re.I) for form in (f"{_RANKS}(?:{_SUIT})?", f"{_SUIT}:?{_RANKS}")]
_SUIT_AND_SPACE = re.compile(r"(?<!\S)([♣♦♥♠]\ufe0f?) +")  # as in "♠ AKx"
# The cards that an `x` stands for, as places from the bottom of a suit: the most ordinary first.
_SMALL_CARD_ORDER = 2, 3, 1, 4, 0, 5, 6, 7


def make_view(
    *,
    hand: Cards = "",
    turned: Card | str | None = None,
    trump: Suit | str | None = None,
    bids: Iterable[int] = (),
    played: Cards = "",
    place: int | None = None,
    shown: Cards = "",
    rules: Rules | None = None,
    code: str | None = None,
) -> View:
    """Build the view of a seat that is to move, as `ascenseur advise` does from the same facts.

    Args:
        hand: The seat's cards, as in "AS KS 7h" or "AKxS xxH". Those already played may be listed.
        turned: The turned card. Without it or `trump`, there are no trumps.
        trump: The suit of trumps, in a round that turns no card.
        bids: The bids so far, in the order in which they were made.
        played: Everyone's cards so far this round, in order.
        place: Its place in the bidding, from 1. It is needed to play a card, or for sealed bids.
        shown: In a blind round, the others' cards in the order of bidding, in place of `hand`.
        rules: The classic game for four, by default.
        code: A position that `diagnose` or a fault printed, in place of all the above.

    Returns:
        A view to pass to a bot's `bid` or `play`.

    Raises:
        BadInput: No deal fits these facts, or it is not that seat's turn.
    """
    earlier_bids = _listed_bids(bids)
    if code is not None:
        has_cards = hand or played or shown or earlier_bids
        if has_cards or (turned, trump, place, rules) != (None, None, None, None):
            raise BadInput("a code already holds the hand, the bids and the rules; leave those out")
        return view_from_code(code)

    rules = rules_or_classic(rules)
    if trump is not None:
        rules = _with_trump(rules, trump)
    hand_text = hand if isinstance(hand, str) else cards_text(as_cards(hand))
    try:
        return view_of_hand(
            rules,
            hand_text,
            None if turned is None else str(as_card(turned)),
            earlier_bids,
            others=cards_text(as_cards(shown)),
            place=place,
            played=cards_text(as_cards(played)),
        )
    except BadInput as error:
        raise BadInput(_for_python(str(error))) from None


def _listed_bids(bids: Iterable[int]) -> list[int]:
    if isinstance(bids, str) or not isinstance(bids, Iterable):
        raise BadInput(f"bids must be a list of numbers, such as [1, 0], not {quoted(bids)}")
    return [whole_number("each bid", bid, 0) for bid in bids]


def _with_trump(rules: Rules, trump: Suit | str) -> Rules:
    """Give `rules` with that suit as trumps throughout, as the flag `--trump` does."""
    settings = rules_to_dict(rules)
    settings["trump"] = "none" if trump == "none" else str(as_suit(trump))
    # These two are about turned cards, and follow from the new rule.
    settings.pop("no_trump_peak", None)
    settings.pop("no_stock_trump", None)
    return rules_from_dict(settings)


def _for_python(message: str) -> str:
    """Reword a refusal that names the flags of `advise`, so that it names our arguments."""
    message = message.replace("add --blind", "use Rules(blind=True)")
    return _FLAG.sub(r"`\1`", message)


def view_of_hand(
    rules: Rules,
    hand: str,
    turned: str | None,
    bids: Sequence[int],
    *,
    others: str = "",
    place: int | None = None,
    played: str = "",
) -> View:
    """Build the view of the seat that is to move, from what it knows.

    Args:
        rules: The rules in force.
        hand: Its cards, as a player would write them.
        turned: The turned card, if there is one.
        bids: The bids so far, in order.
        others: In a blind round, the others' cards in the order of bidding, in place of `hand`.
        place: Its place in the bidding, from 1, where the bids are sealed or all made.
        played: Everyone's cards so far, in order.

    Returns:
        The view, in the first round of a game.

    Raises:
        BadInput: No deal fits these facts, or it is not that seat's turn.
    """
    turned_card = None if turned is None else Card.parse(turned)
    played_cards = as_cards(played)
    trump = _trump_of(rules, turned_card)
    cards_elsewhere = [*played_cards, turned_card] if turned_card else played_cards
    cards = typed_hand(hand, rules, trump, cards_elsewhere)
    is_card_play = played_cards or (place and len(bids) == rules.players)
    if is_card_play:
        return _after_the_bids(rules, cards, turned_card, bids, place, played_cards)
    bids = _earlier_bids(rules, bids, place)
    seen = as_cards(others)
    _check_what_is_seen(rules, cards, seen)
    _check_trumps_are_given(rules, len(cards) or 1, turned_card)
    dealer = rules.dealer(0)
    seat = rules.bidding_order(dealer)[len(bids)]
    hands = _any_deal(rules, seat, cards, seen, turned_card)
    try:
        start = Round.from_hands(rules, hands, dealer, turned_card, trump)
        return start.after(bids).view(seat)
    except IllegalMove as error:
        raise BadInput(f"the earlier bid {error.move} is impossible: {error.rule}") from None


def _check_trumps_are_given(rules: Rules, size: int, turned: Card | None) -> None:
    """Refuse a round that deals the whole deck, if it has trumps and the caller gave none."""
    # Such a round has no stock to turn a card from, so it could be mistaken for no trumps.
    would_turn = rules.trump == "turned" and not rules.no_trump_peak
    if turned or not (would_turn and rules.deals_whole_deck(size)):
        return
    if rules.no_stock_trump == "cut":
        raise BadInput("these rules cut for trumps in this round; give the suit with --trump")
    if rules.no_stock_trump == "dealer-card":
        raise BadInput("the dealer shows a card for trumps in this round; give it with --turned")


def _any_deal(
    rules: Rules, seat: int, hand: Sequence[Card], seen: Sequence[Card], turned: Card | None
) -> list[list[Card]]:
    """Give hands by seat that fit what `seat` sees as it bids: its `hand`, or the cards `seen`."""
    size = len(hand) or 1
    dealer = rules.dealer(0)
    is_on_the_stock = turned is not None and not rules.dealer_holds_turned(size)
    if size * rules.players + is_on_the_stock > rules.deck:
        also = " and a turned card" if is_on_the_stock else ""
        raise BadInput(
            f"{rules.players} hands of {size} cards{also} do not fit a deck of {rules.deck}"
        )
    hands: list[list[Card]] = [[] for _ in range(rules.players)]
    hands[seat] += hand
    other_seats = [other for other in rules.bidding_order(dealer) if other != seat]
    for other, card in zip(other_seats, seen, strict=False):
        hands[other].append(card)
    if turned and not is_on_the_stock and not hands[dealer] and turned not in hand:
        hands[dealer].append(turned)
    # The turned card comes last, so that a deal which cannot hold it is refused with the reason.
    unseen = (card for card in rules.cards if card not in (*hand, *seen, turned))
    spare = chain(unseen, [turned] if turned else [])
    for held in hands:
        held += islice(spare, size - len(held))
    return hands


def _after_the_bids(
    rules: Rules,
    hand: Sequence[Card],
    turned: Card | None,
    bids: Sequence[int],
    place: int | None,
    played: Sequence[Card],
) -> View:
    """Build a view of card play. The engine says whose turn it is, and whether a deal fits."""
    players = rules.players
    order = rules.bidding_order(rules.dealer(0))
    if len(bids) != players:
        raise BadInput(f"cards are played after all {players} bids; give them in order with --bids")
    if place is None:
        raise BadInput("say which of the bids is yours with --place, from 1")
    seat = order[whole_number("--place", place, 1, players) - 1]
    trump = _trump_of(rules, turned)

    def position_after(plays: list[Play]) -> Round:
        own = [card for by, card in plays if by == seat]
        held = tuple(card for card in hand if card not in own)  # it may list those that it played
        if not held:
            raise BadInput("you have no card left to play; give your cards with --hand")
        return Round(
            rules=rules,
            hand_size=len(held) + len(own),
            hands=tuple(held if each == seat else () for each in range(players)),
            dealer=rules.dealer(0),
            turned=turned,
            trump=trump,
            bids=tuple(bids[order.index(each)] for each in range(players)),
            plays=tuple(plays),
            tricks_won=tuple(tricks_in(rules, plays, trump).won),
            round_index=0,
            totals=(0,) * players,
        )

    position = position_after([])
    for card in played:
        position = position_after([*position.plays, (position.to_act or 0, card)])
    if rules.is_blind(position.hand_size):
        raise BadInput("there is no card to choose in a blind round, which has only one")
    _check_trumps_are_given(rules, position.hand_size, turned)
    view = checked_view(position.view(seat)._replace(key=0))
    if not view.legal_cards:
        due = order.index(position.to_act or 0) + 1
        raise BadInput(f"after those cards it is the turn of place {due}, but --place is {place}")
    return view


def _earlier_bids(rules: Rules, bids: Sequence[int], place: int | None) -> Sequence[int]:
    """Check the bids before the seat's own. Sealed bids are unheard, so zeros stand in for them."""
    if rules.bidding == "sealed":
        if bids:
            raise BadInput("sealed bids are not heard; give your place in the bidding with --place")
        return [0] * (whole_number("--place", 1 if place is None else place, 1, rules.players) - 1)
    if len(bids) >= rules.players:
        raise BadInput(
            f"at most {rules.players - 1} bids come before yours at {rules.players} seats, "
            f"not {len(bids)}; for a card to play, say which bid is yours with --place"
        )
    if place not in (None, len(bids) + 1):
        raise BadInput(f"after {len(bids)} bids your place is {len(bids) + 1}, not {place}")
    return bids


def _check_what_is_seen(rules: Rules, hand: Sequence[Card], others: Sequence[Card]) -> None:
    if rules.blind and (others or len(hand) <= 1):
        if hand or len(others) != rules.players - 1:
            raise BadInput(
                f"a blind bid sees the other {rules.players - 1} cards and not its own; give "
                "them with --shown, in the order of bidding, and no --hand"
            )
    elif others:
        raise BadInput("the others' cards are shown only in a blind round; add --blind")
    elif not hand:
        raise BadInput('the hand is empty; write it as in --hand "AS KS 7h 2d"')


def with_standings(view: View, totals: Sequence[int], rounds_left: int | None) -> View:
    """Give `view` with `totals`, in the order of bidding, and so many rounds to come."""
    order = view.rules.bidding_order(view.dealer)
    rounds = len(view.rules.hand_sizes)
    if len(totals) != len(order) or rounds_left is None:
        raise BadInput(
            f"playing to win needs all {len(order)} --totals, in bidding order, and --rounds-left"
        )
    index = rounds - 1 - whole_number("--rounds-left", rounds_left, 0, rounds - 1)
    by_seat = tuple(totals[order.index(seat)] for seat in range(len(order)))
    return checked_view(view._replace(totals=by_seat, round_index=index))


def _trump_of(rules: Rules, turned: Card | None) -> Suit | None:
    """Give the round's trumps. Where the rules vary them by round, the caller must name them."""
    is_listed = not isinstance(rules.trump, str)
    if turned and is_listed and "turned" in rules.trump:
        return turned.suit
    if is_listed or rules.trump == "rotating" or (rules.trump == "none" and turned):
        raise BadInput(
            "trumps are unclear; give --turned CARD, or --trump SUIT, or neither for no trumps"
        )
    if rules.trump in ("turned", "none"):
        return turned.suit if turned else None
    return Suit.parse(str(rules.trump))


def typed_hand(
    text: str, rules: Rules, trump: Suit | None, seen: Collection[Card]
) -> tuple[Card, ...]:
    """Read a hand as players write it. `AKxS`, `♠AKx` and `AS KS xS` are all the same.

    Args:
        text: The hand. Cards with no suit take one that is neither named nor trumps.
        rules: The rules, which say what cards the deck has.
        trump: The suit of trumps, if there is one.
        seen: Cards that are elsewhere, so that an `x` cannot stand for them.

    Returns:
        The cards, with a small one for each `x`.

    Raises:
        BadInput: A word is no card, or the hand needs more suits or small cards than there are.
    """
    joined = _SUIT_AND_SPACE.sub(r"\1", text.replace(",", " "))
    holdings = [_holding(word) for word in joined.split()]
    named = {suit for suit, _ in holdings}
    spare = [suit for suit in Suit if suit not in named and suit != trump]
    if sum(suit is None for suit, _ in holdings) > len(spare):
        raise BadInput(f"too many suits in {shown(text)}; name them, as in AKxS QxH")
    written = []
    for suit, ranks in holdings:
        suit = suit or spare.pop()
        written += [(rank, suit) for rank in ranks]
    cards = list(as_cards(rank + suit.symbol for rank, suit in written if rank != "X"))
    for rank, suit in written:
        if rank == "X":
            free = [card for card in _small_cards(rules, suit) if card not in (*cards, *seen)]
            if not free:
                raise BadInput(f"no small card of {suit} is left for an x in {shown(text)}")
            cards.append(free[0])
    return tuple(cards)


def _small_cards(rules: Rules, suit: Suit) -> list[Card]:
    """List the cards that an `x` may stand for, the most ordinary first."""
    below_queen = [card for card in rules.cards if card.suit == suit and card.rank < Rank.QUEEN]
    return [below_queen[place] for place in _SMALL_CARD_ORDER if place < len(below_queen)]


def _holding(word: str) -> tuple[Suit | None, list[str]]:
    """Read one word of a hand as its suit, if it names one, and its ranks."""
    found = _FORMS[0].fullmatch(word) or _FORMS[1].fullmatch(word)
    # With neither a suit nor an x, a lone rank is more likely a card that lacks its suit.
    if not found or not (found["suit"] or re.fullmatch(r".*x.*|(?i:10|[2-9TJQKA]){2,}", word)):
        raise BadInput(
            f"{shown(word)} is not a card; write cards as in QS or 10h, or a suit's as in AKxS, "
            "with x for a small card"
        )
    suit = Suit.parse(found["suit"]) if found["suit"] else None
    return suit, re.findall("10|.", found["ranks"].upper())
