"""The stored record of calls and corrections."""
