"""Versioned files, atomic writes and game records."""
