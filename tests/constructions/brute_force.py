"""Joint tables in mpmath, drawn cell by cell through channels. No stage code is involved."""

from collections import Counter

import mpmath

from tests.oracle import DIGITS


def number(fraction):
    return mpmath.mpf(fraction.numerator) / fraction.denominator


class Table:
    def __init__(self, variables, cells):
        self.variables, self.cells = tuple(variables), cells

    @classmethod
    def of(cls, table):
        with mpmath.workdps(DIGITS):
            return cls(table.variables, {o: number(p) for o, p in table.probabilities().items()})

    def pick(self, outcome, names):
        return tuple(outcome[self.variables.index(name)] for name in names)

    def draw(self, name, inputs, row):
        cells = {}
        with mpmath.workdps(DIGITS):
            for outcome, p in self.cells.items():
                for label, chance in row(self.pick(outcome, inputs)).items():
                    cells[*outcome, label] = p * chance
        return Table((*self.variables, name), cells)

    def through(self, channel):
        def row(given):
            return {label: number(p) for (label,), p in channel.row(given).items()}

        return self.draw(channel.outputs[0], channel.inputs, row)

    def erase(self, name, source, keep):
        return self.draw(name, [source], lambda kept: {kept: keep, None: 1 - keep})

    def entropy(self, names):
        with mpmath.workdps(DIGITS):
            law = Counter()
            for outcome, p in self.cells.items():
                law[self.pick(outcome, names)] += p
            return -mpmath.fsum(p * mpmath.log(p, 2) for p in law.values() if p)
