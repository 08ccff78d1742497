"""Decide one statement with PSITIP. `benchmarks.prover` runs this in the peer's own interpreter.

It reads the statement as JSON, and prints the answer with the CPU seconds that it took. Its one
argument is the most that it may take.
"""

import json
import operator
import signal
import sys
import time
from fractions import Fraction
from functools import reduce

from psitip import Comp, Expr, H, I, PsiOpts, Region, markov, rv

OPERATORS = {"=": operator.eq, "<=": operator.le, ">=": operator.ge}


def joint(names):
    return reduce(operator.add, map(rv, names), Comp.empty())


def term(weight, parts, given):
    measure = H if len(parts) == 1 else I
    body = reduce(operator.and_, map(joint, parts))
    return measure(body | joint(given) if given else body) * float(Fraction(weight))


def relation(stored):
    if "markov" in stored:
        return markov(*map(joint, stored["markov"]))
    left, right = (sum((term(*t) for t in side), Expr.zero()) for side in stored["sides"])
    return OPERATORS[stored["operator"]](left, right)


def main():
    claim, *givens = json.load(sys.stdin)
    PsiOpts.setting(solver="ortools.GLOP")
    bool(I(rv("A") & rv("B") | rv("C")) <= H(rv("A")))  # Loads the solver, which is not timed.
    signal.setitimer(signal.ITIMER_PROF, float(sys.argv[1]))  # Ends the process at the cap.
    start = time.process_time()
    assumed = reduce(operator.and_, map(relation, givens), Region.universe())
    proved = bool(assumed.implies(relation(claim)))
    print(json.dumps([proved, time.process_time() - start]))


if __name__ == "__main__":
    main()
