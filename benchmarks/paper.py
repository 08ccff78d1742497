"""Start-up, the whole paper, and its replays on tables and families.

Run as `python -m benchmarks.paper --data DIR`, where DIR holds the UCI file `adult.data`.
Each row is the median of three runs, and counts only if the command exits with 0.
"""

import argparse
import random
import shlex
import sys
import tempfile
from itertools import product
from pathlib import Path

from benchmarks.timing import run_command
from exactfair.bundled import PROOFS

APPENDIX = shlex.quote(str(PROOFS / "appendix_a.proof"))
COMMANDS = {
    "`--help`": "--help",
    '`eval "H(S)"`': 'eval "H(S)"',
    "`check`: the whole paper": "check",
    "`example`: Berkeley": "example --rate 1/2 --format tex",
    "Appendix A on a family in p": f"check {APPENDIX} --family cascade --set q=1/4 --rate H(X|S)/2",
    "Appendix A on a family in p and q": f"check {APPENDIX} --family cascade --rate H(X|S)/2",
    "Appendix A on a family in p, q and r": f"check {APPENDIX} --family cascade --rate r",
}
ON_ADULT = {
    "the whole paper on Adult, X = education": "check -X 4",
    "Appendix A on Adult, X = (education, occupation)": f"check {APPENDIX} -X 4,7",
}


def measure(name: str, command: str) -> None:
    costs = sorted(run_command(*shlex.split(command))[0] for _ in range(3))
    if any(cost.status for cost in costs):
        sys.exit(f"{name}: exit status {max(cost.status for cost in costs)}")
    print(f"| {name} | {costs[1]} |", flush=True)


def write_table(path: Path, sizes: tuple[int, int, int], most: int) -> str:
    draw = random.Random(0)
    cells = product(*map(range, sizes))
    rows = (f"{s},{x},{t},{draw.randint(1, most)}\n" for s, x, t in cells)
    with path.open("w") as file:
        file.write("S,X,T,count\n")
        file.writelines(rows)
    return shlex.quote(str(path))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="a folder with adult.data")
    data = parser.parse_args().data
    print("| task | wall s | CPU s | peak MB |\n|---|--:|--:|--:|")
    for name, command in COMMANDS.items():
        measure(name, command)
    for name, command in ON_ADULT.items() if data else ():
        adult = shlex.quote(str(data / "adult.data"))
        measure(name, f"{command} --on {adult} --no-header -S 10 -T 15 --rate 1/2")
    with tempfile.TemporaryDirectory() as folder:
        for values_of_x in (156, 1560):
            table = write_table(Path(folder, "random.csv"), (2, values_of_x, 2), 100)
            name = f"Appendix A on {4 * values_of_x:,} random cells"
            measure(name, f"check {APPENDIX} --on {table} --rate 1/2")
        table = write_table(Path(folder, "cube.csv"), (100, 100, 100), 10**6)
        measure("`eval` on a CSV file of 1,000,000 cells", f'eval "I(S;X|T)" {table}')


if __name__ == "__main__":
    main()
