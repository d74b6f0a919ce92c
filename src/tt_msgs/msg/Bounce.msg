# A ball touching the table, in the table frame. The stamp is the moment of contact.
std_msgs/Header header
uint64 ball
geometry_msgs/Point position  # m, on the surface
geometry_msgs/Vector3 sigma   # m, one standard deviation of the position
bool seen                     # false where it was hidden and follows from the flight
