"""A person's game, a score book, sheets and reviews, for any front end. It never asks or prints."""
