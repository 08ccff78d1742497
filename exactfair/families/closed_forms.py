"""Entropies of families in the form that a person would write.

Every rewriting here is an equality at each point of the region, its boundary included.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from fractions import Fraction

from exactfair.distributions.distribution import entropy_of_weights
from exactfair.distributions.weights import whole_weights
from exactfair.families.region import Region
from exactfair.families.signs.algebra import ONE, Ratio
from exactfair.families.signs.cells import as_poly
from exactfair.numbers import Value, atoms, binary_entropy, entropy_term, log2
from exactfair.numbers.atoms import Atom
from exactfair.numbers.normal import atoms_within
from exactfair.numbers.polynomials import by_other_atoms
from exactfair.numbers.rational import to_fmpq, to_fraction
from exactfair.numbers.value import MAKERS

_MOST_PAIRED_TERMS = 40


def as_ratio(value: Value) -> Ratio | None:
    """Return the value as a ratio of polynomials with rational coefficients, if it is one."""
    terms = []
    for monomial, polynomial in by_other_atoms(value).items():
        term = Ratio(as_poly(polynomial))
        for atom, power in monomial:
            divisor = as_ratio(atom.arguments[0]) if isinstance(atom, atoms.Reciprocal) else None
            if divisor is None:
                return None
            term /= divisor**power
        terms.append(term)
    return Ratio.sum(terms)


def lowest_terms(value: Value) -> Value:
    """Return a rational function with common factors cancelled, and any other value as it is.

    >>> p = Value.parameter("p")
    >>> print(lowest_terms((p - p * p) / (2 * p)))
    (1 - p)/2
    """
    if not any(atom.arguments for monomial in value.terms for atom, _ in monomial):
        return value
    return value if (ratio := as_ratio(value)) is None else ratio.to_value()


def entropy_of(probabilities: Iterable[Value], region: Region) -> Value:
    """Return the entropy of a law whose probabilities are not negative on the region."""
    probabilities = list(probabilities)
    numbers = {(n,): c for n, p in enumerate(probabilities) if (c := p.constant) is not None}
    if len(numbers) == len(probabilities):
        return entropy_of_weights(filter(None, whole_weights(numbers)[0].values()))
    return _paired(Value.sum(_split_term(p, region) for p in probabilities), region)


def tidy(value: Value, region: Region) -> Value:
    """Return the shortest form found of a value that is defined on the whole region.

    >>> p = Value.parameter("p")
    >>> cells = [p / 2, p / 2, (1 - p) / 2, (1 - p) / 2]
    >>> print(tidy(2 - sum(map(entropy_term, cells)), Region().given(p * (1 - p), ">=")))
    1 - h(p)
    """
    if not value.parameters:
        return value
    if (number := value.rational()) is not None:
        return Value(number)
    inside = _rewritten(value, region, split=False)
    forms = inside, _paired(_rewritten(value, region, split=True), region)
    return min(map(_cancelled, forms), key=_length)


def _length(value: Value) -> int:
    return len(str(value))


def _rewritten(value: Value, region: Region, *, split: bool) -> Value:
    """Tidy the arguments of functions, and if asked split each entropy into its simplest terms."""

    def of_atom(atom: Atom) -> Value:
        if not atom.arguments or not atom.parameters:
            return Value.from_atom(atom)
        arguments = [tidy(argument, region) for argument in atom.arguments]
        if split and isinstance(atom, atoms.EntropyTerm):
            return _split_term(arguments[0], region)
        if split and isinstance(atom, atoms.BinaryEntropy):
            return _split_coin(arguments[0], region)
        return MAKERS[type(atom)](*arguments)

    images = {atom: of_atom(atom) for atom in {a for monomial in value.terms for a, _ in monomial}}
    return Value.sum(
        math.prod((images[atom] ** power for atom, power in monomial), start=Value(c))
        for monomial, c in value.terms.items()
    )


def _cancelled(value: Value) -> Value:
    """Bring the rational function in front of each product of other atoms to lowest terms."""
    groups: dict[object, tuple[Value, list[Value]]] = {}
    for monomial, c in value.terms.items():
        rational = tuple(f for f in monomial if as_ratio(Value.from_atom(f[0])) is not None)
        others = tuple(factor for factor in monomial if factor not in rational)
        group = groups.setdefault(others, (Value.from_terms([(others, Fraction(1))]), []))
        group[1].append(Value.from_terms([(rational, c)]))
    return Value.sum(rest * lowest_terms(Value.sum(parts)) for rest, parts in groups.values())


def _split_coin(bias: Value, region: Region) -> Value:
    return _split_term(bias, region) + _split_term(lowest_terms(1 - bias), region)


def _split_term(probability: Value, region: Region) -> Value:
    """Return -P*log2(P) for P >= 0, split over the factors of P that are not negative either."""
    ratio = as_ratio(probability) if probability.parameters else None
    if ratio is None or not ratio.parameters:
        return entropy_term(probability if ratio is None else ratio.to_value())
    factors = _oriented_factors(ratio, region)
    if factors is None:
        return entropy_term(probability)
    scale = ratio / math.prod((f**power for f, power in factors), start=Ratio(ONE))
    terms = (power * (ratio / f).to_value() * entropy_term(f.to_value()) for f, power in factors)
    return Value.sum(terms) - ratio.to_value() * log2(scale.to_value())


def _oriented_factors(ratio: Ratio, region: Region) -> list[tuple[Ratio, int]] | None:
    """Return factors that are not negative, whose product is a positive multiple of the ratio."""
    content, factors = ratio.top.factors
    if ratio.bottom != ONE or (len(factors) == 1 and factors[0][1] == 1):
        scale = abs(content / ratio.bottom.factors[0])
        return [(ratio / scale, 1)]
    oriented = []
    for factor, power in factors:
        signs = region.signs_of(factor.to_value()) - {0}
        if len(signs) != 1:
            return None
        (sign,) = signs
        oriented.append((Ratio(factor * sign), power))
        content *= sign**power
    return oriented if content > 0 else None


def _paired(value: Value, region: Region) -> Value:
    """Gather terms -x*log2(x) into binary entropies for as long as that makes the form shorter."""
    while 0 < len(terms := _entropy_terms(value)) <= _MOST_PAIRED_TERMS:
        best = min(_pairings(value, terms, region), key=_length, default=value)
        if _length(best) >= _length(value):
            break
        value = best
    return value


def _entropy_terms(value: Value) -> dict[Atom, Ratio]:
    found = {atom for monomial in value.terms for atom, _ in monomial}
    return {
        atom: ratio
        for atom in atoms_within(value)
        if atom in found and isinstance(atom, atoms.EntropyTerm) and atom.parameters
        if (ratio := as_ratio(atom.arguments[0])) is not None
    }


def _pairings(value: Value, terms: dict[Atom, Ratio], region: Region) -> Iterator[Value]:
    """Yield the value with one term -x*log2(x) replaced through h(c*x), for each c that suits."""
    for atom, argument in terms.items():
        coefficient = Value.from_terms(
            (tuple(factor for factor in monomial if factor != (atom, 1)), c)
            for monomial, c in value.terms.items()
            if (atom, 1) in monomial
        )
        for scale in _scales(argument, terms.values()):
            rest = -argument * to_fmpq(scale) + 1
            if not _is_product_of(rest, terms.values()):
                continue
            # Both biases are products of probabilities, so neither is negative.
            biases = (argument * to_fmpq(scale)).to_value(), rest.to_value()
            coin = binary_entropy(min(biases, key=_plainness))
            yield value + coefficient / scale * (coin - _split_coin(biases[0], region))


def _plainness(bias: Value) -> tuple[int, int]:
    text = str(bias)
    return len(text), text.count("+")


def _scales(argument: Ratio, others: Iterable[Ratio]) -> list[Fraction]:
    """Return each c > 0 for which 1 - c*argument is divisible by one of the others."""
    scales = []
    for other in others:
        above, below = argument.top % other.top, argument.bottom % other.top
        if above and (scale := Ratio(below, above).rational) is not None and scale > 0:
            scales.append(to_fraction(scale))
    return sorted(set(scales))


def _is_product_of(ratio: Ratio, factors: Iterable[Ratio]) -> bool:
    """Return whether the ratio is a positive multiple of a product of these."""
    for factor in factors:
        while factor.top.symbols and ratio and not ratio.top % factor.top:
            ratio /= factor
    return ratio.rational is not None and ratio.rational > 0
