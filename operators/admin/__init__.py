"""What every app's back-office pages are built from."""
