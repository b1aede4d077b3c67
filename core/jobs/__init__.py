"""Background work that waits in the database: what every queue shares, and long jobs that run in parts.

A Celery task only tells a worker to look in a queue. So a lost or doubled task, or a worker that dies, costs time and
changes no result.
"""
