# A ball touching the table, in the table frame. The stamp is the moment of contact.
std_msgs/Header header
uint64 ball
float64 x_m
float64 y_m
float64[2] sigma_m  # one standard deviation of x and y
bool seen           # false where it was hidden and follows from the flight
