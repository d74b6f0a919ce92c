# One for every frame that the detector receives, with that frame's header.
std_msgs/Header header
uint64 frame      # counts from the detector's start
float64 time_s    # s, the stamp, corrected for repeated frames and kept rising if stamps jump back
bool blind        # no table is known, so nothing was looked for
bool last         # the source has ended; this carries no frame
Detection[] detections
