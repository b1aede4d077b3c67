"""Pushing table views to their viewers by server-sent events, with no thread for each viewer.

An ordinary view checks the token and responds with the first event. `streams` then keeps that response open, and one
`hub` in each process watches the database for every viewer.
"""
