"""The summary as a LaTeX document, or one booktabs table for a paper to include."""

import re
import unicodedata
from typing import Any

from mineenv.report.sections import sections
from mineenv.report.sentences.estimates import FormattedEstimate
from mineenv.report.sentences.findings import remarks
from mineenv.report.sentences.introduction import introduction
from mineenv.report.summary import Summary
from mineenv.report.tables.table import Table

_ROWS_A_PAGE = 45
_COLUMN = 75  # characters in a row that stay legible in one of a paper's two columns
_PREAMBLE = r"""\documentclass{article}
\usepackage[margin=2cm]{geometry}
\usepackage{booktabs,graphicx}
\begin{document}
\sloppy
\section*{mineenv report}"""
_SYMBOLS = (
    {char: f"\\{char}" for char in "#$%&_{}"}
    | {char: f"{{{char}}}" for char in "[]*-`"}  # braces stop ligatures and optional arguments
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", '"': "''"}
    | {"µ": r"$\mu$", "×": r"$\times$", "±": r"$\pm$", "–": "--", "ß": r"\ss{}", "ø": r"\o{}"}
)
_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0308\u030a\u030c\u0327", "`'^~\"rvc", strict=True))


def as_latex(summary: Summary) -> str:
    parts = sections(summary)
    notes = [*remarks(summary), *(note for section in parts for note in section.notes)]
    items = [rf"\item {_escaped(line)}" for line in notes]
    opening = _escaped(introduction(summary))
    lines = [_PREAMBLE, opening, r"\begin{itemize}", *items, r"\end{itemize}"]
    labels: list[str] = []
    floats: list[str] = []
    for table in (table for section in parts for table in section.tables):
        label = re.sub(r"[^a-z0-9]+", "-", table.title.lower()).strip("-")
        labels.append(f"{label}-{len(labels)}" if label in labels else label)
        floats += _floats(table, labels[-1], "table")
    for number, text in enumerate(floats, 1):
        lines += ["", text]
        if number % 12 == 0:  # LaTeX queues few floats
            lines.append(r"\clearpage")
    return "\n".join([*lines, r"\end{document}", ""])


def as_latex_table(table: Table, name: str) -> str:
    """One table, labelled `tab:NAME`. A wide one spans both columns of a paper."""
    columns = zip(table.header, *table.rows, strict=True)
    width = sum(max(len(str(cell)) for cell in column) + 2 for column in columns)
    floats = _floats(table, name.replace("_", "-"), "table*" if width > _COLUMN else "table")
    return "\n".join([r"% Needs \usepackage{booktabs,graphicx}.", *floats, ""])


def _floats(table: Table, label: str, environment: str) -> list[str]:
    """A table longer than a page goes on in further floats, under the same number."""
    title = _escaped(table.title)
    first = rf"\caption{{{title}. {_escaped(table.explanation)}}}\label{{tab:{label}}}"
    further = rf"\addtocounter{{table}}{{-1}}\caption[]{{{title}, continued.}}"
    return [
        "\n".join(
            [
                rf"\begin{{{environment}}}[htp]\centering\small",
                further if start else first,
                *_tabular(table._replace(rows=table.rows[start : start + _ROWS_A_PAGE])),
                rf"\end{{{environment}}}",
            ]
        )
        for start in range(0, len(table.rows), _ROWS_A_PAGE)
    ]


def _tabular(table: Table) -> list[str]:
    columns = "l" * table.names + "r" * (len(table.header) - table.names)
    lines: list[Any] = [table.header, *table.rows]
    header, *rows = (" & ".join(map(_escaped, row)) + r" \\" for row in lines)
    return [
        r"\smallskip\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{{columns}}}",
        r"\toprule",
        header,
        r"\midrule",
        *rows,
        r"\bottomrule",
        r"\end{tabular}}",
    ]


def _escaped(text: str | FormattedEstimate) -> str:
    if isinstance(text, FormattedEstimate):
        signs = {"-": "$-$", "[": "[", "]": "]"}
        return "".join(signs.get(char) or _character(char) for char in str(text))
    return "".join(map(_character, unicodedata.normalize("NFC", " ".join(text.split()))))


def _character(char: str) -> str:
    """A character that pdfLaTeX has no glyph for is shown by its code point."""
    if char in _SYMBOLS or " " <= char <= "~":
        return _SYMBOLS.get(char, char)
    apart = unicodedata.normalize("NFD", char)
    if apart[0].isascii() and apart[1:] in _ACCENTS:
        return rf"\{_ACCENTS[apart[1:]]}{{{apart[0]}}}"
    return f"(U+{ord(char):04X})"
