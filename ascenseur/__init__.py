"""An engine, bots and tournaments for the card game Ascenseur (Oh Hell!, Rikiki)."""

import lazy_loader

__version__ = "0.2.0"

# The stub lists the public names. Each is imported on first use, so this loads nothing heavy.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
