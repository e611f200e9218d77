"""Experiments, the runner, and the checks of agents and rules."""
