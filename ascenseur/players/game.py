"""One game on the readable engine."""

from collections.abc import Iterable, Mapping

from ..engine.game import GameRecord, totals_after
from ..engine.round import Round
from ..engine.rules import Rules, rules_or_classic
from ..engine.seeds import checked_seed
from ..errors import BadInput
from .loading import load_bot
from .names import Bot, by_name


def play_game(
    players: Iterable[Bot] | Mapping[str, Bot],
    rules: Rules | None = None,
    seed: int | None = None,
    *,
    block: int = 0,
    replay: int = 0,
) -> GameRecord:
    """Play a game with a bot in each seat. A bot's exception comes straight out.

    `block` and `replay` give the deals and keys of that game of a tournament with this seed.
    """
    named = by_name(players)
    rules = rules_or_classic(rules, len(named))
    if len(named) != rules.players:
        raise BadInput(f"these rules need {rules.players} players, not {len(named)}")
    seed = checked_seed(seed)
    seated = [load_bot(bot) for bot in named.values()]
    rounds: list[Round] = []
    for index in range(len(rules.hand_sizes)):
        totals = totals_after(rounds, rules.players)
        position = Round.deal(rules, seed, index, block=block, totals=totals)
        while (seat := position.to_act) is not None:
            view = position.view(seat, seed, block=block, replay=replay)
            if view.legal_bids:
                position = position.bid(seated[seat].bid(view))
            else:
                position = position.play(seated[seat].play(view))
        for seat, player in enumerate(seated):
            if hasattr(player, "round_over"):
                player.round_over(position.view(seat, seed, block=block, replay=replay))
        rounds.append(position)
    return GameRecord(rules=rules, names=tuple(named), rounds=tuple(rounds))
