# Where the table is in the picture.
std_msgs/Header header
string problem           # why no table is known; the other fields are then unset
uint32[2] size           # px, width and height
float64[8] corners       # px, u and v of each
string launcher_side     # right, left, far or near
float64[<=9] lens_matrix # row by row; empty for an uncalibrated lens
float64[] lens_distortion
bool lens_fisheye
