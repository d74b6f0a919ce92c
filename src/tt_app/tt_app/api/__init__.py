"""The routes of the app, one file to a subject."""
