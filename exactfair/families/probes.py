"""Where to look for a counterexample in a cell, and how to halve it. Nothing is decided here."""

from collections.abc import Iterator, Mapping, Sequence
from random import Random

from flint import arb, ctx, fmpq

from exactfair.families.region import Condition
from exactfair.families.signs.algebra import Ratio
from exactfair.families.signs.balls import ball_at, ball_sign
from exactfair.families.signs.cells import Cell
from exactfair.families.signs.domains import Cut, Domain, Part, Ray, bounded, cut_at
from exactfair.families.signs.line import Interval
from exactfair.families.signs.points import Point, simplest_between
from exactfair.numbers import Value
from exactfair.progress import Deadline

_BITS = 256
_POINTS_FOR_A_COORDINATE = 8
_SHARES = [fmpq(n, 10) for n in range(1, 10)] + [
    share for n in (2, 4, 10) for share in (fmpq(1, 10**n), 1 - fmpq(1, 10**n))
]


def is_suspect(claim: Condition, cell: Cell, coordinates: Mapping[str, fmpq | arb]) -> bool:
    """Return whether one ball suggests that the claim is false at a point of a cell."""
    with ctx.workprec(_BITS):
        point = {name: ball_at(image, coordinates) for name, image in cell.chart.items()}
    return not claim.allows(ball_sign(claim.value.ball(_BITS, point)))


def suspects(
    claim: Condition, cell: Cell, deadline: Deadline
) -> Iterator[Mapping[str, Value] | None]:
    """Yield points of a cell at which the claim seems false: its centre, then scattered ones."""
    names = cell.coordinates_of(claim.value.parameters)
    generator = Random(0)
    for attempt in range(1 + (_POINTS_FOR_A_COORDINATE * len(names) if len(names) > 1 else 0)):
        if deadline.passed:
            return
        moved = {n: _inside(cell.box.domains[n], generator) for n in names} if attempt else {}
        if is_suspect(claim, cell, cell.box.centre | moved):
            yield _fixed(cell, moved).sample()


def lines(cell: Cell, names: Sequence[str]) -> Iterator[Cell]:
    """Yield a line of the cell along each of these coordinates."""
    generator = Random(0)
    for name in names:
        others = {n: _inside(cell.box.domains[n], generator) for n in names if n != name}
        yield _fixed(cell, others)


def _fixed(cell: Cell, coordinates: Mapping[str, fmpq]) -> Cell:
    return cell.part(Part(images={name: Ratio.of(x) for name, x in coordinates.items()}))


def _inside(domain: Domain, generator: Random) -> fmpq:
    share = generator.choice(_SHARES)
    if isinstance(domain, Interval):
        low, high = domain.inner_bounds()
        margin = (high - low) * min(share, 1 - share) / 8
        place = low + (high - low) * share
        return simplest_between(place - margin, place + margin)
    assert isinstance(domain, Ray)
    distance = share / (1 - share)
    if domain.low is not None:
        return domain.low + distance
    return distance * generator.choice([-1, 1]) if domain.high is None else domain.high - distance


def halving(cell: Cell, names: Sequence[str], turn: int) -> Cut:
    """Return a cut through the middle of the coordinate whose turn it is."""
    name = names[turn % len(names)]
    domain = cell.box.domains[name]
    if isinstance(domain, Interval):
        low, high = domain.inner_bounds()
        middle = simplest_between(low + (high - low) * 2 / 5, high - (high - low) * 2 / 5)
        return cut_at(name, domain, Point.at(middle))
    assert isinstance(domain, Ray)
    return bounded(name, domain)
