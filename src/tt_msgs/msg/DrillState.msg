# Sent several times a second. The launcher stops when it stops coming.
std_msgs/Header header  # stamped with the latest frame
string phase            # idle, aiming, running or paused
bool paused             # true at once; the phase stays `aiming` while such a ball is in the air
string drill
uint32 shots
uint32 count
string message          # what keeps a drill from running, or else how the last one ended
float64[<=3] target_m   # x, y and radius of the zone for returns
string[] drills         # names that can be started; the default comes first
string[] titles
