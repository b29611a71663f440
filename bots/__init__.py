"""The built-in bots, which specs name as `random`, `heuristic`, `montecarlo` and `expert`."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
