# One ball in free flight between two contacts.
string BEGINS_UNKNOWN=unknown
string BEGINS_BOUNCE=bounce
string BEGINS_HIT=hit
string BEGINS_NET=net

uint64 ball
string begins
Sighting[] sightings
PathPoint[] path
geometry_msgs/Vector3 velocity  # m/s, at the start of the path
string spin                     # one of Shot's SPIN constants, or empty when unknown
Bounce[<=1] bounce              # the table bounce that ends it
bool ends_at_net
