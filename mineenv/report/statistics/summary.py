"""Moved to `mineenv.report.summary`."""

from mineenv.report.summary import Row, Summary

__all__ = ["Row", "Summary"]
