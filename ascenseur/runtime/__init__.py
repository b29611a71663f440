"""Runs any job that calls a user's bot, under time limits: here, or on Dask."""
