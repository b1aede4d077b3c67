"""Pushing table views to their viewers by server-sent events, with no thread for each viewer.

An ordinary view checks the token and answers with the first event. `streams` then keeps that answer open, and one
`hub` in each process watches the database for every viewer.
"""
