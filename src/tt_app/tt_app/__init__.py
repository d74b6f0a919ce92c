"""The web app: library, review and the live scoreboard."""
