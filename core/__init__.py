"""What knows nothing of casinos: errors, commands, the API's base, outbound calls, secrets, jobs and the event log."""
