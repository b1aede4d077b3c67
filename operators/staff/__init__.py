"""The people of the back office: invitations, roles and logins."""
