"""A player from a file of weights, of any version."""

import zlib
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING
from zipfile import BadZipFile

import numpy as np

from ascenseur.botkit import BadInput, PathLike, file_errors

from .network import SHIPPED, VERSION, Network
from .policy import Policy

if TYPE_CHECKING:
    from .early.policy import EarlyPolicy


def load_policy(path: PathLike) -> "Policy | EarlyPolicy":
    try:
        with file_errors("read", path), np.load(path) as arrays:
            if (version := int(arrays["version"])) > VERSION:
                raise BadInput(
                    f"{path} holds version {version} weights, and this release reads up to "
                    f"version {VERSION}; upgrade Ascenseur to open this newer file"
                )
            if version == VERSION:
                return Policy(Network.of(arrays))
            from .early.network import EarlyNetwork
            from .early.policy import EarlyPolicy

            return EarlyPolicy(EarlyNetwork.of(arrays))
    except BadInput:
        raise
    except (ValueError, LookupError, TypeError, EOFError, BadZipFile, zlib.error):
        raise BadInput(f"{path} is not a weights.npz written by the expert's training") from None


@cache
def shipped(path: Path = SHIPPED) -> Network:
    with np.load(path) as arrays:
        return Network.of(arrays)
