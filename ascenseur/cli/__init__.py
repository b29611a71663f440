"""The `ascenseur` command. Each module imports what it needs only when it is run."""
