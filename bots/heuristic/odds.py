"""The odds of a deal."""

from ascenseur.botkit import Lanes, at_least, at_most, helper, pick


@helper
def misses(unseen: Lanes, held: Lanes, wanted: Lanes) -> Lanes:
    """The chance that `held` of the `unseen` cards include none of the `wanted` ones.

    Each is taken to be as likely to be missed as the middle one, which is close, and much quicker
    in lanes than a table. No more than fifteen count.
    """
    each = at_least(1.0 - held / at_least(unseen + 0.5 - 0.5 * wanted, 0.5), 0.0)
    wanted = at_most(wanted, 15)
    chance = pick(wanted & 1 != 0, each, 1.0)
    for bit in (2, 4, 8):
        each = each * each
        chance = pick(wanted & bit != 0, chance * each, chance)
    return chance


@helper
def clipped(chance: Lanes) -> Lanes:
    return at_most(at_least(chance, 0.0), 1.0)
