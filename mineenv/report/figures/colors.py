"""Each agent keeps one colour in every table and figure."""

from itertools import cycle

from mineenv.report.statistics import agents
from mineenv.report.summary import Summary

INK = "#1f2633"  # the HTML report swaps it for the page's text colour
# From the colour-blind-safe palettes of Okabe and Ito, and of Paul Tol; all show on dark and light.
PALETTE = ("#009e73", "#d55e00", "#cc79a7", "#56b4e9", "#999933", "#aa4499", "#44aa99", "#cc6677")
_BY_ROLE = {"luck": "#8f8f8f", "fixed": "#0072b2", "adapted": "#e69f00"}


def agent_colors(summary: Summary) -> dict[str, str]:
    palette, unused = cycle(PALETTE), dict(_BY_ROLE)
    roles = {sample.agent: agents.role(sample) for sample in summary.samples}
    return {agent: unused.pop(role, "") or next(palette) for agent, role in roles.items()}
