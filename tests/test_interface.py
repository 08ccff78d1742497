"""The public surface is what the manual says, and light commands stay light."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

import exactfair
from exactfair import limits
from exactfair.cli import COMMANDS

ROOT = Path(__file__).parent.parent


def page(name):
    return (ROOT / name).read_text("utf-8")


@pytest.mark.parametrize("name", exactfair.__all__)
def test_each_public_name_loads_and_is_in_the_manual(name):
    assert getattr(exactfair, name).__doc__
    assert re.search(rf"`{name}\b", page("docs/api.md"))


def test_an_unknown_name_is_an_attribute_error():
    with pytest.raises(AttributeError, match="no attribute 'chek'"):
        _ = exactfair.chek


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_has_examples_and_is_in_the_manual(run, command):
    finished = run(command, "--help")
    assert finished.status == 0
    assert f"  exactfair {command}" in finished.out
    assert f"[`{command} " in page("docs/command-line.md")


def test_the_manual_states_every_limit():
    stated = re.findall(r"^\| ([\d,]+) \|.*\| `(\w+)` \|$", page("docs/limits.md"), re.MULTILINE)
    actual = {name: value for name, value in vars(limits).items() if name.isupper()}
    assert {name: int(value.replace(",", "")) for value, name in stated} == actual


def test_ci_runs_the_test_command_of_the_readme():
    (command,) = re.findall(r"^python3 .*pytest.*$", page("README.md"), re.MULTILINE)
    assert command in page(".ci/run")


@pytest.mark.parametrize("arguments", [["--help"], ["eval", "H(S)"]])
def test_light_commands_import_nothing_heavy(arguments):
    script = f"import sys, exactfair.cli; exactfair.cli.main({arguments}); print(*sys.modules)"
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout
    loaded = set(printed.splitlines()[-1].split())
    assert "exactfair.cli" in loaded
    assert not loaded & {"highspy", "matplotlib", "numpy", "polars", "scipy", "sympy"}
