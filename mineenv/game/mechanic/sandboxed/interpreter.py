"""The old name of a limit, until its importer has moved."""

from mineenv.sandbox import SECONDS_A_CALL as SECONDS_A_CALL
