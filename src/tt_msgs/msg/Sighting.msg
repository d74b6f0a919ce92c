# A detection that belongs to a flight.
uint64 frame
builtin_interfaces/Time time
float64 u  # px
float64 v  # px
