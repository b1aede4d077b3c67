"""The back office's site and theme. Each app brings its own pages, built on `operators.admin`."""
