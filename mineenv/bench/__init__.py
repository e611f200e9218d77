"""Agents, experiments, the runner and the run store."""
