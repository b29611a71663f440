"""Each bid's expected points by the count, and its features for the correction."""

from ascenseur.botkit import (
    Float32s,
    KernelView,
    Lanes,
    above,
    at_least,
    helper,
    in_lanes,
    lanes_at,
    leads_with,
    gather,
    lowest_bit,
    pick,
    place_in_bidding,
    popcount,
    set_lanes,
    suit_mask,
    suit_of,
)

from . import weights as w
from .aims import POINTS
from .chances import Outlook
from .hand import Hand, Knowledge, chances_of, describe_table, squashed
from .odds import clipped
from .totals import expected_points, fetch_aim, shifted


@helper
def describe_bids(
    view: KernelView,
    options: Lanes,
    hand: Hand,
    outlook: Outlook,
    weights: Float32s,
    known: Knowledge,
    weighed: Float32s,
    aims: Float32s,
    features: Float32s,
) -> int:
    size, per_point = outlook.tricks, gather(known.per_point, view.hand_size)
    aim = aims[: len(aims) // 2]
    runs, cashes = _runners(view, outlook, weighed)
    place, count = place_in_bidding(view.rules, view.dealer, view.seat), hand.tricks
    heard = pick(view.rules.sealed, 0, place)
    at = set_lanes(
        features,
        describe_table(view, hand, outlook, features),
        (
            heard / (view.players - 1),
            heard == view.players - 1,
            place == 0,
            count.least_variance,
            count.most_variance,
            count.on_lead,
            outlook.shortness * 0.5,
            0.5 * (count.most - count.least),
            hand.sure * 0.5,
            runs * outlook.ending,
        ),
    )
    for index in range(size + 1):
        bid = in_lanes(index)
        points = _weigh_bid(view, bid, hand, outlook, weights, known.aims, aim)
        made, leads = lanes_at(aim, POINTS) * per_point, leads_with(view, bid)
        overbid = outlook.surplus + bid - size / view.players
        at = set_lanes(features, at, (pick(options >> bid & 1 == 1, bid, -1), points))
        at = set_lanes(
            features,
            at,
            (
                points * per_point - made,
                made,
                lanes_at(aim, POINTS + 1) * per_point,
                bid == 0,
                bid == 1,
                squashed(runs - bid),
                bid == size,
                bid * outlook.ending,
                leads,
                leads * bid * outlook.ending,
            ),
        )
        at = set_lanes(
            features,
            at,
            (
                squashed(count.least - bid),
                squashed(bid - count.most),
                0.5 * (count.most - bid),
                squashed(overbid),
                overbid * outlook.ending,
                view.bid_sum + bid == size,
                squashed(runs + hand.masters - cashes - bid),
                squashed(1.0 * (outlook.trumps - bid)),
                squashed(cashes - bid),
                bid == hand.sure,
            ),
        )
    return size + 1


@helper
def _runners(view: KernelView, outlook: Outlook, weighed: Float32s) -> tuple[Lanes, Lanes]:
    """The tricks from leading each suit from the top, and those of them that are certain.

    A low card wins once the higher ones in hand have drawn the longest opponent's.
    """
    runs, cashes, cards = in_lanes(0.0), in_lanes(0.0), view.hand
    for index in range(outlook.tricks):
        card, cards = lowest_bit(cards), cards & cards - 1
        chances, suit = chances_of(weighed, index), suit_mask(suit_of(card))
        backers, rivals = popcount(cards & suit), popcount(view.unseen & suit)
        higher = popcount(view.unseen & suit & above(card))
        drawn = clipped(0.5 * (backers - rivals * outlook.share_held) + 0.25) * (backers > 0)
        holds = 1.0 - pick(suit_of(card) == view.trump, 0.0, chances.ruffed)
        runs += holds * at_least(chances.master, drawn)
        cashes += pick((higher == 0) | (backers >= rivals), holds, 0.0)
    return runs, cashes


@helper
def _weigh_bid(
    view: KernelView,
    bid: Lanes,
    hand: Hand,
    outlook: Outlook,
    weights: Float32s,
    aims: Float32s,
    aim: Float32s,
) -> Lanes:
    fetch_aim(aims, view.hand_size, bid, 0, outlook.tricks, aim)
    share, ceded = (view.hand_size - 1) / view.players, outlook.surplus * weights[w.BID_HUNGER]
    on_lead = pick(leads_with(view, bid), hand.tricks.on_lead, 0.0)
    least = share * weights[w.BID_DUCK] + on_lead * weights[w.LEAD_DUCK] - ceded
    most = share * weights[w.BID_TRY] + on_lead * weights[w.LEAD_TRY] - ceded
    return expected_points(
        shifted(hand.tricks, least, most), aim, weights[w.BID_SPREAD], weights[w.BID_DOUBT]
    )
