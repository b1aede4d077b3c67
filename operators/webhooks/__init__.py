"""Notifications to an operator, signed by Standard Webhooks and delivered at least once.

Play knows nothing of them. The worker follows the sealed order of events, and turns some into messages.
"""
