"""The building blocks of every app's back-office pages."""
