# One for every frame that the detector receives, with that frame's header.
std_msgs/Header header
uint64 frame                  # counts from the detector's start
builtin_interfaces/Time time  # the stamp, corrected for repeated frames and kept rising if stamps jump back
bool blind                    # no table is known, so nothing was looked for
bool last                     # the source has ended; this carries no frame
Detection[] detections
# Row by row, the homography from the pixels of Table, which detections are in, to this frame's.
# Empty while the camera has not moved.
float64[<=9] to_frame
# px: left, top, right and bottom of each part of the picture that something close to the lens hides.
float64[] hidden
