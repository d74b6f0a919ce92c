# One ball in free flight between two contacts. Times are seconds on the frames' clock.
uint64 ball
string begins            # unknown, bounce, hit or net
float64[] sightings      # rows of frame, time (s), u (px), v (px)
float64[] path           # rows of time (s), x, y, z (m, table frame)
float64[3] velocity_mps  # at the start of the path
string spin              # top, back, flat, or empty when unknown
Bounce[<=1] bounce       # the table bounce that ends it
bool ends_at_net
float64[<=2] drop_m      # x and y where a flight with no bounce comes down through the table's plane
