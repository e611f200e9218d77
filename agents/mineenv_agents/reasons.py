"""Words that the solvers share when they say why they moved."""


def chance_of_mine(risk: float) -> str:
    """Only a proof reads 0.0% or 100.0%."""
    if 0 < risk < 0.001:
        return "under a 0.1% chance of a mine"
    if 0.999 < risk < 1:
        return "over a 99.9% chance of a mine"
    return f"a {risk:.1%} chance of a mine"
