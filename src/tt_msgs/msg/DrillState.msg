# Sent several times a second. The launcher stops when it stops coming.
string IDLE=idle
string AIMING=aiming
string RUNNING=running
string PAUSED=paused

std_msgs/Header header  # stamped with the latest frame
string phase
bool paused             # true at once; the phase stays AIMING while such a ball is in the air
string drill
uint32 shots
uint32 count
string message          # what keeps a drill from running, or else how the last one ended
Target[<=1] target
string[] drills         # names that can be started; the default comes first
string[] titles
