"""Which nodes run with which parameters, and running them."""
