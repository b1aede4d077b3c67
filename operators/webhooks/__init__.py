"""Notifications to an operator, signed by Standard Webhooks and delivered at least once.

Play knows nothing of them. The worker follows the log, and turns some of its events into messages.
"""
