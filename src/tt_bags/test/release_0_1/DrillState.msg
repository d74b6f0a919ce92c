# Sent several times a second. The launcher stops when it stops coming.
std_msgs/Header header  # stamped with the latest frame
string phase            # idle, aiming, running or paused
string drill
uint32 shots
uint32 count
string message          # how the last drill ended
float64[<=3] target_m   # x, y and radius of the zone for returns
string[] drills         # names that can be started; the default comes first
string[] titles
