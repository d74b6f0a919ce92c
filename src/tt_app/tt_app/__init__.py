"""The scoreboard page and its server."""
