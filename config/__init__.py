"""Settings, routes and processes: what joins the apps into one server."""
