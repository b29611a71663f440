"""The one declaration of each house rule: its values, and its words in each language.

The command line's flags, the pages' forms, the keeper's checks and every description of a table's
rules follow from these declarations. What a rule does is in `rules.py`.
"""

from typing import Any, Literal, NamedTuple, get_args

from ..errors import BadInput, one_of, shown, truth_value

Schedule = Literal["up-down", "down-up", "up", "down"]
SuitName = Literal["clubs", "diamonds", "hearts", "spades"]
TrumpRule = Literal["turned", "rotating", "none", SuitName]
ListedTrump = Literal["turned", "none", SuitName]
NoStockTrump = Literal["none", "cut", "dealer-card"]
RoundsTrump = Literal[ListedTrump, NoStockTrump]  # how one round gets its trumps
FirstBidder = Literal["left", "dealer"]
Bidding = Literal["in-turn", "sealed"]
FirstLeader = Literal["left", "dealer", "opposite", "highest-bidder"]
Duty = Literal["follow", "trump", "beat"]
TrumpLead = Literal["any", "broken", "last"]

SCHEDULES: tuple[Schedule, ...] = get_args(Schedule)
TRUMP_RULES: tuple[TrumpRule, ...] = get_args(TrumpRule)
LISTED_TRUMPS: tuple[ListedTrump, ...] = get_args(ListedTrump)
ROUNDS_TRUMPS: tuple[RoundsTrump, ...] = get_args(RoundsTrump)
ROTATION: tuple[ListedTrump, ...] = ("spades", "hearts", "diamonds", "clubs", "none")


class Words(NamedTuple):
    """One text in each language of the pages and of the bidding charts."""

    english: str
    french: str
    russian: str


class Value(NamedTuple):
    """The words for one value of a rule. The classic game's value needs no sentence."""

    label: Words  # in a form, beside the rule's own label
    sentence: Words | None = None  # in a description of the rules in force


class Choice(NamedTuple):
    """A rule that takes one of a few values, of which the first is the classic game's."""

    name: str  # the argument of `Rules`, the key in a rules file and, with hyphens, the flag
    noun: str  # in the message about an unknown value
    help: str
    label: Words
    values: dict[Any, Value]
    is_about_cards: bool = False  # a rule of card play, which a score keeper can ignore

    @property
    def classic(self) -> Any:
        return next(iter(self.values))

    @property
    def is_switch(self) -> bool:
        return isinstance(self.classic, bool)

    def checked(self, value: object) -> Any:
        """Give `value` in its declared spelling, however it was typed, or raise `BadInput`."""
        if self.is_switch:
            return truth_value(self.name, value)
        return one_of(self.noun, value, self.values)


class Setting(NamedTuple):
    """A rule whose value may be a number, a list or a table, and so has checks of its own."""

    name: str
    metavar: str
    help: str


SETTINGS = (
    Setting("players", "N", "Seats at the table, 2 to 8. [default: 4]"),
    Setting("deck", "N", "Cards in the deck, 8 to 52 in fours. The lowest ranks go."),
    Setting("peak", "N|max", "The largest hand."),
    Setting("schedule", "NAME", f"{', '.join(SCHEDULES)}, or hand sizes: 3,2,1."),
    Setting("trump", "RULE", "turned, rotating, none, a suit, or a list: turned,none."),
    Setting(
        "hook",
        "true|false|N",
        "Bar the last bidder from making the bids add up: always, never, or from N cards.",
    ),
    Setting(
        "scoring",
        "NAME|DIALS",
        "classic, penalty, tricks, rikiki, escalier, or dials: "
        "'made={points=5,per_trick=2},missed={per_off=-1}'.",
    ),
)

_NO_STOCK_TRUMP = Choice(
    name="no_stock_trump",
    noun="rule for trumps when the whole deck is dealt",
    help="Trumps when the whole deck is dealt",
    label=Words("If no card is left", "S’il n’y a pas de talon", "Если колода роздана"),
    values={
        "none": Value(Words("No trumps", "Sans atout", "Без козыря")),
        "cut": Value(
            Words("Cut for trumps", "Tirer l’atout", "Козырь по срезке"),
            Words(
                "When the whole deck is dealt, it is first cut for trumps.",
                "Quand tout le jeu est donné, on tire d’abord l’atout.",
                "Когда раздают всю колоду, козырь сначала определяют срезкой.",
            ),
        ),
        "dealer-card": Value(
            Words("Dealer’s card", "Carte du donneur", "Карта сдающего"),
            Words(
                "When the whole deck is dealt, the dealer’s last card is shown and makes trumps.",
                "Quand tout le jeu est donné, le donneur montre sa dernière carte : c’est l’atout.",
                "Когда раздают всю колоду, козырь — по открытой последней карте сдающего.",
            ),
        ),
    },
)

_BIDDING = Choice(
    name="bidding",
    noun="way of bidding",
    help="Bid aloud, or all in secret",
    label=Words("Bids", "Annonces", "Заказы"),
    values={
        "in-turn": Value(Words("In turn", "Tour à tour", "По очереди")),
        "sealed": Value(
            Words("Sealed", "Secrètes", "Втёмную"),
            Words("Bids are sealed.", "Les demandes sont secrètes.", "Заказы втайне."),
        ),
    },
)

_BLIND = Choice(
    name="blind",
    noun="blind",
    help="Bid one-card rounds seeing every card but your own",
    label=Words("With one card", "À une carte", "С одной картой"),
    values={
        False: Value(Words("As usual", "Normal", "Как обычно")),
        True: Value(
            Words("Blind", "Sur le front", "Вслепую"),
            Words(
                "With one card, you see all but your own.",
                "Avec une carte, on voit tout sauf la sienne.",
                "С одной картой видны все, кроме своей.",
            ),
        ),
    },
)

_DEALERS_LEFT = Words("Dealer’s left", "Gauche du donneur", "Слева от сдающего")
_DEALER = Words("Dealer", "Donneur", "Сдающий")

_FIRST_BIDDER = Choice(
    name="first_bidder",
    noun="first bidder",
    help="Who bids first, counting from the dealer",
    label=Words("First to bid", "Qui annonce d’abord", "Первый заказ"),
    values={
        "left": Value(_DEALERS_LEFT),
        "dealer": Value(
            _DEALER,
            Words(
                "The dealer bids first.",
                "Le donneur demande le premier.",
                "Первым заказывает сдающий.",
            ),
        ),
    },
)

_FIRST_LEADER = Choice(
    name="first_leader",
    noun="first leader",
    help="Who leads first, counting from the dealer",
    label=Words("First to lead", "Qui entame", "Первый ход"),
    values={
        "left": Value(_DEALERS_LEFT),
        "dealer": Value(
            _DEALER, Words("The dealer leads.", "Le donneur entame.", "Первым ходит сдающий.")
        ),
        "opposite": Value(
            Words("Opposite", "En face", "Напротив"),
            Words(
                "The player opposite the dealer leads.",
                "Le joueur face au donneur entame.",
                "Первым ходит сидящий напротив сдающего.",
            ),
        ),
        "highest-bidder": Value(
            Words("Highest bidder", "Plus forte annonce", "Старший заказ"),
            Words(
                "The highest bidder leads.",
                "La plus forte demande entame.",
                "Первым ходит заказавший больше всех.",
            ),
        ),
    },
)

_DUTY = Choice(
    name="duty",
    noun="duty",
    help="If you can, follow suit; or else trump; and beat the best card",
    label=Words("You must", "Obligation", "Обязательно"),
    is_about_cards=True,
    values={
        "follow": Value(Words("Follow suit", "Fournir", "В масть")),
        "trump": Value(
            Words("Follow, or trump", "Fournir ou couper", "В масть или козырем"),
            Words(
                "You must trump if you cannot follow.",
                "Il faut couper.",
                "Без масти нужно козырять.",
            ),
        ),
        "beat": Value(
            Words("Also beat", "Et monter", "Ещё и перебивать"),
            Words(
                "You must trump, and beat if you can.",
                "Il faut couper et monter.",
                "Нужно козырять и перебивать.",
            ),
        ),
    },
)

_TRUMP_LEAD = Choice(
    name="trump_lead",
    noun="rule for leading trumps",
    help="When trumps may be led",
    label=Words("Leading trumps", "Entame à l’atout", "Ход с козыря"),
    is_about_cards=True,
    values={
        "any": Value(Words("Any time", "Libre", "Всегда")),
        "broken": Value(
            Words("Once broken", "Après une coupe", "После козыря"),
            Words(
                "No trump is led until one has been played.",
                "Pas d’entame à l’atout avant qu’un atout soit tombé.",
                "С козыря не ходят, пока его не сыграли.",
            ),
        ),
        "last": Value(
            Words("With nothing else", "En dernier recours", "Если нет других"),
            Words(
                "A trump is led only by a player who holds nothing else.",
                "On n’entame à l’atout que si l’on n’a rien d’autre.",
                "С козыря ходят, только если других карт нет.",
            ),
        ),
    },
)

# By name, in the order in which forms and descriptions show them.
CHOICES = {
    choice.name: choice
    for choice in (
        _NO_STOCK_TRUMP,
        _BIDDING,
        _BLIND,
        _FIRST_BIDDER,
        _FIRST_LEADER,
        _DUTY,
        _TRUMP_LEAD,
    )
}


def checked_choices(**given: object) -> dict[str, Any]:
    """Check the value given for each of the `CHOICES`.

    Args:
        **given: A value for every choice, by the choice's name.

    Returns:
        The same values, spelled as they are declared.
    """
    return {name: choice.checked(given[name]) for name, choice in CHOICES.items()}


# People ask for these variants, which Ascenseur lacks. Each has a refusal that says so.
_JOKERS = "jokers are not played"
_TWO_DECKS = "two decks are not played"
_CHOSEN_TRUMPS = "a dealer who chooses trumps is not played"
_MOST_WITH_JOKERS = 60
_REFUSALS_BY_WORD = {
    "joker": _JOKERS,
    "decks": _TWO_DECKS,
    "double": _TWO_DECKS,
    "dealer": _CHOSEN_TRUMPS,
    "choose": _CHOSEN_TRUMPS,
    "chosen": _CHOSEN_TRUMPS,
    "choice": _CHOSEN_TRUMPS,
}


def refuse_unplayed(name: str, context: str = "") -> None:
    """Raise `BadInput`, with `context` as its prefix, if `name` asks for a variant we lack."""
    for word, message in _REFUSALS_BY_WORD.items():
        is_about_trumps = "trump" in name.lower() + context
        if word in name.lower() and (message != _CHOSEN_TRUMPS or is_about_trumps):
            raise BadInput(context + message)


def refuse_larger_deck(cards: int, full_deck: int) -> None:
    """Raise `BadInput` with the likely cause, if `cards` is more than a full deck holds."""
    if cards > full_deck:
        reason = _JOKERS if cards <= _MOST_WITH_JOKERS else _TWO_DECKS
        raise BadInput(f"a deck has at most {full_deck} cards, not {shown(cards)}: {reason}")
