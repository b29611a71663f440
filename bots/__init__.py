"""The built-in bots. `ascenseur bots` lists the names that specs know them by."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
