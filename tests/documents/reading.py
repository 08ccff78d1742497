"""Read a Markdown document back."""

import re
from decimal import Decimal

from markdown_it import MarkdownIt

from exactfair import evaluate


def tables(markdown):
    """Return each table as rows of cells, the header first."""
    blocks = (block.splitlines() for block in markdown.split("\n\n") if block.startswith("|"))
    return [[line[2:-2].split(" | ") for line in [lines[0], *lines[2:]]] for lines in blocks]


def table_headed(markdown, heading):
    return next(table for table in tables(markdown) if heading in table[0])


def as_html(markdown):
    return MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(markdown)


def as_text(formula):
    """Return a formula as it would be typed, by rules that owe nothing to the writer's."""
    text = re.sub(r"\\(?:big[lr]|thinspace)|\$", "", formula).replace("\\vert ", "|")
    text = re.sub(r"\\frac\{([^{}]+)\}\{([^{}]+)\}", r"((\1)/(\2))", text)
    text = re.sub(r"\\log_2 (\d+)", r"log2(\1)", text).replace("\\log_2", "log2")
    text = text.replace("\\cdot", "*").replace("−", "-").replace("{", "").replace("}", "")
    return re.sub(r"(?<=[\d)]) *(?=log2|\()", "*", text).replace("log2*", "log2")


def value_of(formula, table=None):
    return evaluate(as_text(formula), table)


def agrees(cell, value):
    """Return whether a cell is an integer that is the value, or a decimal that rounds it."""
    printed = re.sub(r" \\times 10\^\{(.*)\}", r"e\1", cell.strip("$").replace("−", "-"))
    if "." not in printed:
        return value == int(printed)
    number = Decimal(printed)
    error = abs(Decimal(value.enclosure(30)[0]) - number)
    return number != 0 and error <= Decimal(1).scaleb(number.as_tuple().exponent) / 2
