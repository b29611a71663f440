"""The bot trained by self-play."""

from .bot import ExpertBot

__all__ = ["ExpertBot"]
