# The zone that returns should land in.
geometry_msgs/Point centre  # m, in the table frame
float64 radius_m
