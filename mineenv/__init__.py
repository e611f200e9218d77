"""Benchmark agents against Minesweeper and its rule variants.

`__init__.pyi` lists the public names. They load on first use, so that importing the package, which
registers the Gymnasium ids, stays quick.
"""

import lazy_loader

from mineenv.gym.registration import register_environments as _register_environments
from mineenv.support.version import __version__ as __version__

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

_register_environments()
