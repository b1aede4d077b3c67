"""Back-office staff: their invitations, roles and logins."""
