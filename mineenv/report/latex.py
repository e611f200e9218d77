"""The summary as a LaTeX document, whose booktabs tables can be copied into a paper."""

import unicodedata
from typing import Any

from mineenv.report.findings import findings
from mineenv.report.statistics.summary import Row, Summary
from mineenv.report.tables import FormattedEstimate, Table, every_table

_ROWS_A_PAGE = 45
_PREAMBLE = r"""\documentclass{article}
\usepackage[margin=2cm]{geometry}
\usepackage{booktabs,graphicx}
\newcommand{\fit}[1]{\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{#1}}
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


def as_latex(summary: Summary, losses: list[Row]) -> str:
    items = [rf"\item {_escaped(line)}" for line in [*findings(summary), *summary.notes]]
    lines = [_PREAMBLE, r"\begin{itemize}", *items, r"\end{itemize}"]
    pages = [
        table._replace(rows=table.rows[start : start + _ROWS_A_PAGE])
        for table in every_table(summary, losses)
        for start in range(0, len(table.rows), _ROWS_A_PAGE)
    ]
    for number, table in enumerate(pages, 1):
        lines += _tabular(table) + [r"\clearpage"] * (number % 12 == 0)  # LaTeX queues few floats
    return "\n".join([*lines, r"\end{document}", ""])


def _tabular(table: Table) -> list[str]:
    columns = "l" * table.names + "r" * (len(table.header) - table.names)
    lines: list[Any] = [table.header, *table.rows]
    header, *rows = (" & ".join(map(_escaped, row)) + r" \\" for row in lines)
    return [
        "",
        r"\begin{table}[htbp]\centering\small",
        rf"\caption{{{_escaped(table.title)}. Brackets hold 95\% intervals.}}",
        rf"\fit{{\begin{{tabular}}{{{columns}}}",
        r"\toprule",
        header,
        r"\midrule",
        *rows,
        r"\bottomrule",
        r"\end{tabular}}",
        r"\end{table}",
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
