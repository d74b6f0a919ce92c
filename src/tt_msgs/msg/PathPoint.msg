# Where a ball was at one moment of a flight.
builtin_interfaces/Time time
geometry_msgs/Point position  # m, in the table frame
