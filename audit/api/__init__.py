"""The routes of the public log, of evidence for operators, and of receipts for players."""
