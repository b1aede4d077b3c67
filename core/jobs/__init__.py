"""Long work in parts, spread over the running Celery workers.

The parts wait in the database, and a task only tells a worker to look there. So a lost or doubled task, or a worker
that dies, costs time and changes no result.
"""
